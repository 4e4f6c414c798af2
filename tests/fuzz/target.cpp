// A libFuzzer target. CLRUN_READER names the reader that it fuzzes.
#include <cstdint>

#include "core/base/error.hpp"
#include "fuzz/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  try {
    clrun::readers::CLRUN_READER(std::string(reinterpret_cast<const char*>(data), size));
  } catch (const clrun::Error&) {
    // A refusal is no finding.
  }
  return 0;
}
