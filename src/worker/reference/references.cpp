#include "worker/reference/references.hpp"

#include "core/base/files.hpp"
#include "job/cases.hpp"
#include "job/compiler_options.hpp"
#include "source/text/code_digest.hpp"
#include "worker/reference/c_function.hpp"
#include "worker/reference/kernel_reference.hpp"
#include "worker/reference/python_function.hpp"
#include "worker/reference/revision.hpp"
#include "worker/reference/stored_results.hpp"

namespace clrun {
namespace {

using Change = std::function<Job(Job job, const Overrides& overrides)>;

/// The case of a request, with `change` made to its job.
OtherSide other_side(const Request& request, Session& session, const Job& written, const Change& change) {
  const auto case_with = [&](const Settings& settings) {
    const Overrides overrides = overrides_from(written, settings);
    const Case chosen = case_of(written, overrides);
    return JobCase{change(chosen.of(written), overrides), chosen.params};
  };
  const Settings untuned = untuned_settings(request);
  const bool is_tuned = untuned.size() < request.options.set.size();
  OtherSide other{session, request.options, case_with(request.options.set),
                  is_tuned ? std::optional(case_with(untuned)) : std::nullopt};
  if (request.origin.search_id != 0) other.options.local.clear();
  return other;
}

OtherSide with_options(const Request& request, Session& session, const Job& written) {
  const Strings added = compiler_words_in(request.options.against.value);
  JobInput input = written;
  append(input.compiler_words, added);
  // --no-fast-math takes out the job's own, and not these.
  const auto is_left_out = [&](const std::string& option) {
    return !request.options.fast_math && is_fast_math_option(option) && !contains(added, option);
  };
  OtherSide other = other_side(request, session, parse_job(input), [&](Job job, const Overrides& /*overrides*/) {
    for (step::Launch* launch : launches_among(job.steps)) std::erase_if(launch->program.options, is_left_out);
    return job;
  });
  other.options.fast_math = true;
  return other;
}

ReferenceOptions reference_options(const Request& request) {
  return {request.timeouts.step, request.job.read_from_reference, request.origin, request.uses_cache};
}

std::string name_of_kernels(const reference::Kernels& kernels) {
  Strings names;
  for (const step::Launch* launch : launches_among(kernels.steps)) {
    const std::vector<Path>& sources = launch->program.sources;
    const std::string name = !launch->kernel.empty() ? launch->kernel
                             : sources.empty()       ? "its code"
                                                     : sources.back().path;
    add_once(names, name);
  }
  return join(names);
}

}  // namespace

std::unique_ptr<CaseReference> References::reference_for(const Request& request, const Setup& setup,
                                                         const Job& written) {
  const ReferenceOptions options = reference_options(request);
  if (setup.job.requires_python && !tools_.has_python(options.timeout))
    raise(Status::skipped, "there is no Python with NumPy; CLRUN_PYTHON names the interpreter");
  if (!setup.job.reference) return nullptr;
  const auto& [location, form] = *setup.job.reference;
  std::unique_ptr<ExternalReference> source;
  if (const auto* c = std::get_if<reference::C>(&form)) source = c_function(*c, location, tools_.compiler(), options);
  if (const auto* python = std::get_if<reference::Python>(&form))
    source = python_function(*python, location, tools_.python_for(*python), options);
  if (const auto* files = std::get_if<reference::Files>(&form)) source = stored_results(*files, location);
  if (const auto* kernels = std::get_if<reference::Kernels>(&form)) {
    OtherSide other = other_side(request, setup.session, written, [](Job job, const Overrides& /*overrides*/) {
      std::swap(job.steps, std::get<reference::Kernels>(job.reference->form).steps);
      return job;
    });
    other.options.local.clear();
    other.shares_limits = false;
    source = std::make_unique<KernelReference>(name_of_kernels(*kernels), location, setup, std::move(other));
  }
  return std::make_unique<CaseReference>(std::move(source), CaseReference::Role::reference, options, of_reference_);
}

std::unique_ptr<CaseReference> References::against_for(const Request& request, const Setup& setup, const Job& written) {
  const Against& against = request.options.against;
  revision_.reset();
  if (against.kind.empty() || setup.job.steps.empty()) return nullptr;
  try {
    return std::make_unique<CaseReference>(make_other_side(request, setup, written), CaseReference::Role::against,
                                           reference_options(request), of_against_);
  } catch (const std::exception&) {
    const Error error = as_error(std::current_exception());
    throw Error(error.status(), fmt::format("--against {}: {}", against.text(), error.what()), error.findings());
  }
}

std::unique_ptr<CaseReference> References::captured_for(const Request& request, const Setup& setup,
                                                        const Job& written) {
  const Job& job = setup.job;
  if (!job.captured || job.captured->program.is_empty() || stored_results_of(job) == nullptr ||
      (request.mutant.edits.empty() && is_as_captured(job)))
    return nullptr;
  OtherSide other = other_side(request, setup.session, written, [](Job then, const Overrides& /*overrides*/) {
    for (step::Launch* launch : launches_among(then.steps)) {
      launch->program = then.captured->program;
      launch->arguments = then.captured->arguments.value_or(launch->arguments);
      launch->keeps_order = false;
      // The kernel may have got more parameters since.
      for (Argument& argument : launch->arguments) argument.is_inherited = true;
    }
    return then;
  });
  return std::make_unique<CaseReference>(
      std::make_unique<KernelReference>("the captured kernel", job.reference->location, setup, std::move(other)),
      CaseReference::Role::against, reference_options(request), of_captured_);
}

std::unique_ptr<ExternalReference> References::make_other_side(const Request& request, const Setup& setup,
                                                               const Job& written) {
  const Against& against = request.options.against;
  const auto named = [&](const std::string& name, OtherSide other) {
    return std::make_unique<KernelReference>(name, Location{setup.job.file, 0}, setup, std::move(other));
  };
  const auto as_it_is = [](Job job, const Overrides& /*overrides*/) { return job; };
  if (against.kind == "host") return on_host_(request, setup, other_side(request, setup.session, written, as_it_is));
  if (against.kind == "device") {
    Session& session = other_session(against.value, setup);
    return named("device " + session.device.info().name, other_side(request, session, written, as_it_is));
  }
  if (against.kind == "options")
    return named("options " + against.value, with_options(request, setup.session, written));
  revision_ = std::make_shared<Revision>(folder_of(written.file->path), against.value, written.file->disk);
  // Only a run brings the copies of its headers up to date.
  if (request.origin.search_id == 0) of_against_.reset();
  OtherSide other = other_side(request, setup.session, written, [&](Job job, const Overrides& overrides) {
    return job_at(revision_, std::move(job), overrides);
  });
  other.revision = revision_;
  return named(fmt::format("revision {} ({:.10})", against.value, revision_->commit()), std::move(other));
}

Session& References::other_session(const std::string& selector, const Setup& setup) {
  if (!other_ || other_->selector != selector) {
    const Timeline::Aside aside(setup.timeline, "");
    setup.timeline.begin(Work::device);
    other_.emplace(selector);
  }
  other_->builds.start_case();
  other_->uses_cache = setup.session.uses_cache;
  for (const std::string& requirement : setup.job.requirements) {
    if (!other_->device.info().has(requirement)) raise(Status::skipped, "the device lacks {}", requirement);
  }
  return *other_;
}

void References::describe_against(const Against& against, const Setup& setup, const Job& written,
                                  CaseOutcome& outcome) const {
  const bool has_same_sources = revision_ && !revision_->differs();
  const bool has_same_device =
      against.kind == "device" && other_->device.info().index == setup.session.device.info().index;
  const OtherKeys other = revision_ ? other_keys_at(*revision_, written) : OtherKeys();
  if (other.params || other.launches) {
    outcome.warnings.emplace_back(
        "the job had other params, defines, options, sources or launches at that revision, and both sides have "
        "today's");
  }
  if (has_same_sources && other.launches && checks_of(setup.job).empty() && !setup.job.reference) {
    // That is also why no buffer is checked.
    outcome.gaps = Error(Status::inconclusive, setup.job.file->place_at(0),
                         "only the job has changed since that revision, so it is compared with itself\n    "
                         "compare builds with --against options:TEXT, or add a check")
                       .findings();
  }
  if (has_same_sources && !other.launches)
    outcome.notes.emplace_back(
        "the kernel is unchanged: no source or header differs from that revision, so the job is compared with itself");
  if (has_same_device) {
    outcome.warnings.emplace_back(
        "--against names the device that the job runs on, so the kernel is unchanged and is compared with itself; "
        "--device picks the other");
  }
  outcome.unchanged = (has_same_sources && !other.launches) || has_same_device;
}

}  // namespace clrun
