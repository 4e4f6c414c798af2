#include "core/base/environment.hpp"

#include <charconv>
#include <cstdint>
#include <cstdlib>

#include "core/base/error.hpp"

namespace clrun {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Strings unless_set(Strings variables) {
  std::erase_if(variables, [](const std::string& variable) {
    return !environment(variable.substr(0, variable.find('=')).c_str()).empty();
  });
  return variables;
}

std::optional<size_t> environment_size(const char* name) {
  const std::string text = environment(name);
  if (text.empty()) return std::nullopt;
  uint32_t size = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (problem != std::errc{} || end != text.data() + text.size())
    refuse("{} must be a whole number, but is '{}'", name, text);
  return size;
}

}  // namespace clrun
