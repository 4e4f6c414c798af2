#include "worker/reference/references.hpp"

#include "core/base/files.hpp"
#include "job/cases.hpp"
#include "job/compiler_options.hpp"
#include "source/text/headers.hpp"
#include "worker/reference/c_function.hpp"
#include "worker/reference/kernel_reference.hpp"
#include "worker/reference/python_function.hpp"
#include "worker/reference/revision.hpp"
#include "worker/reference/stored_results.hpp"

namespace clrun {
namespace {

using Change = std::function<Job(Job job, const Overrides& overrides)>;

std::unique_ptr<ExternalReference> make_kernel_reference(std::string name, const Location& location,
                                                         const Context& context, Session& session, Request request,
                                                         const Job& written, const Change& change) {
  const auto case_with = [&](const Settings& settings) {
    const Overrides overrides = overrides_from(written, settings);
    const Case chosen = case_of(written, overrides);
    return JobCase{change(chosen.of(written), overrides), chosen.params};
  };
  Settings untuned = request.overrides;
  const bool is_tuned = std::erase_if(untuned, [&](const Setting& setting) {
                          return contains(request.settings.tuned, setting.name);
                        }) > 0;
  return std::make_unique<KernelReference>(std::move(name), location, context, session, std::move(request),
                                           case_with(context.request.overrides),
                                           is_tuned ? std::optional(case_with(untuned)) : std::nullopt);
}

std::unique_ptr<ExternalReference> with_options(const Context& context, const Job& written,
                                                const std::string& options) {
  const Strings added = compiler_words_in(options);
  JobInput input = written;
  append(input.compiler_words, added);
  // --no-fast-math takes out the job's own, and not these.
  Request request = context.request;
  const bool keeps_fast_math = std::exchange(request.settings.fast_math, true);
  const auto is_left_out = [&](const std::string& option) {
    return !keeps_fast_math && is_fast_math_option(option) && !contains(added, option);
  };
  return make_kernel_reference("options " + options, {context.job.file, 0}, context, context.session, request,
                               parse_job(input), [&](Job job, const Overrides& /*overrides*/) {
                                 for (step::Launch* launch : launches_among(job.steps))
                                   std::erase_if(launch->program.options, is_left_out);
                                 return job;
                               });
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

void References::start_case(const Job& job, uint64_t watch_round) {
  if (std::exchange(watch_round_, watch_round) != watch_round) compiler_ = {};
  if (const auto* python = job.reference ? std::get_if<reference::Python>(&job.reference->form) : nullptr)
    python_.start_for(
        fmt::format("{}\n{}\n{}", watch_round, path_from_root(python->file.path), python->working_folder()));
}

std::unique_ptr<CaseReference> References::reference_for(const Context& context, const Job& written) {
  if (context.job.requires_python && !python_.works(context.request.timeout))
    raise(Status::skipped, "there is no Python with NumPy; CLRUN_PYTHON names the interpreter");
  if (!context.job.reference) return nullptr;
  const auto& [location, form] = *context.job.reference;
  std::unique_ptr<ExternalReference> source;
  if (const auto* c = std::get_if<reference::C>(&form)) source = c_function(*c, location, compiler_);
  if (const auto* python = std::get_if<reference::Python>(&form)) source = python_function(*python, location, python_);
  if (const auto* files = std::get_if<reference::Files>(&form)) source = stored_results(*files, location);
  if (const auto* kernels = std::get_if<reference::Kernels>(&form)) {
    Request request = context.request;
    request.settings.local.clear();
    source = make_kernel_reference(name_of_kernels(*kernels), location, context, context.session, request, written,
                                   [](Job job, const Overrides& /*overrides*/) {
                                     std::swap(job.steps, std::get<reference::Kernels>(job.reference->form).steps);
                                     return job;
                                   });
  }
  return std::make_unique<CaseReference>(std::move(source), "the reference", of_reference_);
}

std::unique_ptr<CaseReference> References::against_for(const Context& context, const Job& written) {
  const Against& against = context.request.settings.against;
  revision_.reset();
  if (against.kind.empty() || context.job.steps.empty()) return nullptr;
  try {
    return std::make_unique<CaseReference>(make_other_side(context, written), "the job as the reference, with",
                                           of_against_);
  } catch (const std::exception&) {
    const Error error = as_error(std::current_exception());
    throw Error(error.status(), fmt::format("--against {}: {}", against.text(), error.what()), error.findings());
  }
}

std::unique_ptr<ExternalReference> References::make_other_side(const Context& context, const Job& written) {
  const Against& against = context.request.settings.against;
  const Location start{context.job.file, 0};
  if (against.kind == "device") {
    Session& session = other_session(context);
    return make_kernel_reference("device " + session.device.info().name, start, context, session, context.request,
                                 written, [](Job job, const Overrides& /*overrides*/) { return job; });
  }
  if (against.kind == "options") return with_options(context, written, against.value);
  revision_ = std::make_shared<Revision>(folder_of(context.job.file->path), against.value);
  // Only a run brings the copies of its headers up to date.
  if (context.request.settings.search_id == 0) of_against_.reset();
  return make_kernel_reference(fmt::format("revision {} ({:.10})", against.value, revision_->commit()), start, context,
                               context.session, context.request, written, [&](Job job, const Overrides& overrides) {
                                 return job_at(revision_, std::move(job), overrides);
                               });
}

Session& References::other_session(const Context& context) {
  const std::string& selector = context.request.settings.against.value;
  if (!other_ || other_->selector != selector) {
    const Timeline::Aside aside(context.timeline, "");
    context.timeline.begin(Work::device);
    if (lowercase(selector).starts_with("oclgrind")) offer_oclgrind();
    other_.emplace(selector);
  }
  other_->builds.start_case();
  for (const std::string& requirement : context.job.requirements) {
    if (!other_->device.info().has(requirement)) raise(Status::skipped, "the device lacks {}", requirement);
  }
  return *other_;
}

void References::describe_against(const Context& context, const Job& written, Result& result) const {
  if (context.against == nullptr) return;
  // Asking for the job file would count as a difference.
  const bool has_same_sources = revision_ && !revision_->differs();
  const bool has_same_device = context.request.settings.against.kind == "device" &&
                               other_->device.info().index == context.session.device.info().index;
  const OtherKeys other = revision_ ? other_keys_at(*revision_, written) : OtherKeys();
  if (other.params || other.launches) {
    result.warnings.emplace_back(
        "the job had other params, defines, options, sources or launches at that revision, and both sides have "
        "today's");
  }
  if (has_same_sources && other.launches && checks_of(context.job).empty() && !context.job.reference) {
    result.gaps.push_back(Error(Status::inconclusive, FilePlace{context.job.file->path},
                                "only the job has changed since that revision, so it is compared with itself\n    "
                                "compare builds with --against options:TEXT, or add a check")
                              .findings()[0]);
  }
  if (has_same_sources && !other.launches)
    result.notes.emplace_back(
        "the kernel is unchanged: no source or header differs from that revision, so the job is compared with itself");
  if (has_same_device) {
    result.warnings.emplace_back(
        "--against names the device that the job runs on, so the kernel is unchanged and is compared with itself; "
        "--device picks the other");
  }
  result.unchanged = (has_same_sources && !other.launches) || has_same_device;
}

}  // namespace clrun
