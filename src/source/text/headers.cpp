#include "source/text/headers.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/protocol/errands.hpp"
#include "source/text/c_text.hpp"

namespace clrun {
namespace {

bool is_has_include(const std::string& word) { return word.starts_with("__has_include"); }

/// The operand of each __has_include.
std::vector<CTokens> tested_names(const CTokens& tokens) {
  std::vector<CTokens> operands;
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (is_has_include(tokens[at].text) && tokens[at + 1] == "(")
      operands.emplace_back(tokens.begin() + static_cast<ptrdiff_t>(at) + 2,
                            tokens.begin() + static_cast<ptrdiff_t>(closing_bracket(tokens, at + 1)));
  }
  return operands;
}

}  // namespace

std::string HeaderSearch::located(const std::string& folder, std::string name) const {
  std::ranges::replace(name, '\\', '/');
  // Where ".." leads is then not for today's disk to say.
  return relocate_ ? relocate_(path_in(folder, name)) : path_from(folder, name, disk_);
}

std::optional<std::string> HeaderSearch::first_file(const Strings& folders, const std::string& name) const {
  for (const std::string& folder : folders) {
    std::string path = located(folder, name);
    if (is_file(path, disk_)) return path;
  }
  return std::nullopt;
}

HeaderSearch::HeaderSearch(const Strings& folders, const Strings& last_folders, Relocate relocate, Disk& disk)
    : relocate_(std::move(relocate)), disk_(disk), first_folders_(folders.size()) {
  for (const std::string& folder : folders) folders_.push_back(located(folder));
  for (const std::string& folder : last_folders) {
    add_once(folders_, located(folder));
  }
}

size_t HeaderSearch::add_file(const std::string& name) {
  const std::string path = path_from_root(name, disk_);
  if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
  SourceText file;
  file.name = name;
  file.path = path;
  file.folder = folder_of(name);
  file.text = read_text(name, limits::source_bytes, disk_);
  return by_path_[path] = add(std::move(file));
}

size_t HeaderSearch::add_code(const std::string& text, const std::string& folder) {
  SourceText code;
  code.folder = located(folder);
  code.text = text;
  return add(std::move(code));
}

size_t HeaderSearch::add(SourceText text) {
  bytes_ += text.text.size();
  if (bytes_ > limits::source_bytes)
    refuse("the program and its headers are larger than {}, the limit", bytes_text(limits::source_bytes));
  text.was_wrapped = unwrap_raw_strings(text.text);
  text.tokens = tokenize_c(text.text);
  texts.push_back(std::move(text));
  return texts.size() - 1;
}

void HeaderSearch::follow_includes() {
  // A header that a macro has led to may define more macros.
  while (scanned_ < texts.size()) {
    while (scanned_ < texts.size()) scan(scanned_++);
    for (Computed& computed : computed_) follow(computed);
    for (size_t index = 0; wraps_has_include_ && index < scanned_; ++index) follow_conditions(index);
  }
  is_incomplete |= !std::ranges::all_of(computed_, &Computed::is_understood);
}

void HeaderSearch::scan(size_t index) {
  for (const CTokens& directive : texts[index].tokens.directives) {
    const bool defines = directive[0] == "define";
    if (defines) macros.define(directive);
    if (directive[0] == "include" || directive[0] == "import")
      scan_name(index, {directive.begin() + 1, directive.end()}, true);
    uses_include_next |= directive[0] == "include_next";
    if (directive[0] == "include_next") computed_.push_back({index, {directive.begin() + 1, directive.end()}, true});
    wraps_has_include_ |= defines && std::ranges::any_of(directive, is_has_include, &CToken::text);
    const CTokens body(directive.begin() + (defines && directive.size() > 1 ? 2 : 1), directive.end());
    for (const CTokens& operand : tested_names(body)) scan_name(index, operand, false);
  }
}

void HeaderSearch::follow_conditions(size_t index) {
  for (const CTokens& directive : texts[index].tokens.directives) {
    for (size_t at = 1; (directive[0] == "if" || directive[0] == "elif") && at < directive.size(); ++at) {
      std::set<std::string> reached;
      if (macros.has(directive[at].text)) macros.add_reachable(directive[at].text, reached);
      if (std::ranges::none_of(reached, is_has_include)) continue;
      texts[index].computes_a_name = true;
      const bool is_call = at + 1 < directive.size() && directive[at + 1] == "(";
      const size_t end = std::min(is_call ? closing_bracket(directive, at + 1) + 1 : at + 1, directive.size());
      const auto ways = macros.expansions(
          {directive.begin() + static_cast<ptrdiff_t>(at), directive.begin() + static_cast<ptrdiff_t>(end)});
      is_incomplete |= !ways;
      for (const CTokens& way : ways.value_or(std::vector<CTokens>())) {
        for (const CTokens& operand : tested_names(way)) {
          Computed name{index, operand, false};
          follow(name);
          is_incomplete |= !name.is_understood;
        }
      }
    }
  }
}

