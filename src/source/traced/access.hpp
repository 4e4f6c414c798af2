#pragma once

#include <bit>

#include "source/traced/events.hpp"

namespace clrun::traced {

/// A load, a store or an atomic, with its form taken apart. See form_of().
struct Access {
  explicit Access(const ClrunEvent& event)
      : lanes(event.form & 0xFFFFU),
        lane_size(int64_t{1} << (event.form >> 16U & 3U)),
        alignment(int64_t{1} << (event.form >> 18U & 7U)),
        is_real((event.form >> 25U & 1U) != 0),
        offset(event.offset),
        from(offset + std::countr_zero(lanes) * lane_size),
        to(offset + event.size) {}

  /// A struct has one lane, which is all of it.
  [[nodiscard]] bool covers(int64_t byte) const {
    return byte >= from && byte < to && (lanes == 1 || (lanes >> ((byte - offset) / lane_size) & 1U) != 0);
  }

  uint32_t lanes;  ///< A bit for each.
  int64_t lane_size;
  int64_t alignment;
  bool is_real;
  int64_t offset;    ///< Of lane 0, in its object.
  int64_t from, to;  ///< The bytes from its first lane to its last.
};

inline bool is_access(const ClrunEvent& event) { return event.kind <= clrun_updated; }
inline bool is_write(const ClrunEvent& event) { return event.kind == clrun_stored || event.kind == clrun_updated; }

}  // namespace clrun::traced
