#include "cli/init/init.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "cli/init/draft.hpp"
#include "cli/init/missing_macros.hpp"
#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/platform/streams.hpp"
#include "source/text/c_text.hpp"
#include "source/text/c_tokens.hpp"
#include "source/tree/parameter_facts.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

// Whatever the compiler and the kernel do, the draft is there within a minute.
constexpr double seconds_for_build = 45;
constexpr double seconds_for_launch = 3;
constexpr double seconds_in_all = 50;

struct OutOfTime {};

/// A job's paths start at its own folder, which is known only if standard output is a file.
std::string path_for_job(const std::string& path) {
  if (is_terminal(Stream::output)) return path;
  const std::optional<std::string> job = file_of_output();
  return job ? fs::proximate(real_path(path), folder_of(*job)).generic_string() : real_path(path);
}

std::string text_of(const Strings& files) {
  std::string all;
  for (const std::string& file : files) {
    std::string text = ending_of(file) == ".spv" ? "" : read_text(file, limits::source_bytes);
    unwrap_raw_strings(text);
    all += text + "\n";
  }
  return all;
}

const Signature& choose_kernel(const std::vector<Signature>& kernels, const Command& command, const std::string& text) {
  const std::string files = join(command.init_sources, " with ");
  if (kernels.empty()) refuse("{} has no kernel; is __kernel missing?{}", files, switches_in(text));
  if (command.init_kernel.empty() && kernels.size() == 1) return kernels[0];
  const Signature* named = find_named(kernels, command.init_kernel);
  if (named == nullptr) refuse("{} has the kernels {}; choose one with --kernel", files, join(names_of(kernels)));
  return *named;
}

void note_subscripts(const CTokens& code, Guess& guess) {
  for (size_t at = 0; at + 1 < code.size(); ++at) {
    if (code[at + 1] != "[" || (at > 0 && code[at - 1] == "&")) continue;
    const size_t after = closing_bracket(code, at + 1) + 1;
    if (after + 1 >= code.size()) continue;
    const bool assigns = code[after] == "=" && code[after + 1] != "=";
    const bool updates = contains({"+", "-", "*", "/", "|", "&", "^"}, code[after].text) && code[after + 1] == "=";
    if (assigns || updates) guess.assigned.push_back(code[at].text);
    if (!assigns && code[after] != ".") guess.read.push_back(code[at].text);
  }
}

Guess guess_from_text(const std::string& text, const Signature& kernel) {
  const size_t start = std::min({text.find(" " + kernel.name + "("), text.find(" " + kernel.name + " ("), text.size()});
  const size_t end = std::min(text.find("kernel void", start), text.size());
  std::string body = start == end ? text : text.substr(start, end - start);
  Guess guess;
  note_subscripts(tokenize_c(body).code, guess);
  std::erase(body, ' ');
  const auto has = [&](std::string_view part) { return body.find(part) != std::string::npos; };
  guess.dimensions = has("_id(2)") ? 3 : (has("_id(1)") ? 2 : 1);
  for (size_t axis = 0; axis < kernel.required_group.size(); ++axis) {
    if (kernel.required_group[axis] > 1) guess.dimensions = std::max(guess.dimensions, axis + 1);
  }
  guess.uses_groups = has("get_local_id");
  if (!has("_imagef(")) guess.pixel_type = has("_imageui(") ? Scalar::u32 : has("_imagei(") ? Scalar::i32 : Scalar::f32;
  return guess;
}

/// The guess with each size that is worth a try, likeliest first.
std::vector<Guess> with_sizes(Guess guess, const Signature& kernel) {
  const size_t group =
      std::accumulate(kernel.required_group.begin(), kernel.required_group.end(), size_t{1}, std::lcm<size_t, size_t>);
  std::vector<Guess> guesses;
  for (const auto& [extent, spare] :
       {std::pair<size_t, size_t>{64, 0}, {64, 1}, {256, 0}, {16, 1}, {256, 1}, {60, 0}, {96, 0}}) {
    guess.extent = (extent + group - 1) / group * group;
    guess.spare_dimensions = spare;
    guesses.push_back(guess);
  }
  return guesses;
}

}  // namespace

std::string draft_job(const Command& command, Runner& runner) {
  const std::string text = text_of(command.init_sources);
  const auto program = [&](const std::function<std::string(const std::string&)>& path) {
    return write_program(command.init_sources, command.run.compiler_words, path);
  };
  const JsonValue from_here = program(std::identity());
  Request request;
  request.task = Task::describe_program;
  request.options.device = lowercase(command.run.device) == "all" ? "0" : command.run.device;
  const double start = now();
  request.timeouts.step = command.run.timeout.value_or(seconds_for_build);
  request.uses_cache = command.uses_cache;
  request.job.path = "--init";
  request.job.text = json_line(from_here);
  const Reply reply = runner.ask(request);
  const CaseOutcome& built = reply.outcome;
  if (built.status == Status::build_error && !command.verbose)
    throw Error(built.status, short_build_error(built, text));
  if (built.status != Status::passed)
    throw Error(built.status == Status::skipped ? Status::no_device : built.status, built.message);
  const Signature& kernel = choose_kernel(reply.kernels, command, text);
  if (find_named(kernel.parameters, "") != nullptr)
    refuse("the driver does not describe the parameters of {}, so there is nothing to write a job from", kernel.name);

  Guess first = guess_from_text(text, kernel);
  const Job job = parse_job({std::make_shared<const TextFile>(request.job.path, request.job.text), {}, {}});
  first.types.clear();
  for (const ParameterFacts& facts : read_parameter_facts(job, kernel, reply.devices.at(0), Casts::first))
    first.types.push_back(facts.type);
  // Only a run shows whether the buffers are large enough for what the kernel does.
  request.task = Task::run_case;
  request.timeouts.launch = seconds_for_launch;
  const double deadline = (command.run.timeout ? now() : start) + seconds_in_all;
  const auto runs = [&](const Guess& guess) {
    request.job.text = write_draft(from_here, kernel, guess);
    const auto mind_the_time = [&](const std::string& /*activity*/) {
      if (now() > deadline) throw OutOfTime{};
    };
    return runner.ask(request, mind_the_time).outcome.status == Status::passed;
  };
  try {
    for (const Guess& guess : with_sizes(first, kernel)) {
      if (runs(guess)) return write_draft(program(path_for_job), kernel, guess);
    }
  } catch (const OutOfTime&) {
    // The sizes that are left are less likely than those that have failed.
  }
  fmt::print(stderr, "clrun: the kernel did not run with any sizes that were guessed; mend them in the job\n");
  return write_draft(program(path_for_job), kernel, with_sizes(first, kernel)[0]);
}

}  // namespace clrun
