#include "worker/build/resources.hpp"

#include <charconv>

namespace clrun {
namespace {

/// The number that stands before the first `words` in a text, or 0.
uint64_t number_before(std::string_view text, std::string_view words) {
  const size_t end = text.find(words);
  uint64_t number = 0;
  if (end != std::string_view::npos) std::from_chars(&text[text.rfind(' ', end - 1) + 1], &text[end], number);
  return number;
}

}  // namespace

Resources resources_of(const Kernel& kernel, const Quirks& quirks, const std::string& name, std::string_view log) {
  Resources resources = kernel.resources(quirks);
  // As NVIDIA's assembler has it:
  //   Compiling entry function 'k' for 'sm_90'
  //   256 bytes stack frame, 12 bytes spill stores, 12 bytes spill loads
  //   Used 32 registers
  const size_t start = log.find(fmt::format("entry function '{}'", name));
  if (start == std::string_view::npos) return resources;
  const std::string_view own = log.substr(start, log.find("entry function", start + 1) - start);
  resources.registers = number_before(own, " registers");
  resources.spilled_bytes = number_before(own, " bytes spill stores");
  resources.private_bytes = std::max(resources.private_bytes, number_before(own, " bytes stack frame"));
  return resources;
}

}  // namespace clrun
