#include "source/tree/read_program.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/base/cache.hpp"
#include "core/base/environment.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/subprocess.hpp"
#include "core/protocol/wire.hpp"
#include "job/compiler_options.hpp"
#include "source/text/c_tokens.hpp"
#include "source/tree/reading_errand.hpp"

namespace clrun {
namespace {

constexpr double seconds_for_clang = 120;

std::string clang_program() { return helper_path(std::string("clrun-clang") + program_ending); }

Strings preprocessor() {
  if (const std::string chosen = environment("CLRUN_CLANG"); !chosen.empty()) return {chosen};
  // The package for Windows brings Zig's compiler, which is Clang in one file.
  const std::string zig = is_windows ? helper_path("zig.exe") : "";
  return is_file(zig) ? Strings{zig, "clang"} : Strings{"clang"};
}

Completed run_clang(const Strings& words, const Descriptor& input) {
  Completed completed = run_program(words, {.handles = {&input}}, seconds_for_clang);
  if (!completed.succeeded()) refuse("{} failed: {}", words[0], split(trim(completed.errors), '\n')[0]);
  return completed;
}

/// The standard macros that take arguments are expanded here. Within one, libclang would misplace the end of another.
std::string macros_for(const Dialect& dialect) {
  std::string text = "#define ATOMIC_VAR_INIT(x) (x)\n";
  for (const std::string& type : words_of("char uchar short ushort int uint long ulong half float double")) {
    for (const char* lanes : {"", "2", "3", "4", "8", "16"})
      text += fmt::format("#define as_{0}{1}(x) __builtin_astype((x), {0}{1})\n", type, lanes);
  }
  for (const auto& [name, value] : dialect.macros) text += fmt::format("#define {} {}\n", name, value);
  return text;
}

Completed preprocess(const Handover& handover, const Dialect& dialect, const Strings& more = {}) {
  Strings words = preprocessor();
  append(words, {"-E", "-x", "c", "-std=gnu99", "-undef", "-nostdinc", "-w"});
  std::ranges::copy_if(dialect.options, std::back_inserter(words),
                       [](const std::string& option) { return option.starts_with("-D") || option.starts_with("-U"); });
  append(words, handover.options);
  append(words, more);
  const Descriptor macros = memory_file(macros_for(dialect));
  const Descriptor text = memory_file(handover.text);
  append(words, {"-include", path_for_others(macros), path_for_others(text)});
  return run_clang(words, text);
}

tree::Query query_for(const Dialect& dialect, const Strings& kernels) {
  const DeviceInfo& device = dialect.device;
  tree::Query query{"", {device.address_bits == 32 ? "--target=spir" : "--target=spir64"}, {}, kernels};
  // With no option, some drivers take the words of later versions.
  const int version = language_version_in(dialect.options);
  query.versions = version == 0 ? std::vector{120, 300, 200} : std::vector{std::max(version, 120)};
  // Clang 14 does not know of this feature.
  query.options.emplace_back("-D__opencl_c_work_group_collective_functions");
  if (!device.has("__opencl_c_generic_address_space"))
    append(query.options,
           {"-Xclang", "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue"});
  if (contains(dialect.options, "-cl-single-precision-constant") || !device.has("cl_khr_fp64"))
    query.options.emplace_back("-cl-single-precision-constant");
  return query;
}

/// "file:3:5", with anything after it.
FilePlace place_in(std::string_view text) {
  const size_t second = text.rfind(':');
  const size_t first = text.rfind(':', second - 1);
  FilePlace place{std::string(text.substr(0, first))};
  std::from_chars(text.data() + first + 1, text.data() + text.size(), place.line);
  std::from_chars(text.data() + second + 1, text.data() + text.size(), place.column);
  return place;
}

/// In a line marker, a byte that is not ASCII has three octal digits.
std::string unescaped(std::string_view name) {
  std::string plain;
  for (size_t at = 0; at < name.size(); ++at) {
    auto byte = static_cast<unsigned char>(name[at]);
    if (byte == '\\' && at + 1 < name.size()) {
      const std::string_view digits = name.substr(++at, 3);
      byte = static_cast<unsigned char>(digits[0]);
      if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8).ec == std::errc()) at += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

/// The column in `written` of the character at `at` of the same line after preprocessing, or of the macro that made it.
size_t column_in(std::string_view written, std::string_view line, size_t at) {
  const CTokens theirs = tokenize_c(written).code;
  const CTokens ours = tokenize_c(line).code;
  const auto wanted =
      static_cast<size_t>(std::ranges::count_if(ours, [&](const CToken& token) { return token.to <= at; }));
  size_t same = 0;
  while (same < std::min(ours.size(), theirs.size()) && ours[same].text == theirs[same].text) ++same;
  const size_t rest = ours.size() - wanted;
  if (same <= wanted && rest > 0 && rest <= theirs.size() &&
      std::equal(ours.end() - static_cast<ptrdiff_t>(rest), ours.end(), theirs.end() - static_cast<ptrdiff_t>(rest),
                 [](const CToken& a, const CToken& b) { return a.text == b.text; }))
    return theirs[theirs.size() - rest].from + 1;
  return theirs.empty() ? 1 : theirs[std::min({same, wanted, theirs.size() - 1})].from + 1;
}

}  // namespace

ReadProgram::ReadProgram(const Source& source, const Dialect& dialect, const Strings& kernels, bool uses_cache,
                         ClangOutput* to_keep)
    : source_(source), dialect_(dialect) {
  Home* const home = home_of(*source.disk);
  ClangOutput output =
      home != nullptr ? read_at(*home, source, dialect, kernels, uses_cache) : run_clang_here(kernels, uses_cache);
  if (home != nullptr) take_texts(output);
  tree = unpack<tree::Tree>(output.tree);
  if (const std::optional<SourcePlace> where = place_of(tree.error_offset); !tree.error.empty())
    error = (where ? where->place.text() + ": " : "") + tree.error;
  tree::link(tree);
  if (to_keep != nullptr) *to_keep = std::move(output);
}

ClangOutput ReadProgram::run_clang_here(const Strings& kernels, bool uses_cache) {
  const Source& source = source_;
  const Dialect& dialect = dialect_;
  const FileFacts reader = local_disk().facts_of(clang_program());
  if (!reader.is_file) refuse("clrun-clang is not installed");
  const Handover handover(source);
  uses_cache &= !source.is_incomplete;
  tree::Query query = query_for(dialect, kernels);
  const std::string key = fmt::format("{} {} {:x} {}\n{}\n{}\n{}\n{}", reader.size, reader.changed,
                                      source.digest_of_headers(), join(handover.options), join(dialect.options),
                                      pack(query), digest_of(macros_for(dialect)), handover.text);
  const auto kept = [&](std::string_view kind, const std::string& part, const std::function<std::string()>& make) {
    std::optional<std::string> value = uses_cache ? cache::read(kind, key + part) : std::nullopt;
    if (value) return *value;
    value = make();
    if (uses_cache && source.is_current()) cache::write(kind, key + part, *value);
    return *value;
  };
  ClangOutput output{{handover.paths.aliases.begin(), handover.paths.aliases.end()},
                     {kept("texts", "", [&] { return preprocess(handover, dialect).output; })},
                     ""};
  auto unit = source.linked.begin();
  for (const Handover& linked : handover.linked) {
    const Dialect own{dialect.device, compiler_words_in(unit->options_to_link), dialect.macros};
    output.texts.push_back(
        kept("texts", linked.text + unit->options_to_link, [&] { return preprocess(linked, own).output; }));
    ++unit;
  }
  take_texts(output);
  query.text = text;
  output.tree = kept("trees", "", [&] { return run_clang({clang_program()}, memory_file(pack(query))).output; });
  return output;
}

void ReadProgram::take_texts(const ClangOutput& output) {
  paths_.aliases = {output.aliases.begin(), output.aliases.end()};
  // No declaration is at offset 0.
  text = "\n";
  take_lines(output.texts.at(0), source_);
  for (size_t unit = 0; unit < source_.linked.size(); ++unit)
    take_lines(output.texts.at(unit + 1), source_.linked[unit]);
}

std::vector<ReadProgram::Token> ReadProgram::tokens(CompilerPaths& paths) const {
  const Handover handover(source_);
  paths = handover.paths;
  const std::string dump = preprocess(handover, dialect_, {"-Xclang", "-dump-tokens"}).errors;
  const CTokens own = tokenize_c(text).code;
  std::vector<Token> all;
  auto next = own.begin();
  // A line reads: plus '+'	 [LeadingSpace]	Loc=<use:3:5 <Spelling=file:1:11>>
  for (size_t at = 0, end = 0; next != own.end() && (end = dump.find("\tLoc=<", at)) != std::string::npos;
       at = dump.find('\n', end) + 1) {
    const size_t start = dump.find('\'', at) + 1;
    const std::string_view spelt = std::string_view(dump).substr(start, dump.find("'\t", start) - start);
    if (text.compare(next->from, spelt.size(), spelt) != 0) break;
    const std::string_view places = std::string_view(dump).substr(end + 6, dump.find('\n', end) - end - 6);
    const size_t inner = places.find(" <Spelling=");
    const FilePlace use = place_in(places.substr(0, inner));
    all.push_back(
        {next->from, spelt.size(), inner == std::string_view::npos ? use : place_in(places.substr(inner + 11)), use});
    while (next != own.end() && next->from < all.back().offset + spelt.size()) ++next;
  }
  return all;
}

void ReadProgram::take_lines(std::string_view preprocessed, const Source& unit) {
  // A header that several parts of a linked program include is read once.
  const auto identity = [&](const Line& line, std::string_view own) {
    const Source::File* file = paths_.file_called(*line.unit, line.file);
    return file == nullptr ? "" : fmt::format("{} {} {}", file->path, line.number, own);
  };
  std::set<std::string> earlier;
  for (const auto& [start, line] : lines_)
    earlier.insert(identity(line, text.substr(start, text.find('\n', start) - start)));
  earlier.erase("");
  Line next{"", 1, &unit};
  bool has_macros = false;
  for (const std::string_view line : split(preprocessed, '\n')) {
    const Strings words = trim(line).starts_with('#') ? words_of(trim(line).substr(1)) : Strings();
    if (words.size() > 1 && !is_identifier(words[0])) {
      const size_t quote = line.find('"') + 1;
      next.file = unescaped(line.substr(quote, line.rfind('"') - quote));
      next.number = std::stoul(words[0]);
      const bool enters = line.substr(line.rfind('"') + 1).starts_with(" 1") && !next.file.starts_with('<');
      // The first is the file of macros that goes ahead of the text.
      if (enters && std::exchange(has_macros, true)) included_.push_back(paths_.restored(next.file));
      continue;
    }
    // These belong to the next statement, which a rewriter may put into a block.
    const bool is_for_loop =
        words.size() > 1 && (words[1].starts_with("unroll") || contains({"nounroll", "ivdep"}, words[1]) ||
                             (words[1] == "clang" && contains(words, "loop")));
    if (!trim(line).empty() && !is_for_loop && (earlier.empty() || !earlier.contains(identity(next, line)))) {
      lines_[text.size()] = next;
      text.append(line).push_back('\n');
    }
    ++next.number;
  }
}

std::optional<SourcePlace> ReadProgram::place_of(size_t offset) const {
  const auto after = lines_.upper_bound(offset);
  if (after == lines_.begin()) return std::nullopt;
  const auto& [start, line] = *std::prev(after);
  const std::optional<SourcePlace> whole = paths_.locate(*line.unit, line.file, line.number, 1);
  if (!whole) return std::nullopt;
  const std::string_view ours = std::string_view(text).substr(start, text.find('\n', start) - start);
  return paths_.locate(*line.unit, line.file, line.number, column_in(whole->line, ours, offset - start));
}

}  // namespace clrun
