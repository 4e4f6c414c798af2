#include "cli/outputs.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/files.hpp"
#include "protocol/encoding.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

Strings output_paths(const Options& options) {
  Strings paths = options.reports;
  if (!options.t4.empty()) paths.push_back(options.t4);
  if (!options.mutation_report.empty()) paths.push_back(options.mutation_report);
  return paths;
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    raise(Status::error, "cannot write to standard output: {}", std::strerror(errno));
}

void prepare_outputs(const Options& options) {
  for (const std::string& path : output_paths(options)) require_report_path(path);
}

void require_outputs_apart(const Options& options, const std::vector<LoadedJob>& jobs) {
  for (const std::string& output : output_paths(options)) {
    for (const LoadedJob& loaded : jobs) {
      for (const std::string& file : loaded.job ? files_named_by(*loaded.job) : Strings{loaded.path}) {
        if (same_file(file, output)) refuse("{} belongs to a job, and a report is never written over that", output);
      }
    }
  }
}

void publish(const Options& options, const Report& report) {
  Strings problems;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  };
  for (const std::string& path : options.reports) attempt([&] { write_report(path, report); });
  // T4 has no way to say that a tuning is unfinished.
  if (!options.t4.empty() && !report.best.empty() && !report.interrupted)
    attempt([&] { write_file(options.t4, {t4_json(report.best[0])}); });
  if (!options.mutation_report.empty()) attempt([&] { write_file(options.mutation_report, {stryker_json(report)}); });
  if (options.json) attempt([&] { print(report_json(report)); });
  if (!problems.empty()) raise(Status::error, "{}", join(problems, "\nclrun: "));
}

}  // namespace clrun
