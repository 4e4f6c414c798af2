#pragma once

#include "worker/launch/taken_buffer.hpp"

namespace clrun {

/// A sub-buffer lies among other data, so it can have no guard zones. The elements around it serve instead: they are
/// copied before a launch and compared after it.
class PartGuards {
 public:
  /// The buffers must be on the device.
  explicit PartGuards(const std::vector<TakenBuffer>& taken);

  /// An element that has changed, though no argument that may be written holds it, as "wrote x[48], outside ...".
  [[nodiscard]] std::optional<std::string> stray_write() const;

 private:
  struct Zone {
    const TakenBuffer* beside;
    size_t first;
    std::string bytes;
  };

  [[nodiscard]] bool may_write(const Buffer& buffer, size_t element) const;

  const std::vector<TakenBuffer>& taken_;
  std::vector<Zone> zones_;
};

}  // namespace clrun
