#pragma once

#include <deque>

#include "capture/describer.hpp"
#include "capture/spool/files.hpp"
#include "core/data/array.hpp"
#include "core/data/placement.hpp"

namespace clrun {

/// What becomes one buffer of a job: an image, or memory of a launch and all that overlaps it.
struct RecordedBuffer {
  /// Where an argument lies in it, in bytes.
  struct Use {
    size_t argument;
    size_t offset, size;
  };

  std::string name;
  Layout layout{Type(Scalar::u8), {1}};
  Placement placement;
  std::vector<Use> uses;
  bool may_change = false;  ///< By the kernel's signature.
  /// As the driver has them, before the launch and after. If it has not finished, both are the same.
  std::array<std::string_view, 2> bytes;

  [[nodiscard]] bool has_changed() const { return bytes[0] != bytes[1]; }
};

/// The memory of a launch, with the names and types that its kernel gives it.
class RecordedBuffers {
 public:
  /// Refuses, with the reason, what no job can hold.
  RecordedBuffers(const spool::LaunchFile& file, bool has_finished, const std::vector<TypedParameter>& parameters);

  std::vector<RecordedBuffer> all;

 private:
  using Members = std::vector<size_t>;

  void add(const Members& members);
  std::string_view joined(const Members& members, spool::LaunchFile::Side side);
  void choose_type(RecordedBuffer& buffer) const;
  void require_apart(const std::vector<Members>& groups) const;
  void require_no_pointers() const;

  const spool::LaunchFile& file_;
  const spool::Launch& launch_;
  bool has_finished_;
  const std::vector<TypedParameter>& parameters_;
  std::deque<std::string> copies_;
};

/// The parameter's name, or one that is made up.
std::string argument_name(const std::vector<TypedParameter>& parameters, size_t index);

}  // namespace clrun
