#pragma once

#include "worker/fill/buffers.hpp"

namespace clrun {

/// A buffer that a launch takes.
struct TakenBuffer {
  /// The elements of a sub-buffer.
  struct Part {
    size_t first;
    size_t count;
  };

  size_t index = 0;          ///< Of the parameter.
  Buffer* buffer = nullptr;  ///< Whose memory it is.
  bool writes = false;
  bool is_fresh = false;  ///< No earlier launch has had it for writing since the host filled it.
  std::optional<Part> part;
  const Buffer* image = nullptr;  ///< That it is taken as, if one shares its memory.
  bool as_image1d_buffer = false;
  Location location;
  std::string suspicion;  ///< What may well be wrong with it, if the case fails.
};

}  // namespace clrun
