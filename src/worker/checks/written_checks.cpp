#include "worker/checks/written_checks.hpp"

#include <algorithm>
#include <bit>

#include "check/compare/inspect.hpp"
#include "worker/checks/back_ends.hpp"
#include "worker/checks/gaps.hpp"
#include "worker/fill/device_contents.hpp"
#include "worker/reference/case_reference.hpp"

namespace clrun {

namespace {

/// The loosest that holds for any of a job's launches.
MathRules math_rules_of(const Job& job, const DeviceInfo& device) {
  const Strings fast = fast_math_options_of(job);
  const bool relaxed = relaxes_math(fast);
  const auto rounds_division = [](const step::Launch* launch) {
    return contains(launch->program.options, "-cl-fp32-correctly-rounded-divide-sqrt");
  };
  return {.relaxed = relaxed,
          .rounds_division = std::ranges::all_of(launches_among(job.steps), rounds_division),
          .flushes_subnormals = relaxed || contains(fast, "-cl-denorms-are-zero") || device.flushes_subnormals,
          .embedded = device.embedded,
          .rounds_to_zero = device.rounds_to_zero};
}

}  // namespace

WrittenChecks::WrittenChecks(const Setup& setup, const CheckPlan& plan, Execution& execution)
    : setup_(setup),
      plan_(plan),
      buffers_(execution.buffers),
      launcher_(execution.launcher),
      math_(math_rules_of(setup.job, setup.session.device.info())),
      in_double_(setup, plan, execution),
      coverage_(setup.job, buffers_) {
  launcher_.flow.before_write = [this](Buffer& buffer) { coverage_.before_write(buffer); };
}

void WrittenChecks::prepare(const Check& check, Scope scope) {
  scope.contents = [this](const std::string& name, Moment moment) {
    if (moment == Moment::reference) refuse("the reference has not run");
    return moment == Moment::before ? buffers_[name].host_put : unwritten_contents(name, buffers_[name].layout());
  };
  setup_.timeline.begin(Work::check, check.that.site.origin->text);
  prepared_[&check] = prepare_on_back_ends(setup_, plan_, check, scope, {.items = items, .math = math_});
}

bool WrittenChecks::check(const std::vector<Check>& checks, const Scope& scope, ContentsPtr Buffer::*before) {
  Covered coverage;
  CaseReference* const reference = checks.empty() || plan_.read_from_reference.empty() ? nullptr : plan_.reference;
  if (reference != nullptr) reference->consult(input());
  std::vector<CheckResult> made;
  for (const Check& check : checks) {
    Strings read;
    bool reads_reference = false;
    Scope seen = scope;
    seen.contents = [&](const std::string& name, Moment moment) {
      if (moment == Moment::before) return buffers_[name].*before;
      if (moment == Moment::shape) return buffers_.current(buffers_[name]);
      reads_reference |= moment == Moment::reference;
      if (moment == Moment::reference) return reference->contents_of(buffers_[name]);
      add_once(read, name);
      if (check.partial) add_once(exempt_from_coverage_, name);
      return with_coverage(buffers_[name], coverage);
    };
    made.push_back(make(check, seen, before, reference, no_lens_));
    if (is_vacuous() && std::ranges::all_of(made, &CheckResult::passed))
      needs_kernel_ = made.back().sees_change ||
                      (before == &Buffer::host_put && has_moved_far(check, made.back(), coverage)) ||
                      !holds_without_kernel(check, seen, before, no_lens_);
    if (reads_reference) {
      for (const std::string& name : made.back().subjects) add_once(compared_, name);
      if (!entries_.contains(&check)) reading_reference_.push_back(made.back().place);
    }
    if (made.back().passed) {
      for (const std::string& name : Strings(read)) {
        if (made.back().subjects != Strings{name} && only_names(check, seen, buffers_[name])) std::erase(read, name);
      }
    }
    note_use(check, made.back(), read, before == &Buffer::host_put);
  }

  bool passed = true;
  for (size_t i = 0; i < checks.size(); ++i) {
    if (checks[i].rest_is_untouched && made[i].passed) inspect_rest(made[i], coverage, before);
    if (!made[i].passed) made[i].when = loop_variables_text(setup_.params, scope);
    passed &= made[i].passed;
    record(checks[i], std::move(made[i]));
  }
  for (const auto& [buffer, covered] : coverage) {
    coverage_.add(checks, *buffer, covered);
    buffers_.current(buffers_[buffer->name])->coverage.reset();
  }
  return passed;
}

void WrittenChecks::note_use(const Check& check, const CheckResult& result, const Strings& read, bool is_at_end) {
  for (const std::string& name : read) {
    add_once(checked_, name);
    launcher_.flow.note_checked(buffers_[name]);
  }
  // One that reads other results says no more than that they fit together.
  const bool rests_on_inputs =
      is_at_end && result.subjects.size() == 1 && std::ranges::all_of(read, [&](const std::string& name) {
        return name == result.subjects[0] || buffers_[name].allocation->state() != Allocation::State::written;
      });
  if (rests_on_inputs && check.that.kind == Syntax::Kind::assignment && check.that[0].kind != Syntax::Kind::call &&
      result.weakness.empty())
    append(assigned_, result.subjects);
}

CheckResult WrittenChecks::make(const Check& check, const Scope& scope, ContentsPtr Buffer::*before,
                                CaseReference* reference, Lens& lens) {
  // A check of a buffer that had contents, and may still have them, is made again, to see whether it holds without the
  // kernel.
  Buffer* target = updated_by(check);
  const bool has_moved = is_vacuous() && target != nullptr &&
                         usual_change(*target->allocation->initial(), *buffers_.current(*target), nullptr) > 0;
  const bool is_made_twice =
      is_vacuous() && !has_moved && std::ranges::any_of(buffers_.all(), [&](const Buffer& buffer) {
        return buffer.allocation->initial() && buffer.allocation->state() == Allocation::State::written &&
               mentions(check.that.children.empty() ? check.that : check.that[0], buffer.name);
      });
  // Only a check that reads the reference has to wait for it.
  const bool reads_reference =
      mentions(check.that, "reference") || std::ranges::any_of(setup_.job.functions, [](const Function& function) {
        return mentions(function.body, "reference");
      });
  const std::unique_ptr<CopyInDouble> copy =
      plan_.is_faulty() ? nullptr : in_double_.copy_for(scope, before, reads_reference ? reference : nullptr, lens);
  // A formula that was right a few turns of a loop ago most likely still is.
  constexpr size_t first_turns = 16;
  const size_t turn = ++times_made_[&check];
  const bool doubts_pass = (turn <= first_turns || std::has_single_bit(turn)) && !plan_.origin.is_first_look;
  const auto once = [&](bool in_double) {
    setup_.timeline.begin(Work::check, check.that.site.origin->text);
    return run_check_on_back_ends(
        setup_, plan_, check, lens.around(scope),
        {items, plan_.draws, plan_.explains, math_, nullptr, in_double ? copy.get() : nullptr, doubts_pass},
        is_made_twice || prepared_.contains(&check));
  };
  CheckResult result = reference != nullptr ? reference->settle(input(), once) : once(true);
  if (prepared_.contains(&check)) result.reference_was_kept = prepared_[&check];
  if (plan_.on_check) plan_.on_check(check, scope, math_, result, before == &Buffer::before_launch);
  return result;
}

CheckResult WrittenChecks::make_whole(const Check& check, const Scope& scope, CaseReference& reference, Lens& lens) {
  CheckResult result = make(check, scope, &Buffer::host_put, &reference, lens);
  const bool is_idle = result.passed && !result.sees_change && (is_vacuous() || result.estimated) &&
                       holds_without_kernel(check, scope, &Buffer::host_put, lens);
  needs_kernel_ |= !is_idle;
  const std::string name = check.that[0][0].text;
  if (const ReferenceBuffer* given = reference.given(name); is_idle && given != nullptr && start_of(buffers_[name]) &&
                                                            first_change(*start_of(buffers_[name]), *given->contents)) {
    result.weakness = fmt::format(
        "the reference changes {} by less than is allowed, so a kernel that left it alone would pass; make "
        "the change larger, or state a tolerance",
        name);
  }
  if (&reference == plan_.reference) reading_reference_.push_back(result.place);
  append(checked_, result.subjects);
  if (!reference.source().is_unchanged()) append(exempt_from_coverage_, result.subjects);
  if (&reference == plan_.reference && result.weakness.empty()) append(compared_whole_, result.subjects);
  return result;
}

ContentsPtr WrittenChecks::result_in_double(const Buffer& buffer, const Scope& scope) {
  if (plan_.is_faulty()) return nullptr;
  try {
    return in_double_.copy_for(scope, &Buffer::host_put, nullptr, no_lens_)
        ->scope({})
        .contents(buffer.name, Moment::after);
  } catch (const Error&) {
    return nullptr;
  }
}

bool WrittenChecks::pins(Buffer& buffer) {
  if (contains(compared_whole_, buffer.name)) return true;
  const std::shared_ptr<const Bitmap> covered = contains(assigned_, buffer.name) ? coverage_.of(buffer) : nullptr;
  return covered && !unchecked_part(*covered, *buffers_.current(buffer), buffer.allocation->initial().get());
}

ContentsPtr WrittenChecks::with_coverage(Buffer& buffer, Covered& coverage) {
  ContentsPtr contents = buffers_.current(buffer);
  if (!contents->is_result) return contents;
  std::shared_ptr<Bitmap>& covered = coverage[&buffer];
  if (!covered) covered = std::make_shared<Bitmap>(contents->layout.values());
  contents->coverage = covered;
  return contents;
}

/// The rest is what none of the checks that are made together has covered.
void WrittenChecks::inspect_rest(CheckResult& result, const Covered& coverage, ContentsPtr Buffer::*before) {
  for (const std::string& name : result.subjects) {
    Buffer& buffer = buffers_[name];
    if (!coverage.contains(&buffer)) continue;
    if (const uint64_t touched =
            require_untouched(*coverage.at(&buffer), *buffers_.current(buffer), (buffer.*before).get(), result))
      result.notes.push_back(fmt::format(R"({} of {} that no check covers changed, and "partial" is "untouched")",
                                         counted(touched, "value"), name));
  }
}

void WrittenChecks::record(const Check& check, CheckResult result) {
  const auto [entry, is_new] = entries_.try_emplace(&check, results.size());
  if (is_new) return results.push_back(std::move(result));
  result.add(results[entry->second]);
  results[entry->second] = std::move(result);
}

Buffer* WrittenChecks::updated_by(const Check& check) {
  if (check.that.kind != Syntax::Kind::assignment || check.that[0].kind != Syntax::Kind::subscript || check.outliers ||
      check.where)
    return nullptr;
  const auto reads_results = [](const Function& function) { return mentions(function.body, "after"); };
  if (mentions(check.that, "after") || std::ranges::any_of(setup_.job.functions, reads_results)) return nullptr;
  const std::string& name = check.that[0][0].text;
  Buffer* buffer = setup_.job.buffers.contains(name) ? &buffers_[name] : nullptr;
  return buffer != nullptr && !buffer->is_image() && buffer->allocation->initial() &&
                 buffer->allocation->state() == Allocation::State::written
             ? buffer
             : nullptr;
}

bool WrittenChecks::has_moved_far(const Check& check, const CheckResult& result, const Covered& coverage) {
  constexpr double tolerances = 100;
  Buffer* target = updated_by(check);
  return target != nullptr && coverage.contains(target) && result.undecided == 0 && result.rounded == 0 &&
         usual_change(*target->allocation->initial(), *buffers_.current(*target), coverage.at(target).get()) >
             tolerances * (result.largest_tolerance + result.largest_error);
}

bool WrittenChecks::holds_without_kernel(const Check& check, Scope scope, ContentsPtr Buffer::*before, Lens& lens) {
  scope.contents = [&, as_they_are = scope.contents](const std::string& name, Moment moment) {
    if (moment == Moment::reference || moment == Moment::shape) return as_they_are(name, moment);
    const Buffer& buffer = buffers_[name];
    if (buffer.is_set_from_results) raise(Status::failed, "{} would be set to other values", name);
    if (moment == Moment::before && before == &Buffer::host_put) return buffer.host_put;
    if (moment == Moment::after && !buffer.allocation->initial())
      raise(Status::failed, "{} would never be written", name);
    return buffer.allocation->initial();
  };
  return holds_on_back_ends(setup_, plan_, check, lens.around(scope), {.items = items, .math = math_});
}

bool WrittenChecks::only_names(const Check& check, Scope scope, Buffer& buffer) {
  if (!buffers_.current(buffer)->is_result || buffer.spec->is_scratch || launcher_.flow.is_read(buffer)) return false;
  scope.contents = [&, as_they_are = scope.contents](const std::string& name, Moment moment) {
    return name == buffer.name && moment == Moment::after ? unwritten_contents(name, buffer.layout())
                                                          : as_they_are(name, moment);
  };
  return holds_on_back_ends(setup_, plan_, check, scope, {.items = items, .math = math_});
}

bool WrittenChecks::differs_from_reference() const {
  return std::ranges::any_of(results, [&](const CheckResult& result) {
    return !result.passed && std::ranges::count(reading_reference_, result.place) > 0;
  });
}

void WrittenChecks::find_gaps(Buffer& buffer) {
  // Another case may get to it.
  const auto is_unreached = [&](const Check* check) {
    return !entries_.contains(check) && mentions(check->that, buffer.name);
  };
  std::optional<Finding> gap;
  if (std::ranges::none_of(checks_of(setup_.job), is_unreached))
    gap = unchecked_buffer(plan_, buffers_, launcher_.flow, buffer);
  const auto covered = gap || contains(exempt_from_coverage_, buffer.name) ? nullptr : coverage_.of(buffer);
  if (covered) gap = partly_checked_buffer(plan_, buffers_, launcher_.flow, buffer, *covered);
  if (gap) gaps.push_back(*gap);
}

void WrittenChecks::mark_self_references() {
  if (reading_reference_.empty() || launcher_.digest_of_kernels == 0 ||
      launcher_.digest_of_kernels != plan_.reference->digest_of_code())
    return;
  for (CheckResult& result : results) {
    if (std::ranges::count(reading_reference_, result.place) == 0) continue;
    result.weakness = "the reference is the very kernel under test, with the same code and arguments; name another";
    result.is_circular = true;
  }
}

void WrittenChecks::conclude() {
  in_double_.end();
  for (Buffer& buffer : buffers_.all()) {
    setup_.timeline.begin(Work::check, buffer.name);
    buffers_.require_undamaged(buffer);
    if (!buffer.spec->is_scratch) find_gaps(buffer);
  }
  mark_self_references();
  for (const Check* check : checks_of(setup_.job)) {
    if (!entries_.contains(check)) record(*check, blank_result(*check));
  }
}

}  // namespace clrun
