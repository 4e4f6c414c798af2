#include "job/source/code_digest.hpp"

#include <algorithm>
#include <set>

#include "base/hash.hpp"
#include "job/source/c_tokens.hpp"

namespace clrun {

uint64_t digest_of_code(const Source& source) {
  uint64_t digest = 0;
  if (source.compiled) {
    for (const auto& [id, bytes] : source.compiled->constants) digest = mix(mix(digest, id), bytes);
    return mix(digest, digest_of(source.text));
  }
  std::vector<TokenizedC> texts{tokenize_c(source.text)};
  for (const Source::File& file : source.files) {
    const auto is_joined = [&](const Source::Piece& piece) { return piece.text == file.text; };
    if (std::ranges::none_of(source.pieces, is_joined)) texts.push_back(tokenize_c(file.text));
  }
  std::set<std::string> used;
  for (const TokenizedC& text : texts) {
    for (const CToken& token : text.code) used.insert(token.text);
    for (const CTokens& directive : text.directives) {
      for (size_t i = directive[0] == "define" ? 2 : 1; i < directive.size(); ++i) used.insert(directive[i].text);
    }
  }
  for (const TokenizedC& text : texts) {
    size_t next = 0;
    const auto add_code_before = [&](size_t offset) {
      for (; next < text.code.size() && text.code[next].from < offset; ++next)
        digest = mix(mix(digest, text.code[next].text), 0);
    };
    for (const CTokens& directive : text.directives) {
      // Pasting can make any name.
      const bool is_unused =
          directive[0] == "define" && directive.size() > 1 && !used.contains(directive[1].text) && !used.contains("##");
      if (is_unused || directive[0] == "line") continue;
      add_code_before(directive[0].from);
      digest = mix(mix(digest, spelling_of(directive, 0, directive.size())), 1);
    }
    add_code_before(SIZE_MAX);
  }
  for (const Source& unit : source.linked) digest = mix(digest, digest_of_code(unit));
  return digest;
}

}  // namespace clrun
