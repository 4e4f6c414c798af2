#include "cli/outputs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/base/files.hpp"
#include "core/platform/streams.hpp"
#include "engine/saves.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

Strings output_paths(const Command& command) {
  Strings paths = command.reports;
  if (!command.t4.empty()) paths.push_back(command.t4);
  if (!command.mutation_report.empty()) paths.push_back(command.mutation_report);
  return paths;
}

bool has_file(const Strings& files, const std::string& path) {
  return std::ranges::any_of(files, [&](const std::string& file) { return file == path || same_file(file, path); });
}

Strings files_of(const LoadedJob& loaded) { return loaded.job ? files_named_by(*loaded.job) : Strings{loaded.path}; }

bool is_input_of(const Job& job, const std::string& path) {
  return std::ranges::any_of(job.buffers, [&](const BufferSpec& buffer) {
    const auto* file = std::get_if<DataFile>(&buffer.initialiser.how);
    return file != nullptr && same_file(file->path, path);
  });
}

/// A job that is not in this run, but lies beside the one that saves or beside the file, and reads it. One job may be
/// written to make the input of another, and what clrun has saved as an input it may save again.
std::optional<std::string> job_relying_on(const std::string& path, const LoadedJob& saver, bool is_asked) {
  if (!is_file(path)) return std::nullopt;
  for (const std::string& folder : std::set{folder_of(real_path(path)), folder_of(real_path(saver.path))}) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      const std::string file = entry.path().generic_string();
      if (ending_of(file) != ".json" || !is_file(file) || same_file(file, saver.path)) continue;
      const LoadedJob other = load_job(file, {});
      if (!other.job || !has_file(files_of(other), path)) continue;
      if (!is_input_of(*other.job, path) || (is_asked && !was_saved({path}))) return other.path;
    }
  }
  return std::nullopt;
}

}  // namespace

void print(std::string_view text) {
  try {
    write_output(text);
  } catch (const std::system_error& error) {
    raise(Status::error, "{}", error.what());
  }
}

void prepare_outputs(const Command& command) {
  Strings inputs;
  if (command.mode == Mode::merge) inputs = command.paths;
  if (!command.baseline.empty()) inputs.push_back(command.baseline);
  Strings outputs = output_paths(command);
  for (const std::string& path : outputs) require_report_path(path);
  for (const Setting& save : command.wanted.save) {
    if (has_file(outputs, save.value)) refuse("{} is named for both a report and a buffer", save.value);
  }
  for (const Setting& save : command.wanted.save) outputs.push_back(save.value);
  for (const std::string& path : outputs) {
    if (has_file(inputs, path)) refuse("{} is read by this run, so it is not written over; choose another name", path);
  }
  for (const std::string& path : command.reports) withdraw_report(path);
  if (is_file(command.mutation_report)) write_file(command.mutation_report, {stryker_json({})});
}

void require_outputs_apart(const Command& command, const std::vector<LoadedJob>& jobs) {
  for (const LoadedJob& loaded : jobs) {
    const Strings files = files_of(loaded);
    for (const std::string& output : output_paths(command)) {
      if (has_file(files, output)) refuse("{} belongs to a job, and a report is never written over that", output);
    }
  }
  // A worker knows the files of its own job.
  for (const LoadedJob& saver : jobs) {
    if (!saver.job) continue;
    for (const Setting& save : saves_of(*saver.job, command.wanted)) {
      if (const std::optional<std::string> output = file_of_output(); output && same_file(*output, save.value))
        refuse("{} is not saved to {}, where standard output goes", save.name, save.value);
      const bool is_asked = std::ranges::count(command.wanted.save, save) > 0;
      for (const LoadedJob& other : jobs) {
        if (&other == &saver || !has_file(files_of(other), save.value)) continue;
        // One job may be written to make the input of another.

        if (!is_asked && other.job && is_input_of(*other.job, save.value)) continue;
        refuse("{} of {} is not saved to {}, which {} reads", save.name, saver.path, save.value, other.path);
      }
      if (const std::optional<std::string> other = job_relying_on(save.value, saver, is_asked))
        refuse("{} of {} is not saved to {}, which {} reads; remove the file first if that is meant", save.name,
               saver.path, save.value, *other);
    }
  }
}

void publish(const Command& command, const Report& report) {
  Strings problems;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  };
  for (const std::string& path : command.reports) attempt([&] { write_report(path, report); });
  // T4 has no way to say that a tuning is unfinished.
  if (!command.t4.empty() && !report.best.empty() && !report.interrupted)
    attempt([&] { write_file(command.t4, {t4_json(report.best[0])}); });
  if (!command.mutation_report.empty()) attempt([&] { write_file(command.mutation_report, {stryker_json(report)}); });
  if (command.json) attempt([&] { print(report_json(report)); });
  if (!problems.empty()) raise(Status::error, "{}", join(problems, "\nclrun: "));
}

}  // namespace clrun
