#include "cli/console.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "cli/listings.hpp"
#include "core/base/clock.hpp"
#include "core/protocol/printable.hpp"
#include "report/formats.hpp"
#include "report/mutants.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

constexpr size_t label_width = 9;

std::string device_text(const auto& work) {
  return work.host.empty() || work.device.empty() ? work.device : fmt::format("{} at {}", work.device, work.host);
}

}  // namespace

std::string Console::status_word(Status status) const {
  std::string word(name_of(status));
  std::ranges::replace(word, '_', ' ');
  if (status == Status::passed) return terminal_.paint(Style::good, word);
  return terminal_.paint(!is_failure(status) ? Style::warning : Style::bad, word);
}

void Console::field(std::string_view label, std::string_view text) {
  if (text.empty()) return;
  for (const std::string_view line : split(text, '\n'))
    terminal_.line(fmt::format(
        "  {}{}", terminal_.paint(Style::dim, fmt::format("{:{}}", std::exchange(label, ""), label_width)), line));
}

void Console::on_progress(const Progress& progress) {
  terminal_.progress(fmt::format("{}: {}",
                                 progress.total > 1 ? progress_bar(progress.done, progress.total, progress.seconds_left)
                                                    : fmt::format("{:.0f} s", progress.seconds),
                                 progress.doing));
}

void Console::on_warning(const std::string& warning) { terminal_.warn(warning); }

void Console::on_build(const std::string& activity, double seconds) {
  constexpr double seconds_between_lines = 10;
  terminal_.progress(fmt::format("{:.0f} s: {}", seconds, activity));
  if (terminal_.shows_progress() || command_.json || seconds < seconds_between_lines || now() < next_build_line_)
    return;
  next_build_line_ = now() + seconds_between_lines;
  on_warning(fmt::format("still {} after {:.0f} s", activity, seconds));
}

void Console::on_result(const Result& result, bool among_others) {
  show(result, among_others);
  for (const std::string& annotation : under_github_actions() ? github_annotations(result) : Strings())
    write_to(command_.json ? Stream::errors : Stream::output, annotation + "\n");
}

void Console::show(const Result& result, bool among_others) {
  if (command_.mode == Mode::dry_run && result.is_good()) return terminal_.line(case_name(result));
  const bool has_more = !result.output.empty() || !result.printed.empty() || !result.explanations.empty() ||
                        command_.shows_profile || std::ranges::any_of(result.mutation.mutants, &Mutant::lives);
  // What is so in every case of a job is said in full once.
  if (std::exchange(job_, result.job) != result.job) said_.clear();
  const bool is_news =
      !result.is_good() && (result.status != Status::inconclusive || said_.insert(result.message).second);
  if (!among_others || command_.verbose || has_more || is_news) {
    show_in_full(result);
    if (among_others) terminal_.line("");
    return;
  }
  if (device_text(result) != device_) say(Style::dim, "on " + (device_ = device_text(result)));
  terminal_.line(fmt::format("{}  {}: {}", status_word(result.status), case_name(result), headline(result)));
  show_remarks(warnings_of(result), result.notes, true);
}

void Console::show_remarks(Strings warnings, Strings notes, bool only_new) {
  for (Strings* remarks : {&warnings, &notes})
    std::erase_if(*remarks, [&](const std::string& remark) { return !said_.insert(remark).second && only_new; });
  field("warning", join(warnings, "\n"));
  field("note", join(notes, "\n"));
}

