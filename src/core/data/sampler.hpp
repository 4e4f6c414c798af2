#pragma once

#include <array>
#include <string_view>

namespace clrun {

/// A word of the job format, and OpenCL's constant for it.
struct NamedCode {
  std::string_view name;
  unsigned code;
};

inline constexpr std::array<NamedCode, 5> addressing_modes{
    {{"clamp_to_edge", 0x1131}, {"none", 0x1130}, {"clamp", 0x1132}, {"repeat", 0x1133}, {"mirrored_repeat", 0x1134}}};
inline constexpr std::array<NamedCode, 2> filter_modes{{{"nearest", 0x1140}, {"linear", 0x1141}}};

struct Sampler {
  bool normalized = false;
  NamedCode address = addressing_modes[0];
  NamedCode filter = filter_modes[0];
};

}  // namespace clrun
