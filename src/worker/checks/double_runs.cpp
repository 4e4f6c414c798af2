#include "worker/checks/double_runs.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "core/data/blocks.hpp"
#include "core/platform/streams.hpp"
#include "worker/reference/kernel_reference.hpp"

namespace clrun {
namespace {

bool has_doubles(const DeviceInfo& device) { return device.has("cl_khr_fp64") && !device.is_oclgrind(); }

bool loops_on_results(const Job& job) {
  bool loops = false;
  for_each_step(job.steps, [&](const Step& step) { loops |= std::holds_alternative<step::While>(step.action); });
  return loops;
}

/// What a variation does to the inputs of both sides, if anything.
std::optional<Perturbation> change_of_data(const Variation& variation, Buffers& buffers) {
  const auto holds_halves = [](const Buffer& buffer) {
    return buffer.first_put && std::ranges::count(buffer.stated_type.leaves(), Scalar::f16, &Leaf::scalar) > 0;
  };
  const uint64_t salt = mix(0, static_cast<uint64_t>(variation.salt));
  switch (variation.kind) {
    case Variation::Kind::moved_data:
      // Far enough to change how every float rounds, or where there are halves every half.
      return {{Perturbation::Kind::probe, std::ranges::any_of(buffers.all(), holds_halves) ? 0x1p-9 : 0x1p-12, salt,
               false}};
    case Variation::Kind::scaled_data: return {{Perturbation::Kind::scale, -0.01, salt, false}};
    case Variation::Kind::level_data: return {{Perturbation::Kind::level, 0, salt, false}};
    case Variation::Kind::tiled_data: return {{Perturbation::Kind::tile, 0, salt, false}};
    default: return std::nullopt;
  }
}

}  // namespace

struct DoubleRuns::Run : StepHooks {
  Run(DoubleRuns& runs, const Variation& variation)
      : widening{runs.kernels_, variation},
        moving(change_of_data(variation, runs.leader_.buffers)),
        setup(setup_from(runs)),
        execution(setup),
        remembered(runs.plan_.read_before_launch) {}

  Setup setup_from(DoubleRuns& runs) const {
    Setup wide = runs.setup_.in_double(widening, *runs.session_);
    // A loop that ends when floats stop changing may all but never end in double.
    constexpr double least_seconds = 5, slowdown = 500;
    wide.launch.running_timeout = least_seconds;
    for (const LaunchResult& launch : runs.leader_.launcher.launches)
      wide.launch.running_timeout += slowdown * launch.seconds;
    wide.launch.running_timeout =
        std::min(wide.launch.running_timeout, std::max(runs.setup_.timeline.timeouts().launch, Timeouts().launch));
    if (moving) wide.fill.perturbation = &*moving;
    return wide;
  }

  void before_launch(const step::Launch& /*launch*/) override { execution.buffers.remember(remembered); }

  struct Answers {
    std::optional<ReferenceOutputs> outputs;  ///< Without them, the case's own stand in.
    bool are_wide = false;
  };

  Widening widening;
  std::optional<Perturbation> moving;
  Setup setup;
  Execution execution;
  const Strings& remembered;
  std::map<const CaseReference*, Answers> answers;
};

class DoubleRuns::Copy : public CopyInDouble {
 public:
  Copy(DoubleRuns& runs, const Scope& scope, ContentsPtr Buffer::*before, CaseReference* reference, Lens& lens)
      : runs_(runs), scope_(scope), before_(before), reference_(reference), lens_(lens) {}

  CopyTraits traits() override {
    CopyTraits traits;
    const Launcher& launcher = runs_.leader_.launcher;
    traits.has_fractions = is_given_floats();
    for (const auto& [program, name] : launcher.launched) {
      const widened::Survey& survey = runs_.kernels_.of(program, name).survey;
      traits.narrowest = std::min(traits.narrowest, survey.narrowest);
      traits.long_constants += survey.long_constants;
      traits.calls_functions |= survey.calls_functions;
      traits.has_rough_functions |=
          survey.calls_rough_ones || (survey.calls_functions && relaxes_math(words_of(program->options())));
      traits.has_jumps |= survey.has_jumps;
      traits.has_fractions |= survey.has_fractions;
      traits.compares_reals |= survey.compares_reals;
      if (!survey.roughness.empty()) traits.roughness = survey.roughness;
    }
    if (loops_on_results(runs_.setup_.job)) traits.roughness = "a loop of the job ends on its results";
    // The host may decide on results too.
    for_each_step(runs_.setup_.job.steps, [&](const Step& step) {
      traits.has_jumps |= step.condition || std::holds_alternative<step::Set>(step.action) ||
                          std::holds_alternative<step::While>(step.action);
    });
    for (const LaunchResult& launch : launcher.launches) traits.launches += launch.count;
    if (reference_ != nullptr) describe_reference(traits);
    return traits;
  }

