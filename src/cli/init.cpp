#include "cli/init.hpp"

#include <filesystem>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "cli/draft.hpp"
#include "engine/engine.hpp"
#include "platform/streams.hpp"
#include "protocol/encoding.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

/// A job's paths start at its own folder, which is known only if standard output is a file.
std::string path_for_job(const std::string& source) {
  if (is_terminal(Stream::output)) return source;
  const std::optional<std::string> job = file_of_output();
  return job ? fs::relative(source, folder_of(*job)) : fs::canonical(source);
}

const Signature& choose_kernel(const std::vector<Signature>& kernels, const Options& options) {
  if (kernels.empty()) refuse("{} has no kernel; is __kernel missing?", options.init_source);
  if (options.init_kernel.empty() && kernels.size() == 1) return kernels[0];
  const Signature* named = find_named(kernels, options.init_kernel);
  if (named == nullptr)
    refuse("{} has the kernels {}; choose one with --kernel", options.init_source, join(names_of(kernels)));
  return *named;
}

Guess guess_from_text(const std::string& text, const Signature& kernel) {
  const size_t start = std::min({text.find(" " + kernel.name + "("), text.find(" " + kernel.name + " ("), text.size()});
  const size_t end = std::min(text.find("kernel void", start), text.size());
  std::string body = start == end ? text : text.substr(start, end - start);
  std::erase(body, ' ');
  const auto has = [&](std::string_view part) { return body.find(part) != std::string::npos; };
  Guess guess;
  guess.dimensions = has("_id(2)") ? 3 : (has("_id(1)") ? 2 : 1);
  guess.uses_groups = has("get_local_id") && text.find("reqd_work_group_size") == std::string::npos;
  return guess;
}

}  // namespace

std::string draft_job(const Options& options, Pool& pool) {
  const std::string text = read_text(options.init_source, limits::source_bytes);
  Request request;
  request.task = Task::describe_program;
  request.device = device_selectors(options, pool)[0];
  request.job_path = "--init";
  request.job_text = fmt::format("{{\"source\": {}}}", json_quoted(options.init_source));
  const Reply reply = pool.ask(request);
  if (!reply.result.is_good()) throw Error(reply.result.status, reply.result.message);
  const Signature& kernel = choose_kernel(reply.kernels, options);

  // Only a run shows whether the buffers are large enough for what the kernel does.
  request.task = Task::run_case;
  request.launch_timeout = 5;
  const Guess first = guess_from_text(text, kernel);
  const auto runs = [&](const Guess& guess) {
    request.job_text = write_draft(options.init_source, kernel, guess);
    return pool.ask(request).result.is_good();
  };
  for (const auto& [extent, spare] :
       {std::pair<size_t, size_t>{64, 0}, {64, 1}, {256, 0}, {16, 1}, {256, 1}, {60, 0}, {96, 0}}) {
    const Guess guess{first.dimensions, first.uses_groups, extent, spare};
    if (runs(guess)) return write_draft(path_for_job(options.init_source), kernel, guess);
  }
  fmt::print(stderr, "clrun: the kernel did not run with any sizes that were guessed; mend them in the job\n");
  return write_draft(path_for_job(options.init_source), kernel, first);
}

}  // namespace clrun
