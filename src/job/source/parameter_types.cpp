#include "job/source/parameter_types.hpp"

#include <algorithm>

#include "data/type.hpp"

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
  for (size_t text = 0; text < program.texts.size(); ++text) {
    const CTokens& code = program.texts[text].tokens.code;
    for (size_t at = 0; at + 2 < code.size(); ++at) {
      if (code[at] == "typedef") add_typedef(text, at + 1);
      if (code[at] == "struct" && code[at + 2] == "{") names_.insert("struct " + code[at + 1].text);
    }
  }
}

void DeclaredTypes::add_typedef(size_t text, size_t first) {
  const CTokens& code = program_.texts[text].tokens.code;
  bool is_opaque = false;
  for (size_t at = first; at + 1 < code.size() && code[at] != ";"; ++at) {
    const std::string& word = code[at].text;
    if (contains({"(", "[", "{"}, word)) {
      at = closing_bracket(code, at);
    } else if (is_identifier(word) && word != "struct" &&
               contains({";", ",", "[", "__attribute__"}, code[at + 1].text)) {
      names_.insert(word);
      if (is_opaque && code[at + 1] == ";")
        opaque.push_back({text, code[at + 1].to, word, spelling_of(code, first, at)});
      is_opaque = false;
    } else {
      is_opaque |= may_be_opaque(word);
    }
  }
}

bool DeclaredTypes::may_be_opaque(const std::string& word) const {
  std::set<std::string> meanings;
  program_.macros.add_reachable(word, meanings);
  return std::ranges::any_of(meanings, [&](const std::string& name) {
    return name == "sampler_t" || (name.starts_with("image") && name.find("d_") == 6) ||
           find_named(opaque, name) != nullptr;
  });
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
  for (const std::string& name : names_) {
    const Strings parts = words_of(name);
    if (words.contains(parts.front()) && words.contains(parts.back()) && (!Type::named(name) || name == "bfloat16"))
      types.push_back({name, find_named(opaque, name) != nullptr});
  }
  return types;
}

}  // namespace clrun
