#pragma once

#include <string_view>

namespace clrun {

/// The bytes of a kernel's own __local variables in NVIDIA's assembly, without any padding.
size_t local_bytes_in_ptx(std::string_view ptx, std::string_view kernel);

}  // namespace clrun
