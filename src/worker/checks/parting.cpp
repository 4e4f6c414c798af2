#include "worker/checks/parting.hpp"

#include <algorithm>

#include "check/check.hpp"
#include "core/platform/streams.hpp"
#include "worker/checks/comparer.hpp"
#include "worker/reference/expectation.hpp"

namespace clrun {
namespace {

/// Ends the walk through the steps.
struct Parted {
  std::string words;
};

class Lockstep {
 public:
  Lockstep(const Context& context, const Twin& rival)
      : context_(context),
        rivals_context_(rival.context()),
        own_(context, own_ledger_),
        rival_(rivals_context_, rivals_ledger_),
        estimator_(own_.buffers),
        own_launches_(launches_among(context.job.steps)),
        rivals_launches_(launches_among(rivals_context_.job.steps)) {}

  std::string run() {
    own_.around_launch = [this](const step::Launch& launch, const std::function<const LaunchResult&()>& make) {
      take(launch, make);
    };
    try {
      own_.replay(context_.params, true);
    } catch (const Parted& parted) {
      return parted.words;
    }
    return "given equal inputs, no one launch differs by more than the first estimate allows";
  }

 private:
  void take(const step::Launch& launch, const std::function<const LaunchResult&()>& make) {
    constexpr double patience = 10;
    if (now() - start_ > patience)
      throw Parted{fmt::format("given equal inputs, the two agree in the first {}; later ones were not tried",
                               counted(launches_, "launch"))};
    launch_rival(
        *rivals_launches_.at(static_cast<size_t>(std::ranges::find(own_launches_, &launch) - own_launches_.begin())));
    const LaunchResult& made = make();
    ++launches_;
    Strings different;
    for (Buffer& buffer : rival_.buffers.all()) {
      if (buffer.owner == nullptr && differs(buffer)) different.push_back(buffer.name);
    }
    if (different.empty()) return;
    const std::string variables = loop_variables_text(context_, own_.scope());
    throw Parted{fmt::format("given equal inputs, the two first part at launch {}, of {}{}, in {} ({})", launches_,
                             made.kernel, variables.empty() ? "" : " with " + variables, join(different),
                             launch.kernel_location.place().text())};
  }

  void launch_rival(const step::Launch& launch) {
    const Timeline::Aside aside(context_.timeline, "");
    for (Buffer& buffer : own_.buffers.all()) {
      if (buffer.owner != nullptr) continue;
      const ContentsPtr contents = own_.buffers.current(buffer);
      const bool is_kept = contents == buffer.allocation->initial();
      rival_.buffers.put(rival_.buffers[buffer.name],
                         is_kept ? contents : contents_at(buffer.name, buffer.layout(), copy_of(*contents)));
    }
    rival_.launcher.launch(launch, own_.scope(), true);
  }

  /// Markers are compared as any other values.
  bool differs(Buffer& rivals) {
    Buffer& own = own_.buffers[rivals.name];
    if (rivals.allocation->state() != Allocation::State::written &&
        own.allocation->state() != Allocation::State::written)
      return false;
    const ContentsPtr want =
        Expected(own, {own.name, copy_of(*rival_.buffers.current(rivals)), std::nullopt}, nullptr).contents;
    want->estimate = estimator_.first_estimate(*want, nullptr, false);
    const ContentsPtr got =
        Expected(own, {own.name, copy_of(*own_.buffers.current(own)), std::nullopt}, nullptr).contents;
    Scope scope = own_.scope();
    scope.contents = [&](const std::string& /*name*/, Moment moment) {
      return moment == Moment::reference ? want : got;
    };
    context_.timeline.begin(Work::check, own.name);
    return !run_check(implied_check(own, scope, own.spec->location), scope, {.items = {}, .explain = false}).passed;
  }

  const Context& context_;
  Context rivals_context_;
  PoisonLedger own_ledger_, rivals_ledger_;
  Execution own_, rival_;
  Estimator estimator_;
  std::vector<const step::Launch*> own_launches_, rivals_launches_;
  size_t launches_ = 0;
  double start_ = now();
};

}  // namespace

std::string first_parting(const Context& context, const std::vector<LaunchResult>& launches) {
  if (launches.size() == 1 && launches[0].count == 1)
    return fmt::format("the two first part at launch 1, of {}, which is the only one", launches[0].kernel);
  const MutedOutput muted;
  try {
    return Lockstep(context, context.rival->twin()).run();
  } catch (const Error& error) {
    return fmt::format("the two could not be compared launch by launch: {}", error.what());
  }
}

}  // namespace clrun