  Scope scope(const Variation& asked) override {
    Variation variation = asked;
    for (const Buffer& buffer : runs_.leader_.buffers.all()) {
      if (variation.kind == Variation::Kind::moved_constants && reference_ != nullptr &&
          reference_->source().reads(buffer.name))
        add_once(variation.exact_inputs, buffer.name);
    }
    Run& run = runs_.run_of(variation);
    Scope scope = scope_;
    scope.contents = [this, &run](const std::string& name, Moment moment) {
      Buffers& buffers = run.execution.buffers;
      if (moment == Moment::reference) return wanted(run, name);
      return moment == Moment::before ? buffers[name].*before_ : buffers.current(buffers[name]);
    };
    return lens_.around(scope, true);
  }

  int sites() override {
    size_t sites = 0;
    for (const auto& [program, name] : runs_.leader_.launcher.launched) {
      WidenedKernel& kernel = runs_.kernels_.of(program, name);
      sites = std::max(sites, runs_.kernels_.first_site_of(kernel) + kernel.sites());
    }
    return static_cast<int>(sites);
  }

  std::string site(int number) override {
    auto left = static_cast<size_t>(number);
    auto kernel = runs_.kernels_.all.begin();
    for (; left >= kernel->sites(); ++kernel) left -= kernel->sites();
    return kernel->site(left);
  }

 private:
  [[nodiscard]] bool is_given_floats() const {
    const auto holds_floats = [](const Buffer& buffer) { return has_floats(buffer.stated_type); };
    const auto is_real = [](const Constant& param) { return is_float(param.value.type); };
    return std::ranges::any_of(runs_.leader_.buffers.all(), holds_floats) ||
           std::ranges::any_of(runs_.setup_.params, is_real);
  }

  [[nodiscard]] bool has_kernels_for_reference() const { return reference_->kernels() != nullptr; }

  void describe_reference(CopyTraits& traits) const {
    const ExternalReference& source = reference_->source();
    const auto plain = runs_.runs_.find({});
    const bool has_answered = plain != runs_.runs_.end() && plain->second->answers.contains(reference_);
    const bool is_wide = has_answered ? plain->second->answers.at(reference_).are_wide : source.takes_doubles();
    const bool reads_floats = std::ranges::any_of(runs_.leader_.buffers.all(), [&](const Buffer& buffer) {
      return buffer.first_put && has_floats(buffer.stated_type) && source.reads(buffer.name);
    });
    using Reference = CopyTraits::Reference;
    const bool is_exact = is_wide && has_kernels_for_reference();
    traits.reference = is_exact                            ? Reference::exact
                       : source.computes() && reads_floats ? Reference::testable
                                                           : Reference::rounded;
    traits.reference_has_doubles = is_exact || (is_wide && reads_floats);
    traits.reference_may_round = !is_exact && (!is_wide || source.names_floats());
    if (!is_exact) return;
    for (const WidenedKernel& kernel : runs_.kernels_.all) {
      traits.reference_has_jumps |= kernel.survey.has_jumps;
      if (!kernel.survey.roughness.empty()) traits.roughness = kernel.survey.roughness;
    }
  }

  /// Whether the reference gives anything else in a run than in the plain one.
  [[nodiscard]] bool follows(const Run& run) const {
    using Kind = Variation::Kind;
    const Kind kind = run.widening.variation.kind;
    return !run.widening.probes() ||
           (has_kernels_for_reference() && kind != Kind::float_noise && kind != Kind::rounded_sites);
  }

