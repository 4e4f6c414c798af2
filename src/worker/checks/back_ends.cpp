#include "worker/checks/back_ends.hpp"

namespace clrun {
namespace {

BackEnds back_ends_for(const Setup& setup, const CheckPlan& plan, const Check& check, bool is_made_twice) {
  Session& session = setup.session;
  session.back_end.uses_cache = session.uses_cache;
  session.references.shared_with = session.uses_cache ? plan.origin.search_id : 0;
  BackEnds back_ends;
  if (plan.check_on != CheckOn::host && session.back_end.unfit.empty()) back_ends.accelerator = &session.back_end;
  back_ends.forces_accelerator = back_ends.accelerator != nullptr && plan.check_on == CheckOn::device;
  if (plan.origin.keeps_references() || is_made_twice) back_ends.memo = &session.references;
  back_ends.seed = setup.fill.seed;
  back_ends.announce = [&](double seconds, const std::string& reason) {
    setup.timeline.warn(fmt::format("{}: this check may take about {:.0f} s: {}",
                                    check.that.site.location().place().text(), seconds, reason));
  };
  return back_ends;
}

void distrust_device(Session& session, const Disagreement& disagreement) {
  session.back_end.unfit = fmt::format("it computed a reference differently: {}", disagreement.what());
  session.references = {};
}

}  // namespace

CheckResult run_check_on_back_ends(const Setup& setup, const CheckPlan& plan, const Check& check, const Scope& scope,
                                   const CheckOptions& options, bool is_made_twice) {
  const std::string& unfit = setup.session.back_end.unfit;
  const bool was_fit = unfit.empty();
  BackEnds back_ends = back_ends_for(setup, plan, check, is_made_twice);
  CheckOptions with_them = options;
  with_them.back_ends = &back_ends;
  CheckResult result;
  try {
    result = run_check(check, scope, with_them);
  } catch (const Disagreement& disagreement) {
    distrust_device(setup.session, disagreement);
    back_ends = back_ends_for(setup, plan, check, is_made_twice);
    result = run_check(check, scope, with_them);
  }
  result.checked_on = back_ends.used_accelerator ? "device" : "host";

  if (!unfit.empty() && (was_fit || plan.check_on == CheckOn::device))
    result.warnings.push_back("the host made this check without the device's help, since " + unfit);
  return result;
}

bool prepare_on_back_ends(const Setup& setup, const CheckPlan& plan, const Check& check, const Scope& scope,
                          CheckOptions options) {
  BackEnds back_ends = back_ends_for(setup, plan, check, true);
  // It would hold up a verdict that needs no check.
  back_ends.announce = [](double, const std::string&) { refuse("it takes long"); };
  options.back_ends = &back_ends;
  try {
    prepare_check(check, scope, options);
  } catch (const Disagreement&) {
    setup.session.references = {};
    return false;
  } catch (const Error&) {
    // The check itself is going to meet either.
    return false;
  }
  return back_ends.used_memo;
}

bool holds_on_back_ends(const Setup& setup, const CheckPlan& plan, const Check& check, const Scope& scope,
                        const CheckOptions& options) {
  BackEnds back_ends = back_ends_for(setup, plan, check, true);
  CheckOptions with_them = options;
  with_them.back_ends = &back_ends;
  try {
    return holds(check, scope, with_them);
  } catch (const Disagreement& disagreement) {
    distrust_device(setup.session, disagreement);
    return holds(check, scope, options);
  }
}

}  // namespace clrun
