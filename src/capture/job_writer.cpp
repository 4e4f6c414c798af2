#include "capture/job_writer.hpp"

#include <algorithm>
#include <filesystem>
#include <regex>

#include "capture/atomic_lists.hpp"
#include "capture/launch_keys.hpp"
#include "capture/program_keys.hpp"
#include "capture/rules_file.hpp"
#include "core/base/hash.hpp"
#include "job/compiler_options.hpp"
#include "source/text/code_digest.hpp"
#include "source/text/spirv.hpp"

namespace clrun {
namespace {

void require_fresh_variables(const KeptProgram& program, const spool::Launch& launch) {
  // A text may only seem to have variables, and a driver may count constants among them, or not say.
  const auto has_variables = [&](const KeptSource& source) {
    if (program.form == KeptProgram::Form::spirv) return spirv_has_variables(source.text);
    return (source.may_keep_state || program.form == KeptProgram::Form::binary) &&
           (launch.has_variables || language_version_in(source.words) >= 200);
  };
  if (!launch.is_first_of_program && std::ranges::any_of(program.sources, has_variables))
    refuse("its program {} variables of its own, which an earlier launch may have changed",
           program.form == KeptProgram::Form::binary ? "may have" : "has");
}

bool mentions(const KeptProgram& program, std::string_view text) {
  return std::ranges::any_of(program.sources, [&](const KeptSource& source) {
    const auto has_it = [&](const std::string& each) { return each.find(text) != std::string::npos; };
    return has_it(source.text) || std::ranges::any_of(source.headers, has_it, &spool::NamedText::text);
  });
}

/// The clock decides only where the size does not, so that two captures seldom differ in this.
bool builds_slowly(const KeptProgram& program, const KernelTypes& types) {
  constexpr size_t large_source = 256 << 10;
  size_t size = 0;
  for (const KeptSource& source : program.sources) {
    size += source.text.size();
    for (const spool::NamedText& header : source.headers) size += header.text.size();
  }
  return size > large_source || 4 * types.build_seconds > Timeouts().step;
}

std::vector<OwnSource> own_sources_of(const KeptProgram& program, Repository& repository) {
  std::vector<OwnSource> own;
  if (program.form == KeptProgram::Form::sources) {
    for (const KeptSource& source : program.sources) own.push_back(own_source(source, repository));
  } else if (const std::string file = repository.file_with(program.sources[0].text, program.ending()); !file.empty()) {
    own.emplace_back().files = {file};
  }
  return own;
}

}  // namespace

bool is_name_of_job(const std::string& name, const std::string& kernel) {
  const std::string own = kernel.empty() ? R"(\w+)" : file_name_for(kernel);
  return std::regex_match(
      name, std::regex(fmt::format(R"((\d{{4,}}_{0}|{0}_([0-9a-f]{{6}}(_\d+)?|unfinished_\d+))\.json)", own)));
}

JobWriter::JobWriter(ProgramStore& programs, Describer& describer, CaptureStore& store, const CaptureSettings& settings,
                     int64_t started)
    : programs_(programs),
      describer_(describer),
      store_(store),
      settings_(settings),
      home_(real_path(settings.earlier_folder.empty() ? settings.folder : settings.earlier_folder)),
      repository_(started) {}

bool JobWriter::builds_the_same(const KeptProgram& program, const std::vector<OwnSource>& own,
                                const spool::Launch& launch, const JsonValue& then) {
  JsonValue members = store_to_run(program, own, launch, real_path(store_.path_of("")), store_);
  members.update({{"captured", differences(then, members)}, {"kernel", as_written(launch.kernel)}, {"global", 1}});
  const bool is_same = is_as_captured(
      parse_job({std::make_shared<const TextFile>(store_.path_of("job.json"), json_line(members)), {}, {}}));
  if (is_same) return true;
  store_.roll_back();
  store_as_captured(program, launch, store_);
  return false;
}

JsonValue JobWriter::program_to_run(const KeptProgram& program, const spool::Launch& launch, const JsonValue& then,
                                    CapturedJob& job) {
  const auto [entry, is_new] = own_sources_.try_emplace(launch.kernel_key);
  std::vector<OwnSource>& own = entry->second;
  if (is_new) own = own_sources_of(program, repository_);
  const auto takes_files = [](const OwnSource& source) { return !source.files.empty(); };
  if (own.empty() ||
      (is_new && std::ranges::any_of(own, takes_files) && !builds_the_same(program, own, launch, then))) {
    own.clear();
    std::ranges::transform(program.sources, std::back_inserter(own), copied_source);
  }

  for (const OwnSource& source : own) {
    append(job.own_files, source.files);
    job.runs_copy |= !source.other_headers.empty();
    for (const Repository::Piece& piece : source.pieces) {
      job.runs_copy |= piece.file.empty();
      if (!piece.twins.empty() && ending_of(piece.twins[0]) == ending_of(piece.file))
        job.warnings.push_back(fmt::format("{} has the same text as {}, and the jobs run the second",
                                           std::filesystem::proximate(piece.twins[0]).string(),
                                           std::filesystem::proximate(piece.file).string()));
    }
  }
  JsonValue members = store_to_run(program, own, launch, home_, store_);
  members["captured"] = differences(then, members);
  for (const std::string& file : job.own_files)
    members["captured"]["own"].push_back(std::filesystem::path(file).lexically_relative(home_));
  return members;
}

JsonValue JobWriter::members_for(const spool::LaunchFile& file, CapturedJob& job) {
  constexpr uint64_t seconds_for_slow_builds = 600;
  const spool::Launch& launch = file.launch();
  const bool has_finished = file.marks().is_filled[spool::LaunchFile::after] != 0;
  if (!launch.obstacle.empty()) refuse("{}", launch.obstacle);
  if (file.marks().fate == spool::LaunchFile::unreadable) refuse("the driver would not copy its memory");
  const std::shared_ptr<const KeptProgram> program = programs_.find(launch.program);
  if (!program->obstacle.empty()) refuse("{}", program->obstacle);
  require_fresh_variables(*program, launch);

  const JsonValue then = store_as_captured(*program, launch, store_);
  const KernelTypes& types = describer_.types_of(then, launch);
  if (program->form == KeptProgram::Form::binary)
    job.warnings.push_back(
        fmt::format("{} came as a binary, so it has no source and replays only on this driver", launch.kernel));
  if (types.parameters.size() != launch.arguments.size() || !types.warning.empty()) {
    job.warnings.push_back(fmt::format("the types of {} are not known, so its buffers are bytes{}{}", launch.kernel,
                                       types.warning.empty() ? "" : ": ", types.warning));
  }
  job.has_atomics = mentions(*program, "atom");
  JsonValue members = program_to_run(*program, launch, then, job);
  const JsonValue captured = members["captured"];
  members.erase("captured");
  const LaunchKeys keys = store_launch(file, has_finished, types.parameters, store_);
  members.update(keys.members);
  if (job.has_atomics && !lists_.contains(launch.kernel_key))
    lists_[launch.kernel_key] = lists_filled_through_atomics(*program, job.kernel);
  std::ranges::copy_if(lists_[launch.kernel_key], std::back_inserter(job.lists),
                       [&](const std::string& name) { return keys.results.contains(name); });
  if (builds_slowly(*program, types)) members["timeout"] = seconds_for_slow_builds;

  if (keys.results.empty()) {
    job.state = has_finished ? CapturedJob::State::refused : CapturedJob::State::unfinished;
    job.reason = has_finished ? "it has no buffer to write, so there are no results to compare with"
                              : "it did not finish in the program, so there are no results to compare with";
  } else {
    members["reference"]["files"] = keys.results;
  }
  if (!keys.results.empty() && !keys.changes_any) {
    job.state = CapturedJob::State::idle;
    job.reason = "it changed no buffer in the program, so a kernel that did nothing would pass";
  }
  members["captured"] = captured;
  return members;
}

std::string JobWriter::name_for(const spool::Launch& launch, const JsonValue& members, CapturedJob::State state) {
  const std::string kernel = file_name_for(std::string(as_written(launch.kernel)));
  if (settings_.launches) return fmt::format("{:04}_{}.json", launch.number, kernel);
  if (state == CapturedJob::State::unfinished) return fmt::format("{}_unfinished_{}.json", kernel, launch.number);
  // Neither other launches nor an edit of the kernel change it.
  uint64_t digest = 0;
  for (const char* key : {"defines", "options", "buffers", "args", "global", "local", "offset"})
    digest = mix(digest, json_line(members.value(key, JsonValue())));
  const std::string stem = fmt::format("{}_{:06x}", kernel, digest & 0xFFFFFFU);
  std::string name = stem + ".json";
  // Some file systems ignore the case of letters.
  for (int number = 2; names_.contains(lowercase(name)); ++number) name = fmt::format("{}_{}.json", stem, number);
  return name;
}

CapturedJob JobWriter::write(const spool::LaunchFile& file) {
  const spool::Launch& launch = file.launch();
  CapturedJob job{"", std::string(as_written(launch.kernel)), launch.kernel_key, launch.device};
  const std::string program = name_of_file(settings_.command.at(0));
  JsonValue members{
      {"description", fmt::format("Captured from {}{}", program, launch.device.empty() ? "" : ", on " + launch.device)},
      {"extends", rules_name}};
  try {
    try {
      members.update(members_for(file, job));
    } catch (const Error& error) {
      if (error.status() != Status::invalid) throw;
      store_.roll_back();
      job.state = CapturedJob::State::refused;
      job.reason = fmt::format("it could not be captured: {}", error.what());
      members["captured"] = JsonValue::object();
    }
    if (!job.reason.empty()) members["incomplete"] = job.reason;
    job.name = name_for(launch, members, job.state);
    start_rules(store_.path_of(""));
    store_.add_job(job.name, job_text(members) + "\n");
  } catch (...) {
    store_.roll_back();
    throw;
  }
  names_.insert(lowercase(job.name));
  return job;
}

void JobWriter::remove(const CapturedJob& job) {
  store_.remove_job(job.name);
  names_.erase(lowercase(job.name));
}

}  // namespace clrun