  Run::Answers ask_reference(Run& run) {
    const Timeline::Aside aside(run.setup.timeline, reference_->source().name, Work::widen);
    const Launcher& launcher = runs_.leader_.launcher;
    if (reference_->source().takes_doubles()) {
      if (auto outputs = reference_->try_on({run.setup, run.execution.buffers, launcher}))
        return {std::move(outputs), true};
    }
    if (!run.moving) return {};
    auto outputs = reference_->try_on({runs_.setup_, runs_.leader_.buffers, launcher, Marker::first, &*run.moving});
    if (!outputs) refuse("the reference fails on other data");
    return {std::move(outputs), false};
  }

  ContentsPtr wanted(Run& asking, const std::string& name) {
    Run& run = follows(asking) ? asking : runs_.run_of({});
    if (!run.answers.contains(reference_)) run.answers[reference_] = ask_reference(run);
    const auto& [outputs, are_wide] = run.answers[reference_];
    const Buffer& narrow = runs_.leader_.buffers[name];
    if (!outputs) return reference_->contents_of(narrow);
    const Buffer& wide = run.execution.buffers[name];
    if (const ReferenceOutput* output = find_named(*outputs, name))
      return ReferenceBuffer((are_wide ? wide : narrow).start(), {name, output->data, std::nullopt}, nullptr).contents;
    if (!start_of(wide)) refuse("the reference gives nothing for {}", name);
    return ReferenceBuffer(wide.start(), {name, copy_of(*start_of(wide)), std::nullopt}, nullptr).contents;
  }

  DoubleRuns& runs_;
  const Scope& scope_;
  ContentsPtr Buffer::*before_;
  CaseReference* reference_;
  Lens& lens_;
};

DoubleRuns::DoubleRuns(const Setup& setup, const CheckPlan& plan, Execution& leader)
    : setup_(setup), plan_(plan), leader_(leader), kernels_(setup.session.uses_cache), session_(&setup.session) {
  if (!plan.loss_in_double.empty()) refusal_ = Error(Status::invalid, plan.loss_in_double);
}

DoubleRuns::~DoubleRuns() = default;

void DoubleRuns::end() { runs_.clear(); }

std::unique_ptr<CopyInDouble> DoubleRuns::copy_for(const Scope& scope, ContentsPtr Buffer::*before,
                                                   CaseReference* reference, Lens& lens) {
  return std::make_unique<Copy>(*this, scope, before, reference, lens);
}

DoubleRuns::Run& DoubleRuns::run_of(const Variation& variation) {
  if (refusal_) throw Error(*refusal_);
  const Timeline::Aside aside(setup_.timeline, "", Work::widen);
  const MutedOutput muted;
  for (;;) {
    try {
      if (!has_doubles(session_->device.info())) raise(Status::no_device, "no device has doubles");
      Run& run = start(variation);
      run.execution.follow(leader_, run);
      return run;
    } catch (const std::exception&) {
      const Error error = as_error(std::current_exception());
      runs_.erase(variation);
      // Twice the local memory or the registers may be too much for one device.
      const bool is_about_device = error.status() == Status::no_device || error.status() == Status::error;
      if (is_about_device && runs_.empty() && session_ == &setup_.session && move_to_other_device()) continue;
      if (variation == Variation()) refusal_ = error;
      throw Error(error);
    }
  }
}

DoubleRuns::Run& DoubleRuns::start(const Variation& variation) {
  // A check among the steps asks for the same runs again, and they then go on from where they were.
  constexpr size_t most_bytes_kept = size_t{1} << 26;
  if (const auto known = runs_.find(variation); known != runs_.end()) return *known->second;
  size_t bytes = 0;
  for (const Buffer& buffer : leader_.buffers.all()) bytes += buffer.layout().bytes();
  if (bytes * runs_.size() > most_bytes_kept)
    std::erase_if(runs_, [](const auto& each) { return each.first != Variation(); });
  std::unique_ptr<Run> run = std::make_unique<Run>(*this, variation);
  return *(runs_[variation] = std::move(run));
}

bool DoubleRuns::move_to_other_device() {
  Session& own = setup_.session;
  for (const DeviceInfo& device : own.for_doubles ? std::vector<DeviceInfo>() : list_devices()) {
    if (!own.for_doubles && device.index != own.device.info().index && has_doubles(device))
      own.for_doubles = std::make_unique<Session>(std::to_string(device.index));
  }
  if (own.for_doubles) session_ = own.for_doubles.get();
  return own.for_doubles != nullptr;
}

}  // namespace clrun
