#pragma once

#include <map>

#include "core/base/bitmap.hpp"
#include "job/job.hpp"
#include "worker/fill/buffers.hpp"

namespace clrun {

/// Which of the values that kernels have left are checked. The checks of one "expect" count together. They stop
/// counting if a later launch changes what they have read after they were last made.
class Coverage {
 public:
  Coverage(const Job& job, Buffers& buffers) : job_(job), buffers_(buffers) {}

  void add(const std::vector<Check>& checks, const Buffer& buffer, const std::shared_ptr<Bitmap>& covered);
  void before_write(Buffer& buffer);
  /// Null if no check that counts has read it.
  [[nodiscard]] std::shared_ptr<const Bitmap> of(Buffer& buffer);

 private:
  struct Covered {
    std::shared_ptr<Bitmap> all;

    bool has_others = false;         ///< Without other checks of the buffer, DataFlow tells of a later write.
    std::optional<uint64_t> digest;  ///< Of those values, once a launch could have changed them.
  };

  const Job& job_;
  Buffers& buffers_;
  std::map<const Allocation*, std::map<const std::vector<Check>*, Covered>> covered_;
};

}  // namespace clrun
