#include "core/protocol/signature.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace clrun {

std::string Parameter::base_type() const {
  Strings words = words_of(type.substr(0, type.find_first_of("*[(")));
  std::erase_if(words, [](const std::string& word) {
    return contains({"__global", "__local", "__constant", "__private", "const", "volatile"}, word);
  });
  const std::string base = join(words, " ");
  if (base.starts_with("unsigned ")) return fmt::format("u{}", base.substr(9));
  return base.starts_with("atomic_") ? base.substr(7) : base;
}

std::string Parameter::text() const {
  if (type.empty()) return "?";
  if (is_image()) return fmt::format("{} {} {}", read_only ? "__read_only" : "__write_only", type, name);
  if (!is_pointer()) return fmt::format("{} {}", type, name);
  const bool spells_space = type.starts_with("__");
  return fmt::format("{}{}{} {}", spells_space ? "" : fmt::format("__{} ", space),
                     read_only && space == "global" ? "const " : "", type, name);
}

std::string Signature::text() const {
  return fmt::format("{}({})", name,
                     join(parameters, ", ", [](const Parameter& parameter) { return parameter.text(); }));
}

}  // namespace clrun