void Console::show_in_full(const Result& result) {
  say(Style::bold, case_name(result));
  field("device", device_text(result));
  field("against", result.against);
  field("against", result.reference.empty() ? "" : "the reference " + result.reference);
  if (command_.verbose) field("params", settings_text(result.params));
  for (const LaunchResult& launch : result.launches) field("launch", launch_summary(launch));
  if (!result.output.empty())
    field("printf", join(split(printable(trim(result.output)), '\n'), "\n",
                         [](std::string_view line) { return fmt::format("| {}", line); }));
  for (const CheckResult& check : result.checks) {
    field("check", check.that);
    field("", terminal_.paint(check.passed ? Style::good : Style::bad, check_summary(check)));
    if (command_.verbose && !check.checked_on.empty())
      field("", fmt::format("reference computed on the {}{}", check.checked_on,
                            check.reference_was_kept ? ", in an earlier case" : ""));
    field("", join(check_details(check), "\n"));
    field("warning", join(check.warnings, "\n"));
  }
  if (has_succeeded(result.status) && result.checks.empty() && result.message.empty())
    field("check", result.launches.empty() ? "none: the program builds" : "none");
  if (has_succeeded(result.status)) field("sanitize", result.sanitized);
  show_remarks(result.warnings, result.notes, false);
  show_bench(result);
  field("dumped", join(result.dumped, "\n"));
  if (command_.verbose && !result.stages.empty()) {
    field("time", join(result.stages, ", ",
                       [](const StageTime& stage) { return stage.name + " " + seconds_text(stage.seconds); }));
    field("memory", bytes_text(result.peak_memory) + " at most in the worker");
  }
  for (const std::string& buffer : result.printed) terminal_.line(buffer);
  // A message starts with its place, which editors find only at the start of a line.
  if (const std::string mutants = mutants_text(result.mutation, command_.verbose || command_.mutant != 0);
      !mutants.empty())
    terminal_.line(mutants);
  if (!result.message.empty()) terminal_.line(result.message);
  for (const Explanation& explanation : result.explanations)
    terminal_.line("\n" + explanation_text(explanation, terminal_) + "\n");
  if (command_.shows_profile && !result.profile.kernels.empty())
    terminal_.line("\n" + profile_text(result, terminal_) + "\n");
  terminal_.line(status_word(result.status) + (result.command.empty() ? "" : "; to repeat: " + repeat_command(result)));
}

void Console::show_bench(const Result& result) {
  const BenchResult& bench = result.bench;
  if (bench.timing.samples == 0) return;
  field("bench", timing_summary(bench.timing));
  for (const LaunchResult& launch : result.launches) {
    if (result.launches.size() > 1) field("", launch.kernel + ": " + timing_summary(launch.timing));
  }
  Strings needs;
  for (const LaunchResult& launch : result.launches) {
    const std::string text = resources_text(launch.resources);
    if (!text.empty()) needs.push_back(result.launches.size() > 1 ? launch.kernel + ": " + text : text);
  }
  // A profile has it for each kernel.
  if (result.profile.kernels.empty()) field("uses", join(needs, "\n"));
  Strings rates{rate_text(bench.bytes, bench.timing.median, bench.ceiling.bytes_per_second, "GB/s"),
                rate_text(bench.flops, bench.timing.median, bench.ceiling.flops_per_second, "GFLOP/s")};
  std::erase(rates, "");
  field("rate", join(rates));
  field("apart", fmt::format("build {}, making and transferring data {}", seconds_text(bench.build_seconds),
                             seconds_text(bench.transfer_seconds)));
  field("baseline", bench.comparison);
  field("in turns", bench.against.words);
}

void Console::on_end(const std::vector<Result>& results) {
  if (command_.mode == Mode::dry_run) {
    return terminal_.line(fmt::format("{}, {} invalid; none was run", counted(results.size(), "case"),
                                      std::ranges::count(results, false, &Result::is_good)));
  }
  terminal_.line("");
  show_bench_table(results);
  show_devices_side_by_side(results);
  terminal_.line(tally_text(results));
  for (const Result& result : results) {
    if (!result.is_good())
      terminal_.line(fmt::format("{}  {}: {}", status_word(result.status), case_name(result), headline(result)));
  }
  const auto differs = [](const Result& result) { return result.status == Status::failed && !result.against.empty(); };
  if (std::ranges::count_if(results, differs) > 1)
    terminal_.line("the first to fail is " + case_name(*std::ranges::find_if(results, differs)));
}

void Console::show_bench_table(const std::vector<Result>& results) {
  std::vector<Strings> rows{{"case", "median", "quartiles", "minimum", "samples", "noise", "", "", "", ""}};
  for (const Result& result : results) {
    const BenchResult& bench = result.bench;
    const Timing& timing = bench.timing;
    if (timing.samples == 0) continue;
    rows.push_back({case_name(result), seconds_text(timing.median),
                    seconds_text(timing.lower_quartile) + " to " + seconds_text(timing.upper_quartile),
                    seconds_text(timing.minimum), std::to_string(timing.samples),
                    fmt::format("{:.1f}%", 100 * timing.noise),
                    rate_text(bench.bytes, timing.median, bench.ceiling.bytes_per_second, "GB/s"),
                    rate_text(bench.flops, timing.median, bench.ceiling.flops_per_second, "GFLOP/s"), bench.comparison,
                    bench.against.words});
  }
  if (rows.size() > 1) terminal_.line(table_text(rows) + "\n");
}

