#include "worker/checks/first_difference.hpp"

#include <algorithm>

#include "check/check.hpp"
#include "core/platform/streams.hpp"
#include "worker/checks/implied_checks.hpp"
#include "worker/launch/execution.hpp"
#include "worker/reference/case_reference.hpp"

namespace clrun {
namespace {

/// Ends the walk through the steps.
struct Differed {
  std::string words;
};

class Lockstep : private StepHooks {
 public:
  Lockstep(const Setup& setup, const KernelReference& against)
      : setup_(setup),
        other_setup_(against.setup()),
        own_(setup),
        against_(other_setup_),
        estimator_(own_.buffers.starts()),
        own_launches_(launches_among(setup.job.steps)),
        other_launches_(launches_among(other_setup_.job.steps)) {}

  std::string run() {
    try {
      own_.run(*this);
    } catch (const Differed& differed) {
      return differed.words;
    }
    return "given equal inputs, no one launch differs by more than the first estimate allows";
  }

 private:
  void before_launch(const step::Launch& launch) override {
    constexpr double patience = 10;
    if (now() - start_ > patience)
      throw Differed{fmt::format("given equal inputs, the two agree in the first {}; later ones were not tried",
                                 counted(launches_, "launch"))};
    launch_other(
        *other_launches_.at(static_cast<size_t>(std::ranges::find(own_launches_, &launch) - own_launches_.begin())));
  }

  void after_launch(const step::Launch& launch, const LaunchResult& made) override {
    ++launches_;
    Strings different;
    for (Buffer& buffer : against_.buffers.all()) {
      if (buffer.owner == nullptr && differs(buffer)) different.push_back(buffer.name);
    }
    if (different.empty()) return;
    const std::string variables = loop_variables_text(setup_.params, own_.scope());
    throw Differed{fmt::format("given equal inputs, the two first differ at launch {}, of {}{}, in {} ({})", launches_,
                               made.kernel, variables.empty() ? "" : " with " + variables, join(different),
                               launch.kernel_location.place().text())};
  }

  void launch_other(const step::Launch& launch) {
    const Timeline::Aside aside(setup_.timeline, "");
    for (Buffer& buffer : own_.buffers.all()) {
      if (buffer.owner != nullptr) continue;
      const ContentsPtr contents = own_.buffers.current(buffer);
      const bool is_kept = contents == buffer.allocation->initial();
      against_.buffers.put(against_.buffers[buffer.name],
                           is_kept ? contents : contents_at(buffer.name, buffer.layout(), copy_of(*contents)));
    }
    against_.launcher.launch(launch, own_.scope(), true);
  }

  /// Markers are compared as any other values.
  bool differs(Buffer& others) {
    Buffer& own = own_.buffers[others.name];
    if (others.allocation->state() != Allocation::State::written &&
        own.allocation->state() != Allocation::State::written)
      return false;
    const ContentsPtr want =
        ReferenceBuffer(own.start(), {own.name, copy_of(*against_.buffers.current(others)), std::nullopt}, nullptr)
            .contents;
    want->estimate = estimator_.first_estimate(*want, nullptr, false);
    const ContentsPtr got =
        ReferenceBuffer(own.start(), {own.name, copy_of(*own_.buffers.current(own)), std::nullopt}, nullptr).contents;
    Scope scope = own_.scope();
    scope.contents = [&](const std::string& /*name*/, Moment moment) {
      return moment == Moment::reference ? want : got;
    };
    setup_.timeline.begin(Work::check, own.name);
    return !run_check(implied_check(own, scope, own.spec->location), scope, {.items = {}, .explain = false}).passed;
  }

  const Setup& setup_;
  Setup other_setup_;

  Execution own_, against_;
  Estimator estimator_;
  std::vector<const step::Launch*> own_launches_, other_launches_;
  size_t launches_ = 0;
  double start_ = now();
};

}  // namespace

std::string first_difference(const Setup& setup, const KernelReference& other,
                             const std::vector<LaunchResult>& launches) {
  if (launches.size() == 1 && launches[0].count == 1)
    return fmt::format("the two first differ at launch 1, of {}, which is the only one", launches[0].kernel);
  const MutedOutput muted;
  try {
    return Lockstep(setup, other).run();
  } catch (const Error& error) {
    return fmt::format("the two could not be compared launch by launch: {}", error.what());
  }
}

}  // namespace clrun
