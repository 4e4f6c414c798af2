#pragma once

#include "worker/reference/external_reference.hpp"

namespace clrun {

/// Memory that another process can map, with room for every buffer of a case. What is not touched costs nothing.
class SharedBuffers {
 public:
  /// The first `head` bytes are the caller's.
  explicit SharedBuffers(Buffers& buffers, size_t head = 0);

  [[nodiscard]] const Descriptor& file() const { return file_; }
  [[nodiscard]] std::byte* data() const { return pages_.get(); }
  [[nodiscard]] size_t offset_of(const std::string& name) const { return offsets_.at(name); }

  /// Makes the room of a buffer quicker to write.
  void reserve(const Buffer& buffer) const;
  /// Writes what a buffer starts with, between two guard zones.
  void fill(const ReferenceInput& input, const Buffer& buffer);
  /// Those of the buffers that were filled which are outputs or have changed, and which `counts` accepts if it is set.
  /// A write to a guard zone is an error.
  [[nodiscard]] ReferenceOutputs changed(const ReferenceInput& input,
                                         const std::function<bool(Buffer&)>& counts = nullptr) const;
  /// A buffer that the other process has put here.
  [[nodiscard]] ReferenceOutput answer(const std::string& name, std::optional<Array> poison) const;

 private:
  void require_guards_whole(const Buffer& buffer) const;

  Descriptor file_;
  std::shared_ptr<std::byte> pages_;
  std::map<std::string, size_t> offsets_;
  Strings filled_;
};

}  // namespace clrun
