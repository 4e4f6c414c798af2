#pragma once

#include <cstdint>
#include <optional>

#include "core/base/text.hpp"

namespace clrun {

struct CaptureSettings {
  std::string folder;
  Strings command;
  Strings filters;
  /// The first that is wanted, and the one after the last. With these, all among them are kept.
  std::optional<std::pair<uint64_t, uint64_t>> launches;
  uint64_t most_bytes = uint64_t{4} << 30U;
  bool uses_cache = true;

  /// If it is set, the program runs again for the capture there, and the paths of the repository's files start at that.
  std::string earlier_folder;
  bool is_for_kernels_only = false;  ///< The first launch of each is then enough.
};

}  // namespace clrun
