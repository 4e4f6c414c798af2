#include "worker/checks/wide_integers.hpp"

#include <algorithm>

#include "check/validity.hpp"
#include "core/platform/streams.hpp"
#include "job/data/generated.hpp"
#include "worker/launch/execution.hpp"

namespace clrun {
namespace {

/// Each step is past what a narrower type, or a float's significand, can hold.
constexpr std::array<int, 10> steps_in_bits{7, 8, 10, 12, 15, 16, 20, 25, 30, 32};
/// Beyond 32 bits the reference's own arithmetic could wrap unseen in a product, but not in a sum.
constexpr int bits_for_long = 48;
/// NumPy wraps in silence, and the product of two such values still fits an int.
constexpr int bits_for_python = 15;

class Widener {
 public:
  Widener(const Setup& setup, ExternalReference* reference) : setup_(setup), reference_(reference) {}

  IntegerRanges run() {
    find_limits();
    if (limits_.empty() || is_valid(limits_)) return limits_;
    // All grow in turns, so that neither factor of a product takes all the room.
    IntegerRanges ranges;
    Strings stopped;
    for (const int bits : steps_in_bits) {
      for (const auto& [name, limit] : limits_) {
        if (bits <= limit.bits && !contains(stopped, name) && !try_range(ranges, name, {bits, false}))
          stopped.push_back(name);
      }
    }
    for (const auto& [name, range] : IntegerRanges(ranges)) try_range(ranges, name, {range.bits, true});
    return ranges;
  }

 private:
  /// With the usual data: which references can be tried, and what they read.
  void find_limits() {
    Strings operands;
    Strings counts;
    Strings keys;
    with_data({}, [&](Execution& execution, const Scope& scope) {
      for (const Check* check : checks_of(setup_.job)) {
        const Validity validity = validity_of(*check, scope);
        append(keys, validity.keys);
        append(counts, validity.counts);
        if (!validity.is_valid) continue;
        checks_.push_back(check);
        append(operands, validity.operands);
      }
      const std::optional<ReferenceSpec>& reference = setup_.job.reference;
      has_python_ =
          reference && std::holds_alternative<reference::Python>(reference->form) && python_answers(execution);
    });
    for (const BufferSpec& buffer : setup_.job.buffers) {
      const size_t size = size_of_open_integers(buffer);
      int bits = std::min(8 * static_cast<int>(size), bits_for_long);
      if (size > 2 && has_python_) bits = bits_for_python;
      if (size > 2 && (contains(counts, buffer.name) || (!has_python_ && !contains(operands, buffer.name)))) bits = 0;
      // NumPy would take a negative index.
      if (bits > 0 && !contains(keys, buffer.name)) limits_[buffer.name] = {bits, size <= 2 || !has_python_};
    }
  }

  bool try_range(IntegerRanges& ranges, const std::string& name, IntegerRange range) {
    range.has_negatives &= limits_.at(name).has_negatives;
    IntegerRanges wider = ranges;
    wider[name] = range;
    if (!is_valid_as_it_is(wider)) return false;
    ranges = wider;
    return true;
  }

  /// Signs may cancel in a total and not in its parts, so it must hold without them too.
  bool is_valid(const IntegerRanges& ranges) {
    IntegerRanges positive = ranges;
    for (auto& [name, range] : positive) range.has_negatives = false;
    return is_valid_as_it_is(positive) && is_valid_as_it_is(ranges);
  }

  bool is_valid_as_it_is(const IntegerRanges& ranges) {
    bool holds = false;
    with_data(ranges, [&](Execution& execution, const Scope& scope) {
      holds = std::ranges::all_of(checks_, [&](const Check* check) { return validity_of(*check, scope).is_valid; }) &&
              (!has_python_ || python_answers(execution));
    });
    return holds;
  }

  /// Nothing is done if the buffers cannot even be made.
  void with_data(const IntegerRanges& ranges, const std::function<void(Execution&, const Scope&)>& action) {
    Setup setup = setup_;
    setup.fill.integers = ranges;
    try {
      Execution execution(setup);
      Scope scope = execution.scope();
      scope.contents = [&](const std::string& name, Moment moment) {
        const Buffer& buffer = execution.buffers[name];
        if (moment == Moment::before) return buffer.host_put;
        const auto zero = [type = buffer.layout().type()](Graph& graph, Ref /*index*/, size_t leaf) {
          return graph.constant(0, is_float(type.leaves()[leaf].scalar));
        };
        ContentsPtr result = generated_contents(name, buffer.layout(), zero, 0);
        result->is_result = true;
        return result;
      };
      setup_.timeline.begin(Work::check, "how large integers may be");
      action(execution, scope);
    } catch (const Error&) {
      return;
    }
  }

  bool python_answers(Execution& execution) {
    const Timeline::Aside aside(setup_.timeline, reference_->name);
    const MutedOutput muted;
    const ReferenceInput input{setup_, execution.buffers, execution.launcher};
    try {
      reference_->prepare(input);
      reference_->answer(input);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  const Setup& setup_;
  ExternalReference* reference_;
  std::vector<const Check*> checks_;
  bool has_python_ = false;
  IntegerRanges limits_;
};

}  // namespace

IntegerRanges widest_integers(const Setup& setup, ExternalReference* reference) {
  // Stored results hold only for their own data.
  if (reference != nullptr && !reference->computes()) return {};
  if (std::ranges::all_of(setup.job.buffers,
                          [](const BufferSpec& buffer) { return size_of_open_integers(buffer) == 0; }))
    return {};
  return Widener(setup, reference).run();
}

}  // namespace clrun
