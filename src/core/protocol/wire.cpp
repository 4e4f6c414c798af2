#include "core/protocol/wire.hpp"

#include "core/base/subprocess.hpp"
#include "core/protocol/errands.hpp"
#include "core/protocol/request.hpp"
#include "core/protocol/variant.hpp"
#include "core/protocol/wire_format.hpp"
#include "core/protocol/worker_link.hpp"

namespace clrun {

CLRUN_MEMBERS(FilePlace, file, line, column)
CLRUN_MEMBERS(Finding, place, text)
CLRUN_MEMBERS(Provenance, offset, length, place)
CLRUN_MEMBERS(FileFacts, is_file, is_folder, size, changed, volume, number, is_in_memory)
CLRUN_MEMBERS(DiskCall, kind, path)
CLRUN_MEMBERS(DiskAnswer, error, facts, path)
CLRUN_MEMBERS(Setting, name, value)
CLRUN_MEMBERS(Mismatch, element, got, wanted, allowed, inputs)
CLRUN_MEMBERS(Picture, width, height, pixels, wrong)
CLRUN_MEMBERS(CheckResult, that, place, passed, compared, wrong, unwritten, undecided, rounded, largest_error,
              largest_tolerance, estimated, in_double, is_sharp, may_be_rounding, sees_change, when, mismatches,
              diagnosis, notes, warnings, map, picture, fingerprint, varies, checked_on, cure, subjects,
              reference_was_kept, weakness, may_be_weak, is_circular, outputs, inputs, idle_inputs, untaken)
CLRUN_MEMBERS(Timing, samples, median, lower_quartile, upper_quartile, minimum, noise, quantiles, some_samples)
CLRUN_MEMBERS(Resources, private_bytes, local_bytes, registers, spilled_bytes)
CLRUN_MEMBERS(LaunchResult, kernel, global, local, count, seconds, timing, resources)
CLRUN_MEMBERS(Ceiling, bytes_per_second, flops_per_second)
CLRUN_MEMBERS(Ratio, value, low, high, other_seconds, rounds, words)
CLRUN_MEMBERS(BenchResult, timing, bytes, flops, ceiling, build_seconds, transfer_seconds, comparison, against,
              slowdown)
CLRUN_MEMBERS(StageTime, name, seconds)
CLRUN_MEMBERS(ElementWriter, launch, kernel, item, place, value)
CLRUN_MEMBERS(PathLine, place, code, notes, is_marked)
CLRUN_MEMBERS(Explanation, subject, summary, writers, item, path, reference, contents)
CLRUN_MEMBERS(Traffic, requests, cost, least_cost)
CLRUN_MEMBERS(Counts, global_loads, global_stores, local_loads, local_stores, constant_loads, global_atomics,
              local_atomics, flops, integer_operations)
CLRUN_MEMBERS(ProfiledLine, place, text, is_code, runs, active, counts)
CLRUN_MEMBERS(Bottleneck, place, text, cure)
CLRUN_MEMBERS(KernelProfile, kernel, launches, seconds, counts, bytes, sample, has_run_all, shortfall, uses, occupancy,
              bottlenecks, lines)
CLRUN_MEMBERS(Profile, model, totals, kernels)
CLRUN_MEMBERS(CaseOutcome, device, host, status, message, findings, launches, checks, reference, against, warnings,
              notes, printed, dumped, output, accepted_findings, allowances, sanitized, lost_in, vacuous, unchanged,
              gaps, bench, first_wrong, explanations, profile, reached, unanswered, stages, peak_memory, files,
              surroundings)
CLRUN_MEMBERS(DeviceInfo, index, host, name, type, platform, platform_version, version, driver, address_bits,
              compute_units, clock_mhz, memory, largest_buffer, local_memory, constant_memory, cache, largest_group,
              largest_group_extents, images, svm, uneven_groups, embedded, rounds_to_zero, flushes_subnormals,
              extensions, features, spirv_versions)
CLRUN_MEMBERS(Parameter, name, type, space, read_only, number_type, size)
CLRUN_MEMBERS(Signature, name, parameters, required_group)
CLRUN_MEMBERS(Variant, params, status, reason, timing, build_seconds, resources, files, digest_of_files, point)
CLRUN_MEMBERS(Against, kind, value)
CLRUN_MEMBERS(CaseOptions, device, set, compiler_words, against, seed, timeout, local, limits, edges, validate,
              sanitize, guards, fast_math, check_on)
CLRUN_MEMBERS(BenchSettings, enabled, cold, seconds, hopeless_above)
CLRUN_MEMBERS(ViewSettings, buffer, frames, record, window, watch, verbose)
CLRUN_MEMBERS(SourceEdit, digest, from, to, text)
CLRUN_MEMBERS(MutantEdits, edits, is_switched, choice, has_small_cases)
CLRUN_MEMBERS(JobText, path, text, parts, bases, read_before_launch, read_from_reference)
CLRUN_MEMBERS(Wanted, details, pictures, print, explain, profile, reach, save, hands_back, dump, bench, view)
CLRUN_MEMBERS(CaseOrigin, is_in_series, search_id, tuned, is_first_look, round)
CLRUN_MEMBERS(Timeouts, step, launch, running)
CLRUN_MEMBERS(Request, task, job, options, seed, mutant, loss_of_copy, loss_in_double, loss_in_trace, wanted, origin,
              timeouts, uses_cache)
CLRUN_MEMBERS(Reply, outcome, devices, kernels, replace_worker, was_killed, was_cut_short, was_lost_between_launches,
              has_chores, link_trouble)
CLRUN_MEMBERS(Forewarning, message, findings, long_loop)
CLRUN_MEMBERS(LookUp, kind, path, facts, whole_path, digest, is_source, error)
CLRUN_MEMBERS(Parcel, look_ups, contents, starts_afresh)
CLRUN_MEMBERS(ErrandNote, errand, bytes, file_sizes, status, findings, error)
CLRUN_MEMBERS(Ending, kind, cause, is_success)
CLRUN_MEMBERS(Completed, ending, output, errors)

CLRUN_PACKS(LookUp)
CLRUN_PACKS(Parcel)
CLRUN_PACKS(ErrandNote)
CLRUN_PACKS(Completed)
CLRUN_PACKS(DeviceInfo)
CLRUN_PACKS(Request)
CLRUN_PACKS(Reply)
CLRUN_PACKS(Forewarning)
CLRUN_PACKS(DiskCall)
CLRUN_PACKS(DiskAnswer)
CLRUN_PACKS(Variant)
CLRUN_PACKS(std::vector<Signature>)

}  // namespace clrun