void Console::show_devices_side_by_side(const std::vector<Result>& results) {
  std::vector<Strings> rows{{"case"}};
  for (const Result& result : results) {
    if (result.column == 0) continue;
    const std::string name = case_name(result);
    auto row = std::find_if(rows.begin() + 1, rows.end(), [&](const Strings& cells) { return cells[0] == name; });
    if (row == rows.end()) row = rows.insert(row, {name});
    for (Strings* cells : {rows.data(), &*row}) cells->resize(std::max(cells->size(), result.column + 1));
    if (!result.device.empty()) rows[0][result.column] = fmt::format("{}: {}", result.column - 1, result.device);
    (*row)[result.column] = status_word(result.status);
  }
  if (rows[0].size() > 2) terminal_.line(table_text(rows) + "\n");
}

void Console::on_tuning(const Tuning& tuning) {
  say(Style::bold, title_of(tuning));
  field("device", device_text(tuning));
  field("search", fmt::format("{} of {} in {}", tuning.variants.size(), counted(tuning.space, "variant"),
                              seconds_text(tuning.search_seconds)));
  if (tuning.resumed > 0)
    field("", fmt::format("{} resumed from an earlier run; --no-cache starts afresh", tuning.resumed));
  for (const Status status : {Status::inconclusive, Status::failed, Status::invalid, Status::build_error,
                              Status::crashed, Status::timeout, Status::error}) {
    const auto first = std::ranges::find(tuning.variants, status, &Variant::status);
    if (first == tuning.variants.end()) continue;
    field("dropped", fmt::format("{} {}, such as {}: {}", std::ranges::count(tuning.variants, status, &Variant::status),
                                 status_word(status), settings_text(first->params, " "), first->reason));
  }
  for (const Variant& variant : command_.verbose ? tuning.variants : std::vector<Variant>()) {
    field("variant", fmt::format("{}: {}", settings_text(variant.params, " "), variant_summary(variant)));
  }
  if (tuning.seconds == 0) return say(Style::bad, "no variant passed");

  Strings best{seconds_text(tuning.seconds), rate_text(tuning.bytes, tuning.seconds, 0, "GB/s"),
               rate_text(tuning.flops, tuning.seconds, 0, "GFLOP/s")};
  std::erase(best, "");
  field("best", join(best));
  const auto winner = std::ranges::find(tuning.variants, tuning.params, &Variant::params);
  if (winner != tuning.variants.end()) field("uses", resources_text(winner->resources));
  for (const Variant& tie : tuning.ties)
    field("tie with", fmt::format("{}: {}", settings_text(tie.params, " "), seconds_text(tie.timing.median)));
  field("gain", gain_text(tuning));
  say(Style::good, tuning.options.empty() ? "the job is best as it is" : tuning.options);
}

void Console::show(const std::vector<DeviceInfo>& devices) {
  std::vector<Strings> rows{{"index", "type", "name", "platform", "units", "memory"}};
  for (const DeviceInfo& device : devices) {
    rows.push_back({std::to_string(device.index), device.type, device.name, device.platform,
                    std::to_string(device.compute_units), bytes_text(device.memory)});
    if (!device.host.empty()) rows.back().insert(rows.back().begin(), device.host);
  }
  if (!command_.hosts.empty()) rows[0].insert(rows[0].begin(), "host");
  terminal_.line(table_text(rows));
  for (const DeviceInfo& device : devices) {
    if (!command_.verbose) break;
    terminal_.line("\n" + terminal_.paint(Style::bold, fmt::format("{}: {}", device.index, device.name)));
    terminal_.line(
        table_text({{"  version", device.version},
                    {"  driver", device.driver},
                    {"  clock", fmt::format("{} MHz", device.clock_mhz)},
                    {"  largest buffer", bytes_text(device.largest_buffer)},
                    {"  local memory", bytes_text(device.local_memory)},
                    {"  constant memory", bytes_text(device.constant_memory)},
                    {"  largest work-group",
                     fmt::format("{} ({})", device.largest_group, extents_text(device.largest_group_extents))},
                    {"  as --limits",
                     fmt::format("largest_group={},local_memory={},constant_memory={},largest_buffer={},doubles={}",
                                 device.largest_group, device.local_memory, device.constant_memory,
                                 device.largest_buffer, device.has("cl_khr_fp64"))},
                    {"  images", device.images ? "yes" : "no"},
                    {"  shared virtual memory", device.svm ? "yes" : "no"},
                    {"  uneven work-groups", device.uneven_groups ? "yes" : "no"},
                    {"  SPIR-V", device.spirv_versions.empty() ? "no" : join(device.spirv_versions, " ")},
                    {"  features", join(device.features, " ")},
                    {"  extensions", join(device.extensions, " ")}}));
  }
}

}  // namespace clrun
