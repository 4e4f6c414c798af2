#include "worker/build/builder.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "expr/evaluate.hpp"
#include "job/cases.hpp"
#include "source/text/defines.hpp"
#include "source/text/spirv.hpp"
#include "worker/build/device_types.hpp"
#include "worker/build/mutant_switch.hpp"

namespace clrun {
namespace {

/// An empty name stands for whichever the program has. Those of a reference count too, so that both share one build.
Strings kernels_launched_by(const Job& job) {
  std::vector<const step::Launch*> launches = launches_among(job.steps);
  if (const auto* reference = job.reference ? std::get_if<reference::Kernels>(&job.reference->form) : nullptr)
    std::ranges::copy(launches_among(reference->steps), std::back_inserter(launches));
  Strings kernels;
  for (const step::Launch* launch : launches) {
    add_once(kernels, launch->kernel);
  }
  std::ranges::sort(kernels);
  return kernels.empty() ? Strings{""} : kernels;
}

/// A compiler's message names this, at the place where a program has a double.
constexpr std::string_view in_place_of_double = "double_which_the_limits_rule_out";

std::string preamble_without_doubles() {
  std::string lines = "#undef cl_khr_fp64\n#undef cl_amd_fp64\n#undef __opencl_c_fp64\n";
  const Strings names = words_of(
      "M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 HUGE_VAL "
      "DBL_MAX DBL_MIN DBL_EPSILON");
  // A program may test for these, and define them or `double` itself.
  lines += "#pragma clang diagnostic ignored \"-Wmacro-redefined\"\n";
  for (const std::string& name : names) lines += fmt::format("#undef {}\n", name);
  for (const char* start : {"double", "as_double", "convert_double"}) {
    for (const char* lanes : {"", "2", "3", "4", "8", "16"})
      lines += fmt::format("#undef {0}{1}\n#define {0}{1} {2}\n", start, lanes, in_place_of_double);
  }
  return lines;
}

}  // namespace

std::shared_ptr<UserProgram> Builder::build(const BuildSpec& spec, const Constants& constants) {
  std::string defines = define_lines(job_, spec, constants);
  for (const BuildSpec& unit : spec.linked) defines += define_lines(job_, unit, constants);
  const Scope scope = spec.is_spirv() ? scope_of(job_, constants) : Scope();
  const auto value_of = [&](const SpecConstant& constant) { return evaluate(constant.value, scope).text(); };
  std::shared_ptr<UserProgram>& program = built[{&spec, defines + join(spec.constants, " ", value_of)}];
  if (program) return program;
  timeline_.begin(Work::build, spec.sources.empty() ? "the code" : spec.sources.back().path);
  const Source source = spec.is_compiled() ? read_module(spec, scope) : assemble(spec, constants);
  append(files, source.file_names());
  return program =
             programs.emplace_back(builds_.build(source, settings_for(spec), expected_questions(source, job_.structs)));
}

std::shared_ptr<UserProgram> Builder::start(const BuildSpec& spec, const Constants& constants) {
  if (spec.is_compiled()) return nullptr;
  timeline_.begin(Work::build, spec.sources.empty() ? "the code" : spec.sources.back().path);
  const Source source = assemble(spec, constants);
  return builds_.start(source, settings_for(spec), expected_questions(source, job_.structs));
}

std::string Builder::options_for(const BuildSpec& spec) const {
  const Quirks& quirks = builds_.device().quirks();
  Strings options = spec.options;
  if (!options_.fast_math) std::erase_if(options, is_fast_math_option);
  if (!options_.doubles) add_once(options, "-cl-single-precision-constant");
  // A mutant may well get warnings, and a job may have made errors of those.
  if (!options_.mutant.edits.empty()) options.emplace_back("-w");
  // They only tune.
  if (!quirks.takes_nvidia_options)
    std::erase_if(options, [](const std::string& option) { return option.starts_with("-cl-nv-"); });
  if (quirks.is_simulator || (options_.mutant.has_small_cases && quirks.optimises_branches_slowly))
    options.emplace_back("-cl-opt-disable");
  return join(options, " ");
}

Source Builder::read_module(const BuildSpec& spec, const Scope& scope) const {
  Source source = read_compiled(spec, scope);
  const DeviceInfo& device = builds_.device().info();
  if (const std::string driver = driver_text(device.name, device.driver);
      !spec.built_for.empty() && spec.built_for != driver)
    raise(Status::skipped, "{} was built for {}, not for {}", spec.sources[0].path, spec.built_for, driver);
  const Strings& versions = device.spirv_versions;
  if (spec.is_spirv() && !contains(versions, source.compiled->spirv_version)) {
    raise(Status::skipped, "{} is SPIR-V {}, and the device takes {}", spec.sources[0].path,
          source.compiled->spirv_version, versions.empty() ? "no SPIR-V" : join(versions));
  }
  return source;
}

Source Builder::assemble(const BuildSpec& spec, const Constants& constants, bool is_linked) const {
  const Quirks& quirks = builds_.device().quirks();
  const MutantEdits& mutant = options_.mutant;
  const auto edits_for = [&](const std::string& text) {
    std::vector<TextEdit> edits;
    const uint64_t digest = mutant.edits.empty() ? 0 : digest_of(text);
    for (const SourceEdit& edit : mutant.edits) {
      if (edit.digest == digest) edits.push_back({edit.from, edit.to, edit.text});
    }
    return edits;
  };
  const std::string preamble =
      (options_.doubles ? "" : preamble_without_doubles()) + (mutant.is_switched ? mutant_switch_preamble() : "");
  Source source = assemble_source(spec, define_lines(job_, spec, constants),
                                  {.job = *job_.file,
                                   .kernels = kernels_launched_by(job_),
                                   .spells_out_opaque_types = quirks.reads_types_by_name,
                                   .empties_other_kernels = !quirks.compiles_at_launch && !quirks.is_simulator &&
                                                            !options_.is_verbose && !is_linked && spec.linked.empty(),
                                   .is_linked = is_linked,
                                   .preamble = preamble,
                                   .edits_for = edits_for});
  for (const BuildSpec& each : spec.linked) {
    Source& unit = source.linked.emplace_back(assemble(each, constants, true));
    unit.options_to_link = options_for(each);
    source.is_incomplete |= unit.is_incomplete;
    source.is_shadowed |= std::exchange(unit.is_shadowed, false);
  }
  return source;
}

BuildSettings Builder::settings_for(const BuildSpec& spec) const {
  return {.options = options_for(spec), .cache = options_.uses_cache, .is_verbose = options_.is_verbose};
}

}  // namespace clrun
