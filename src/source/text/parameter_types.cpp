#include "source/text/parameter_types.hpp"

#include <algorithm>

#include "core/data/type.hpp"

namespace clrun {
namespace {

/// The bracket that opens the parameters of a wanted kernel, if the token at `at` is its name or its qualifier.
std::optional<size_t> parameters_after(const CTokens& code, size_t at, const Strings& kernels,
                                       const std::set<std::string>& qualifiers) {
  if (code[at + 1] == "(" && contains(kernels, code[at].text)) return at + 1;
  if (!qualifiers.contains(code[at].text)) return std::nullopt;
  constexpr size_t reach = 64;
  for (const size_t end = std::min(at + reach, code.size() - 2); at < end && code[at] != ";"; ++at) {
    if (code[at] == "void" && code[at + 2] == "(") return at + 2;
  }
  return std::nullopt;
}

}  // namespace

DeclaredTypes::DeclaredTypes(const HeaderSearch& program) : program_(program) {
  for (const SourceText& text : program.texts) {
    const CTokens& code = text.tokens.code;
    for (size_t at = 0; at + 2 < code.size(); ++at) {
      if (code[at] == "typedef") add_typedef(code, at + 1);
      if (code[at] == "struct" && code[at + 2] == "{") names_.try_emplace("struct " + code[at + 1].text);
    }
  }
}

void DeclaredTypes::add_typedef(const CTokens& code, size_t first) {
  TypeName::Kind kind = TypeName::Kind::data;
  for (size_t at = first; at + 1 < code.size() && code[at] != ";"; ++at) {
    const std::string& word = code[at].text;
    if (contains({"(", "[", "{"}, word)) {
      at = closing_bracket(code, at);
    } else if (is_identifier(word) && word != "struct" &&
               contains({";", ",", "[", "__attribute__"}, code[at + 1].text)) {
      names_[word] = std::max(names_[word], kind);
    } else {
      kind = std::max(kind, kind_behind(word));
    }
  }
}

TypeName::Kind DeclaredTypes::kind_behind(const std::string& word) const {
  std::set<std::string> meanings;
  program_.macros.add_reachable(word, meanings);
  for (const std::string& name : meanings) {
    if (name == "sampler_t") return TypeName::Kind::sampler;
    if (name.starts_with("image") && name.find("d_") == 6) return TypeName::Kind::image;
    if (const auto own = names_.find(name); own != names_.end() && own->second != TypeName::Kind::data)
      return own->second;
  }
  return TypeName::Kind::data;
}

std::vector<TypeName> DeclaredTypes::of_parameters(const Strings& kernels) const {
  if (names_.empty()) return {};
  std::set<std::string> qualifiers;
  if (contains(kernels, "")) qualifiers = program_.macros.leading_to({"kernel", "__kernel"});
  std::set<std::string> words;
  for (const SourceText& text : program_.texts) {
    const CTokens& code = text.tokens.code;
    for (size_t at = 0; at + 2 < code.size(); ++at) {
      const std::optional<size_t> open = parameters_after(code, at, kernels, qualifiers);
      for (const size_t close = open ? closing_bracket(code, *open) : at; at < close; ++at)
        program_.macros.add_reachable(code[at].text, words);
    }
  }
  std::vector<TypeName> types;
  for (const auto& [name, kind] : names_) {
    const Strings parts = words_of(name);
    if (words.contains(parts.front()) && words.contains(parts.back()) && !Type::in_opencl_c(name))
      types.push_back({name, kind});
  }
  return types;
}

}  // namespace clrun
