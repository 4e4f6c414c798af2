#include "source/text/code_digest.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "source/text/c_tokens.hpp"
#include "source/text/defines.hpp"
#include "source/text/definitions.hpp"

namespace clrun {

namespace {

std::vector<TokenizedC> texts_of(const Source& source) {
  std::vector<TokenizedC> texts{tokenize_c(source.text)};
  // A name that a macro makes may mean several files.
  std::set<std::string_view> seen;
  for (const Source::Piece& piece : source.pieces) seen.insert(piece.text);
  for (const Source::File& file : source.files) {
    if (seen.insert(file.text).second) texts.push_back(tokenize_c(file.text));
  }
  return texts;
}

/// Takes out the functions that a kernel cannot reach. One whose name is in any macro stays.
void keep_what_is_reached(std::vector<TokenizedC>& texts, const std::string& kernel) {
  std::set<std::string> names{kernel};

  std::vector<std::vector<Definition>> unreached;
  const auto reach = [&](const CTokens& tokens, size_t first, size_t end) {
    for (size_t at = first; at < end; ++at) names.insert(tokens[at].text);
  };
  bool has_kernel = false;
  for (const TokenizedC& text : texts) {
    for (const CTokens& directive : text.directives) {
      reach(directive, 0, directive.size());
    }
    size_t next = 0;
    for (const Definition& definition : unreached.emplace_back(definitions_in(text.code))) {
      reach(text.code, std::exchange(next, definition.end), definition.first);
      has_kernel |= definition.name == kernel;
    }
    reach(text.code, next, text.code.size());
  }
  if (!has_kernel || names.contains("##")) return;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t i = 0; i < texts.size(); ++i) {
      has_grown |= 0 < std::erase_if(unreached[i], [&](const Definition& definition) {
                     if (!names.contains(definition.name)) return false;
                     reach(texts[i].code, definition.first, definition.end);
                     return true;
                   });
    }
  }
  for (size_t i = 0; i < texts.size(); ++i) {
    CTokens& code = texts[i].code;
    for (size_t left = unreached[i].size(); left > 0; --left) {
      const Definition& definition = unreached[i][left - 1];
      code.erase(code.begin() + static_cast<ptrdiff_t>(definition.first),
                 code.begin() + static_cast<ptrdiff_t>(definition.end));
    }
  }
}

}  // namespace

std::optional<std::set<std::string>> names_in_function(const Source& source, const std::string& function) {
  if (source.compiled) return std::nullopt;
  std::set<std::string> names;
  bool is_found = false;
  for (const auto& [directives, code] : texts_of(source)) {
    for (const CTokens& directive : directives) {
      for (const CToken& token : directive) names.insert(token.text);
    }
    for (size_t at = 0; at + 1 < code.size(); ++at) {
      if (code[at] != function || code[at + 1] != "(") continue;
      const size_t open = closing_bracket(code, at + 1) + 1;
      if (open >= code.size() || code[open] != "{") continue;
      const size_t end = closing_bracket(code, open);
      // With a condition or a header in it, the brackets may not be all there is to the body.
      const auto is_inside = [&, &tokens = code](const CTokens& directive) {
        return directive[0] != "pragma" && directive[0] != "line" && directive[0].from > tokens[at].from &&
               (end == tokens.size() || directive[0].from < tokens[end].from);
      };
      if (std::ranges::any_of(directives, is_inside)) return std::nullopt;
      for (size_t inside = open; inside < end; ++inside) names.insert(code[inside].text);
      is_found = true;
    }
  }
  return is_found && !names.contains("##") && !names.contains(function) ? std::optional(names) : std::nullopt;
}

std::string only_kernel_in(const Source& source) {
  Strings names;
  for (const TokenizedC& text : texts_of(source)) {
    for (const Definition& definition : definitions_in(text.code)) {
      const auto head = text.code.begin() + static_cast<ptrdiff_t>(definition.first);
      if (*head == "kernel" || *head == "__kernel") add_once(names, definition.name);
    }
  }
  return names.size() == 1 ? names[0] : "";
}

bool is_as_captured(const Job& job) {
  const std::vector<const step::Launch*> launches = launches_among(job.steps);
  if (!job.captured || job.captured->program.is_empty() || launches.size() != 1) return false;
  const std::string& kernel = launches[0]->kernel;
  const auto digest = [&](const BuildSpec& program) {
    if (program.is_compiled()) return digest_of_files({program.sources[0].path}, job.file->disk);
    const auto assembled = [&](const BuildSpec& unit) {
      return assemble_source(unit, define_lines(job, unit, {}) + definitions_among(unit.options),
                             {*job.file, {kernel}});
    };
    Source source = assembled(program);
    std::ranges::transform(program.linked, std::back_inserter(source.linked), assembled);
    return digest_of_code(source, kernel);
  };
  try {
    return digest(launches[0]->program) == digest(job.captured->program);
  } catch (const Error&) {
    return false;
  }
}

uint64_t digest_of_code(const Source& source, const std::string& kernel) {
  uint64_t digest = 0;
  if (source.compiled) {
    for (const auto& [id, bytes] : source.compiled->constants) digest = mix(mix(digest, id), bytes);
    return mix(digest, digest_of(source.text));
  }
  std::vector<TokenizedC> texts = texts_of(source);
  if (source.linked.empty()) keep_what_is_reached(texts, kernel);
  std::set<std::string> used;
  std::set<std::string> tested;  // By #if, to which 0 is the same as no macro.
  for (const TokenizedC& text : texts) {
    for (const CToken& token : text.code) used.insert(token.text);
    for (const CTokens& directive : text.directives) {
      const bool tests_values =
          contains({"if", "elif"}, directive[0].text) && std::ranges::count(directive, "defined", &CToken::text) == 0;
      for (size_t i = directive[0] == "define" ? 2 : 1; i < directive.size(); ++i)
        (tests_values ? tested : used).insert(directive[i].text);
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
      const bool is_unused = directive[0] == "define" && directive.size() > 1 && !used.contains(directive[1].text) &&
                             !used.contains("##") &&
                             (!tested.contains(directive[1].text) || (directive.size() == 3 && directive[2] == "0"));
      const bool names_file = directive[0] == "include" && directive.size() > 1 && !is_identifier(directive[1].text);
      if (is_unused || directive[0] == "line") continue;
      add_code_before(directive[0].from);
      digest = mix(mix(digest, spelling_of(directive, 0, names_file ? 1 : directive.size())), 1);
    }
    add_code_before(SIZE_MAX);
  }
  for (const Source& unit : source.linked) digest = mix(digest, digest_of_code(unit, ""));
  return digest;
}

}  // namespace clrun
