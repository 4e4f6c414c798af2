#include "run/oracle/host_compiler.hpp"

#include <algorithm>
#include <set>

#include "base/cache.hpp"
#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/subprocess.hpp"
#include "job/source/headers.hpp"
#include "platform/temporary_folder.hpp"

namespace clrun {
namespace {

/// The prerequisites in the rules for Make that a compiler's -MM prints.
Strings prerequisites_in(std::string_view rules) {
  Strings words(1);
  for (size_t at = 0; at < rules.size(); ++at) {
    const bool escapes = (rules[at] == '\\' || rules[at] == '$') && at + 1 < rules.size();
    if (escapes) ++at;
    if (rules[at] == '\n' || (rules[at] == ' ' && !escapes)) {
      words.emplace_back();
    } else {
      words.back() += rules[at];
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word.ends_with(':'); });
  return words;
}

/// C only warns of a pointer to another type, and most such are meant: rows, complex numbers, bytes. One to another
/// plain number is not.
bool warns_of_other_numbers(std::string log) {
  static const std::map<std::string, std::string> kinds{{"float", "f4"}, {"double", "f8"}, {"short", "i2"},
                                                        {"int", "i4"},   {"long", "i8"},   {"long long", "i8"}};
  for (const std::string_view curly : {"‘", "’"}) {
    for (size_t at = 0; (at = log.find(curly, at)) != std::string::npos;) log.replace(at, curly.size(), "'");
  }
  return std::ranges::any_of(split(log, '\n'), [](std::string_view line) {
    std::set<std::string> met;
    for (const std::string_view quoted : split(line, '\'')) {
      if (std::ranges::count(quoted, '*') != 1) continue;
      Strings words = words_of(quoted.substr(0, quoted.find('*')));
      std::erase_if(words, [](const std::string& word) { return word == "const" || word == "unsigned"; });
      if (words.size() > 1 && words.back() == "int") words.pop_back();
      if (const auto kind = kinds.find(join(words, " ")); kind != kinds.end()) met.insert(kind->second);
    }
    return met.size() > 1;
  });
}

class HostBuild {
 public:
  HostBuild(const reference::C& reference, double seconds)
      : reference_(reference), folder_(reference.working_folder()), seconds_(seconds) {
    const bool cpp = is_cpp(reference.file.path);
    variable_ = cpp ? "CXX" : "CC";
    words_ = words_of(environment(variable_));
    if (words_.empty()) words_ = {cpp ? "c++" : "cc"};
    // The file may be a whole host program. What the function does not reach is left out, and so need not link.
    append(words_, {"-O2", "-ffunction-sections", "-fdata-sections", "-Dmain=clrun_unused_main", "-include",
                    path_from_root(reference.file.path)});
    if (!cpp) words_.emplace_back("-Wno-incompatible-pointer-types");
  }

  [[nodiscard]] std::string key(const Strings& callers) const {
    return join({folder_, join(words_, "\n"), join(reference_.options, "\n"), join(callers, "\n")}, "\n");
  }

  [[nodiscard]] HostProgram build(const Strings& callers) const {
    const TemporaryFolder scratch;
    const std::string source = scratch.path() + (is_cpp(reference_.file.path) ? "/call.cpp" : "/call.c");
    const std::string program = scratch.path() + "/reference";
    Completed completed;
    for (const std::string& caller : callers) {
      write_file(source, {caller});
      completed = compile(source, {"-Wl,--gc-sections", "-lm", "-o", program});
      if (completed.succeeded()) break;
    }
    std::string log(trim(completed.errors));
    for (size_t at = 0; (at = log.find(scratch.path() + "/")) != std::string::npos;)
      log.erase(at, scratch.path().size() + 1);
    if (!completed.succeeded()) raise(Status::build_error, "{}", log);
    if (warns_of_other_numbers(log)) {
      refuse(R"(it takes a pointer to other numbers than the buffer holds; give "args" in its order, or pass )"
             R"({{"buffer": ..., "cast": true}})"
             "\n{}",
             log);
    }
    HostProgram built{read_file(program, limits::buffer_bytes), {}};
    Strings named = prerequisites_in(compile(source, {"-MM"}).output);
    append(named, reference_.options);
    for (const std::string& name : named) {
      if (name != source && is_file(path_from(folder_, name))) built.files.push_back(path_from(folder_, name));
    }
    return built;
  }

 private:
  [[nodiscard]] Completed compile(const std::string& source, const Strings& more) const {
    Strings words = words_;
    words.push_back(source);
    append(words, reference_.options);
    append(words, more);
    Completed completed;
    try {
      completed = run_program(words, folder_, seconds_);
    } catch (const Error& error) {
      throw error.followed_by(fmt::format("install a compiler, or name one in {}", variable_));
    }
    if (!completed.ending) raise(Status::timeout, "{} took more than {}", words[0], seconds_text(seconds_));
    return completed;
  }

  const reference::C& reference_;
  std::string folder_;
  double seconds_;
  const char* variable_;
  Strings words_;
};

}  // namespace

bool is_cpp(const std::string& path) {
  return contains({".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx"}, ending_of(path));
}

HostProgram build_for_host(const reference::C& reference, const Strings& callers, bool uses_cache, double seconds) {
  const HostBuild build(reference, seconds);
  // One entry lists the files, and another holds the program that they give as they are now.
  const std::string key = build.key(callers);
  const auto key_with = [&](const Strings& files) { return fmt::format("{}\n{:x}", key, digest_of_files(files)); };
  if (const std::optional<std::string> listed = uses_cache ? cache::read("host", key) : std::nullopt) {
    const std::vector<std::string_view> lines = split(*listed, '\n');
    const Strings files(lines.begin(), lines.end());
    if (const std::optional<std::string> executable = cache::read("host", key_with(files))) return {*executable, files};
  }
  const uint64_t before = digest_of_files({reference.file.path});
  HostProgram program = build.build(callers);
  if (uses_cache && !program.files.empty() && before == digest_of_files({reference.file.path})) {
    cache::write("host", key, join(program.files, "\n"));
    cache::write("host", key_with(program.files), program.executable);
  }
  return program;
}

}  // namespace clrun