std::optional<HeaderSearch::Name> HeaderSearch::name_at(const CTokens& tokens, size_t at) {
  if (at >= tokens.size()) return std::nullopt;
  const std::string& first = tokens[at].text;
  if (first.size() > 2 && first[0] == '"') return Name{first.substr(1, first.size() - 2), true, at + 1};
  size_t close = at;
  while (close < tokens.size() && tokens[close] != ">") ++close;
  if (first != "<" || close == tokens.size()) return std::nullopt;
  return Name{spelling_of(tokens, at + 1, close), false, close + 1};
}

void HeaderSearch::note_shadow(const std::string& name, const std::optional<std::string>& meant,
                               const std::string& own_folder) {
  is_shadowed |= is_file(name, disk_) && !(meant && same_file(*meant, name, disk_)) &&
                 !is_file(path_from(own_folder, name, disk_), disk_);
}

bool HeaderSearch::is_in_copy_for_host(const std::string& name, const Strings& folders,
                                       const std::string& found) const {
  const auto leads_straight_there = [&](const std::string& folder) {
    return std::filesystem::path(path_in(disk_.real_path(folder), name)).lexically_normal() ==
           path_from_root(found, disk_);
  };
  return !name.starts_with('/') && std::ranges::any_of(folders, leads_straight_there);
}

void HeaderSearch::scan_name(size_t index, const CTokens& tokens, bool must_exist) {
  SourceText& text = texts[index];
  const std::optional<Name> name = name_at(tokens, 0);
  if (!name) {
    text.computes_a_name = true;
    computed_.push_back({index, tokens, must_exist});
    return;
  }
  Strings folders = folders_;
  folders.insert(folders.begin() + static_cast<ptrdiff_t>(name->is_quoted ? 0 : first_folders_), text.folder);
  const std::optional<std::string> found = first_file(folders, name->text);
  note_shadow(name->text, found, name->is_quoted ? text.folder : "/");
  for (const std::string& folder : folders) {
    if (first_file({folder}, name->text)) break;
    missing.push_back(path_from(folder, name->text, disk_));
  }
  // The line may be in a branch that is not compiled, so it is for the compiler to object.
  if (!found) return;
  const bool is_in_folders = first_file(folders_, name->text) == found;
  const size_t target = add_file(*found);
  const bool is_in_copy = home_of(disk_) == nullptr || is_in_copy_for_host(name->text, folders, *found);
  const bool driver_finds_it =
      name->text.find('\\') == std::string::npos && (name->is_quoted || is_in_folders) && is_in_copy;
  texts[target].is_included = true;
  text.references.push_back(
      {tokens[0].from, tokens[name->end - 1].to, target, driver_finds_it, driver_finds_it && is_in_folders});
}

void HeaderSearch::follow(Computed& computed) {
  const std::optional<std::vector<CTokens>> ways = macros.expansions(computed.tokens);
  computed.is_understood = ways.has_value();
  if (!ways) return;
  SourceText& text = texts[computed.text];
  Strings folders = folders_;
  folders.insert(folders.begin(), text.folder);
  bool has_name = false;
  bool has_file = false;
  for (const CTokens& way : *ways) {
    text.is_included |= !way.empty() && way[0] == "__FILE__";
    const std::optional<Name> name = name_at(way, 0);
    if (!name) continue;
    has_name = true;
    Strings paths{located(name->text)};
    for (const std::string& folder : folders) paths.push_back(located(folder, name->text));
    std::erase_if(paths, [&](const std::string& path) { return !is_file(path, disk_); });
    for (const std::string& path : paths) texts[add_file(path)].is_included = has_file = true;
    const std::optional<std::string> meant = first_file(folders, name->text);
    if (!meant) continue;
    note_shadow(name->text, meant, "/");
    if (home_of(disk_) != nullptr && !is_in_copy_for_host(name->text, folders, *meant))
      refuse(
          "a macro names the header {}, which a host cannot follow, since the path is absolute or has a link in it; "
          "put its folder into \"include\", and name only the file",
          name->text);
  }
  // A macro of the driver's own may be part of the name.
  computed.is_understood = has_file || !has_name || !computed.must_exist;
}

}  // namespace clrun
