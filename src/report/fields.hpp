#pragma once

#include "core/protocol/device_info.hpp"
#include "core/protocol/json_value.hpp"
#include "report/report.hpp"

// The name that each field has in JSON. `always` fields are always written; the others only if they are not as in a
// new value. Reports are stored by users, so these names must not change.
namespace clrun {

/// An object, with numbers where they are that.
JsonValue params_json(const Settings& params);

// clang-format off
void fields(auto& io, Mismatch& v) {
  io.always("element", v.element)("got", v.got)("wanted", v.wanted)("allowed", v.allowed)("inputs", v.inputs);
}
void fields(auto& io, Finding& v) { io("place", v.place).always("text", v.text); }

void fields(auto& io, CheckResult& v) {
  io.always("that", v.that).always("place", v.place).always("passed", v.passed).always("compared", v.compared)
    .always("wrong", v.wrong).always("largest_error", v.largest_error)
    .always("largest_allowance", v.largest_tolerance)("unwritten", v.unwritten)("undecided", v.undecided)
    ("rounded", v.rounded)("estimated", v.estimated)("in_double", v.in_double)("when", v.when)
    ("weakness", v.weakness)("may_be_weak", v.may_be_weak)("outputs", v.outputs)("inputs", v.inputs)("idle_inputs", v.idle_inputs)
    ("untaken", v.untaken)("mismatches", v.mismatches)("diagnosis", v.diagnosis)("notes", v.notes)("warnings", v.warnings)("map", v.map)
    ("checked_on", v.checked_on)("reference_was_kept", v.reference_was_kept);
}
void fields(auto& io, Timing& v) {
  io("samples", v.samples)("median", v.median)("lower_quartile", v.lower_quartile)("upper_quartile", v.upper_quartile)
    ("minimum", v.minimum)("noise", v.noise)("quantiles", v.quantiles);
}
void fields(auto& io, Resources& v) {
  io("private_bytes", v.private_bytes)("local_bytes", v.local_bytes)("registers", v.registers)("spilled_bytes", v.spilled_bytes);
}
void fields(auto& io, LaunchResult& v) {
  io.always("kernel", v.kernel).always("global", v.global)("local", v.local).always("count", v.count)
    .always("seconds", v.seconds)("timing", v.timing)("resources", v.resources);
}
void fields(auto& io, Ceiling& v) { io("bytes_per_second", v.bytes_per_second)("flops_per_second", v.flops_per_second); }
void fields(auto& io, Ratio& v) {
  io("value", v.value)("low", v.low)("high", v.high)("rival_seconds", v.other_seconds)("rounds", v.rounds)("words", v.words);
}
void fields(auto& io, BenchResult& v) {
  io("timing", v.timing)("bytes", v.bytes)("flops", v.flops)("ceiling", v.ceiling)("build_seconds", v.build_seconds)
    ("transfer_seconds", v.transfer_seconds)("comparison", v.comparison)("against", v.against);
}
void fields(auto& io, Mutant& v) {
  io.always("number", v.number).always("kind", v.kind).always("place", v.place).always("end", v.end)
    .always("replacement", v.replacement).always("before", v.before).always("after", v.after).always("outcome", v.outcome)
    ("caught_in", v.caught_in)("status", v.status)("needs_sanitizer", v.needs_sanitizer)("reason", v.reason)
    ("reached", v.reached)("hint", v.hint);
}
void fields(auto& io, MutatedFile& v) { io.always("name", v.name).always("text", v.text); }
void fields(auto& io, Mutation& v) {
  io("score", v.score)("least_score", v.least_score)("found", v.found)("batches", v.batches)("mutants", v.mutants)("files", v.files);
}
void fields(auto& io, StageTime& v) { io.always("name", v.name).always("seconds", v.seconds); }
void fields(auto& io, ElementWriter& v) {
  io.always("launch", v.launch).always("kernel", v.kernel).always("item", v.item).always("place", v.place)("value", v.value);
}
void fields(auto& io, PathLine& v) { io("place", v.place)("code", v.code).always("notes", v.notes)("marked", v.is_marked); }
void fields(auto& io, Explanation& v) {
  io.always("subject", v.subject).always("summary", v.summary)("writers", v.writers)("item", v.item)("path", v.path)
    ("reference", v.reference)("contents", v.contents);
}
void fields(auto& io, Counts& v) {
  io.always("global_load_requests", v.global_loads.requests).always("global_load_sectors", v.global_loads.cost)
    .always("global_store_requests", v.global_stores.requests).always("global_store_sectors", v.global_stores.cost)
    .always("local_load_wavefronts", v.local_loads.cost).always("local_store_wavefronts", v.local_stores.cost)
    ("global_load_fewest_sectors", v.global_loads.least_cost)("global_store_fewest_sectors", v.global_stores.least_cost)
    ("local_load_requests", v.local_loads.requests)("local_load_fewest_wavefronts", v.local_loads.least_cost)
    ("local_store_requests", v.local_stores.requests)("local_store_fewest_wavefronts", v.local_stores.least_cost)
    ("constant_load_requests", v.constant_loads.requests)("constant_load_turns", v.constant_loads.cost)
    ("global_atomic_requests", v.global_atomics.requests)("global_atomic_turns", v.global_atomics.cost)
    ("local_atomic_requests", v.local_atomics.requests)("local_atomic_turns", v.local_atomics.cost)
    ("flops", v.flops)("integer_operations", v.integer_operations);
}
void fields(auto& io, ProfiledLine& v) {
  io.always("place", v.place).always("text", v.text)("code", v.is_code)("runs", v.runs)("active", v.active)("counts", v.counts);
}
void fields(auto& io, Bottleneck& v) { io.always("place", v.place).always("text", v.text).always("cure", v.cure); }
void fields(auto& io, KernelProfile& v) {
  io.always("kernel", v.kernel).always("launches", v.launches)("seconds", v.seconds).always("totals", v.counts)
    .always("bytes", v.bytes)("sample", v.sample)("has_run_all", v.has_run_all)("shortfall", v.shortfall)("uses", v.uses)("occupancy", v.occupancy)
    .always("findings", v.bottlenecks).always("lines", v.lines);
}
void fields(auto& io, Profile& v) { io.always("model", v.model).always("totals", v.totals).always("kernels", v.kernels); }
void fields(auto& io, Result& v) {
  io.always("job", v.job).always("device", v.device)("host", v.host).always("params", v.params).always("status", v.status)
    ("message", v.message)("findings", v.findings).always("checks", v.checks)("launches", v.launches)("varied", v.varied).always("seed", v.seed)
    ("warnings", v.warnings)("notes", v.notes)("printed", v.printed)("dumped", v.dumped)("output", v.output)("vacuous", v.vacuous)("strict", v.strict)
    ("reference", v.reference)("against", v.against)("unchanged", v.unchanged)("command", v.command)("job_command", v.job_command)
    ("case_number", v.case_number)("case_count", v.case_count)("number", v.number)("column", v.column)
    ("first_wrong", v.first_wrong)("explanations", v.explanations)("profile", v.profile)
    ("bench", v.bench)("mutation", v.mutation).always("seconds", v.seconds)
    ("stages", v.stages)("peak_memory", v.peak_memory)("accepted_findings", v.accepted_findings)("sanitized", v.sanitized);
}
void fields(auto& io, Variant& v) {
  io.always("params", v.params).always("status", v.status)("reason", v.reason)("timing", v.timing)
    ("build_seconds", v.build_seconds)("resources", v.resources);
}
void fields(auto& io, Tuning& v) {
  io.always("job", v.job).always("device", v.device)("host", v.host).always("params", v.params)("seconds", v.seconds)
    ("own_seconds", v.own_seconds)("flops", v.flops)("bytes", v.bytes)("options", v.options)("ties", v.ties)("space", v.space)("resumed", v.resumed)
    ("size", v.size)("search_seconds", v.search_seconds)("variants", v.variants);
}
void fields(auto& io, Report& v) {
  io.always("version", v.version).always("results", v.results)("best", v.best)("shard", v.shard)("shards", v.shards)
    ("suite", v.suite)("interrupted", v.interrupted)("unfinished", v.unfinished);
}

void fields(auto& io, DeviceInfo& v) {
  io.always("index", v.index)("host", v.host).always("name", v.name).always("type", v.type).always("platform", v.platform)
    ("platform_version", v.platform_version)("version", v.version)("driver", v.driver)("compute_units", v.compute_units)
    ("clock_mhz", v.clock_mhz)("memory", v.memory)("largest_buffer", v.largest_buffer)("local_memory", v.local_memory)
    ("constant_memory", v.constant_memory)("cache", v.cache)("largest_group", v.largest_group)
    ("largest_group_extents", v.largest_group_extents).always("images", v.images).always("extensions", v.extensions)
    ("features", v.features)("svm", v.svm)("uneven_groups", v.uneven_groups)("spirv_versions", v.spirv_versions)
    ("embedded", v.embedded)("rounds_to_zero", v.rounds_to_zero)("flushes_subnormals", v.flushes_subnormals);
}

// clang-format on

}  // namespace clrun
