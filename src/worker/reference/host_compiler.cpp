#include "worker/reference/host_compiler.hpp"

#include <algorithm>
#include <set>

#include "core/base/environment.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/limits.hpp"
#include "core/base/scratch.hpp"
#include "core/base/subprocess.hpp"
#include "core/protocol/wire_format.hpp"

namespace clrun {

CLRUN_MEMBERS(CArgument, form, type, prefix)
CLRUN_MEMBERS(BuiltFunction, digest, files)

namespace {

bool is_cpp(const std::string& path) {
  return contains({".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx"}, ending_of(path));
}

/// The prerequisites in the rules for Make that a compiler's -M prints.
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
    append(words_, {"-O2", "-ffunction-sections", "-fdata-sections", "-Dmain=clrun_unused_main"});
    if (!cpp) words_.emplace_back("-Wno-incompatible-pointer-types");
  }

  [[nodiscard]] std::string key(const Strings& callers) const {
    return join(
        {folder_, reference_.file.path, join(words_, "\n"), join(reference_.options, "\n"), join(callers, "\n")}, "\n");
  }

  [[nodiscard]] HostProgram build(const Strings& callers) const {
    Disk& disk = reference_.file.location.disk();
    // -include would put the user's file into any other source among the options too.
    const std::string path = path_from_root(reference_.file.path, disk);
    const std::string inclusion = path.find('"') == std::string::npos ? fmt::format("#include \"{}\"\n", path)
                                                                      : fmt::format("#include <{}>\n", path);
    const std::string source = path_in(scratch_, is_cpp(reference_.file.path) ? "call.cpp" : "call.c");
    const std::string program = path_in(scratch_, "reference");
    Completed completed;
    for (const std::string& caller : callers) {
      write_file(source, {inclusion, caller});
      completed = compile(source, {"-Wl,--gc-sections", "-lm", "-o", program});
      if (completed.succeeded()) break;
    }
    std::string log(trim(completed.errors));
    for (size_t at = 0; (at = log.find(scratch_ + "/")) != std::string::npos;) log.erase(at, scratch_.size() + 1);
    if (!completed.succeeded()) raise(Status::build_error, "{}", log);
    if (warns_of_other_numbers(log)) {
      refuse(R"(it takes a pointer to other numbers than the buffer holds; give "args" in its order, or pass )"
             R"({{"buffer": ..., "cast": true}})"
             "\n{}",
             log);
    }
    HostProgram built{read_file(program, limits::buffer_bytes), {}};
    Strings named = prerequisites_in(compile(source, {"-M"}).output);
    for (const std::string& option : reference_.options)
      named.push_back(option.substr(option.starts_with('@') ? 1 : 0));
    for (const std::string& name : named) {
      const std::string file = path_from(folder_, name, disk);
      if (name != source && !is_system_file(name) && is_file(file, disk)) built.files.push_back(file);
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
      completed = run_program(words, {.folder = folder_, .variables = {"TMPDIR=" + scratch_}}, seconds_);
    } catch (const Error& error) {
      throw error.followed_by(fmt::format("install a compiler, or name one in {}", variable_));
    }
    if (!completed.ending) raise(Status::timeout, "{} took more than {}", words[0], seconds_text(seconds_));
    return completed;
  }

  const reference::C& reference_;
  std::string folder_;
  std::string scratch_ = scratch_folder("host");
  double seconds_;
  const char* variable_;
  Strings words_;
};

}  // namespace

BuiltFunction HostCompiler::build(const reference::C& reference, const std::vector<CArgument>& arguments,
                                  double seconds) {
  if (Home* home = home_of(reference.file.location.disk()))
    return unpack<BuiltFunction>(home->ask(Errand::build_c, pack(arguments)));
  const HostProgram& program = program_for(reference, arguments, seconds);
  return {digest_of(program.executable), program.files};
}

Completed HostCompiler::run(const reference::C& reference, const std::vector<CArgument>& arguments,
                            const Descriptor& shared, double seconds) {
  if (Home* home = home_of(reference.file.location.disk()))
    return unpack<Completed>(home->ask(Errand::run_c, pack(arguments), {&shared}));
  const Descriptor executable = memory_file(program_for(reference, arguments, seconds).executable);
  return run_program({path_for_others(executable)}, {.folder = reference.working_folder(), .handles = {&shared}},
                     seconds, Output::passed_on);
}

std::string HostCompiler::serve(const ErrandNote& note, const FileList& shared, const reference::C& reference,
                                double seconds, Strings& files) {
  const auto arguments = unpack<std::vector<CArgument>>(note.bytes);
  if (note.errand == Errand::run_c) return pack(run(reference, arguments, *shared.at(0), seconds));
  const BuiltFunction built = build(reference, arguments, seconds);
  files = built.files;
  return pack(built);
}

const HostProgram& HostCompiler::program_for(const reference::C& reference, const std::vector<CArgument>& arguments,
                                             double seconds) {
  constexpr size_t most_kept = 16;
  const Strings callers = callers_of(reference.name, arguments, is_cpp(reference.file.path));
  const HostBuild build(reference, seconds);
  const std::string key = build.key(callers);
  if (const auto known = built_.find(key); known != built_.end()) return known->second;
  if (built_.size() == most_kept) built_.clear();
  return built_.emplace(key, build.build(callers)).first->second;
}

}  // namespace clrun
