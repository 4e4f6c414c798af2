#include "check/tolerance/noise.hpp"

#include <algorithm>

#include "check/tolerance/errors.hpp"
#include "check/tolerance/estimated.hpp"
#include "check/tolerance/exactness.hpp"

namespace clrun {
namespace {

/// An ulp is at most 2u of a value, and a tolerance is twice the most that may be lost. Correctly rounded operations
/// get that of a whole ulp: their errors come near their limit all the time.
double tolerance_of_ulp(Scalar format) { return 4 * unit_of(format); }

template <class Derive>
Ref memoised(std::map<std::pair<Ref, Scalar>, Ref>& memo, Ref node, Scalar format, const Derive& derive) {
  if (const auto known = memo.find({node, format}); known != memo.end()) return known->second;
  const Ref derived = derive();
  return memo[{node, format}] = derived;
}

}  // namespace

Ref Noise::value(Ref node, Scalar context) {
  const Scalar format = model_.precision.of(node, context);
  return memoised(values_, node, format, [&] { return derive_value(node, format); });
}

Refs Noise::values_of_arguments(Ref node, Scalar format) {
  Refs args;
  for (const Ref arg : node->args) args.push_back(value(arg, format));
  return args;
}

Ref Noise::derive_value(Ref node, Scalar format) {
  if (node->op == Op::loop) return loop(node, format);
  if (node->op == Op::check_index) {
    // A decision that goes the other way must not lead out of the buffer.
    const Ref index = value(node->index(), format);
    return index == node->index()
               ? node
               : graph_.rebuild(node, Refs{graph_.clamp(index, node->range), node->extent(), node->guard()});
  }
  if (node->real && node->is_constant()) return literal(node, format);
  if (node->real && node->op == Op::load) return load(node, format);
  if (node->real && node->op == Op::apply) return is_addition(node) ? addition(node, format) : operation(node, format);
  if (node->real && node->is_sum()) return sum(node, format);
  if (node->real && node->op == Op::reduce && node->builtin->role == Role::multiply) return product(node, format);
  return graph_.rebuild(node, values_of_arguments(node, format));
}

/// A kernel has the literal as it is rounded, or as it is written, and nothing between.
Ref Noise::literal(Ref node, Scalar format) {
  if (const Ref chosen = chosen_literal(node, format); chosen != node) return chosen;
  const double written = real_of(node->value);
  const Ref nearest = graph_.real(errors::rounded_literal(written, format));
  if (kind_ == RunKind::range && !std::isnormal(round_to(written, format)) && written != 0) return held(node, format);
  if (kind_ != RunKind::noisy || nearest == node) return nearest;
  return graph_.select(graph_.less(errors::shake(graph_, node, node, run_), graph_.real(0)), node, nearest);
}

Ref Noise::chosen_literal(Ref node, Scalar format) {
  if (kind_ != RunKind::range || model_.precision.of_literal(format) == format) return node;
  const Ref as_float = graph_.real(errors::rounded_literal(real_of(node->value), Scalar::f32));
  if (as_float == node) return node;
  // In one run all are floats, and in each of the others every second one.
  if (std::ranges::count(mixed_literals_, node) == 0) mixed_literals_.push_back(node);
  const bool is_odd = (std::ranges::find(mixed_literals_, node) - mixed_literals_.begin()) % 2 == 1;
  return graph_.select(is_run(is_odd ? runs::flushing : runs::in_order), node, as_float);
}

Ref Noise::load(Ref node, Scalar format) {
  const Ref element = graph_.rebuild(node, values_of_arguments(node, format));
  if (node->contents->estimate && kind_ == RunKind::noisy) {
    const Ref tolerance = estimate_for(graph_, element, model_.precision);
    return graph_.add(element, graph_.apply("copysign", {tolerance, errors::shake(graph_, element, element, run_)}));
  }
  if (node->contents->estimate) return kind_ == RunKind::range ? held(element, format) : element;
  // A device may be this far off in reading a normalised image.
  if (node->contents->step > 0) return approximated(element, element, {.ulp = 1.5}, format);
  if (model_.precision.before_conversion(node) <= format)
    return kind_ == RunKind::range ? held(element, format) : element;
  return correctly_rounded(element, format, graph_.equal(node, graph_.stored(node, format)));
}

Ref Noise::operation(Ref node, Scalar format) {
  const Refs args = values_of_arguments(node, format);
  Ref result = graph_.rebuild(node, args);
  const Accuracy accuracy = accuracy_of(node, format, model_.precision.rules());
  if (only_scales(node)) return kind_ == RunKind::range ? held(result, format) : result;
  if (accuracy.is_exact()) return result;
  if (const Ref tolerance = kind_ == RunKind::noisy ? sums_.tolerance_for_scaling(node, format) : nullptr)
    result = moved(result, args.front(), tolerance, format);
  if (accuracy.rounds_correctly())
    return correctly_rounded(result, format,
                             node->traits().can_round_correctly ? comes_out_even(graph_, model_.facts, node, format)
                                                                : is_exact(graph_, model_.facts, node, format));
  const Ref rough = approximated(result, args.front(), accuracy, format);
  return node->is(Role::divide) ? graph_.select(is_exact(graph_, model_.facts, node, format), result, rough) : rough;
}

Ref Noise::held(Ref result, Scalar format) {
  if (kind_ == RunKind::rounding && format != Scalar::f64 && model_.precision.rules().rounds_to_zero)
    return errors::cut(graph_, result, format);
  return kind_ == RunKind::range ? errors::confined(graph_, result, run_, format)
                                 : errors::rounded(graph_, result, run_, format);
}

Ref Noise::correctly_rounded(Ref result, Scalar format, Ref is_exact) {
  if (kind_ != RunKind::noisy) return held(result, format);
  const Ref relative = graph_.select(is_exact, graph_.real(0), graph_.real(tolerance_of_ulp(format)));
  return errors::jittered(graph_, result, relative, run_for(result, format));
}

/// Doubles that differ only in the bits which a key leaves out are different values to a kernel. So those bits count
/// too, where they do not depend on the plan.
Ref Noise::run_for(Ref key, Scalar format) {
  return format == Scalar::f64 && key->real && !key->last_bits_vary ? errors::keyed(graph_, run_, key) : run_;
}

Ref Noise::approximated(Ref result, Ref argument, const Accuracy& accuracy, Scalar format) {
  const auto growing = [&](double fixed, double per_x) {
    return per_x == 0 ? graph_.real(fixed)
                      : graph_.add(graph_.real(fixed), graph_.multiply(graph_.real(per_x), graph_.abs(argument)));
  };
  const Ref relative = growing(accuracy.ulp * tolerance_of_ulp(format), accuracy.ulp_per_x * tolerance_of_ulp(format));
  const Ref absolute = accuracy.absolute == 0 ? nullptr : growing(2 * accuracy.absolute, 2 * accuracy.absolute_per_x);
  if (kind_ == RunKind::noisy) {
    // tanh(20) and tanh(21) are the same double, but need not be the same float.
    const Ref run = result->last_bits_vary && !argument->last_bits_vary ? errors::keyed(graph_, run_, argument)
                                                                        : run_for(result, format);
    const Ref jittered = errors::jittered(graph_, result, relative, run);
    return absolute == nullptr ? jittered : moved(jittered, argument, absolute, format);
  }
  // Twice the deviation of a rounding run is allowed, so leaning by a quarter of the tolerance gives the limit itself.
  const Ref direction = graph_.subtract(is_run(runs::leaning_up), is_run(runs::leaning_down));
  if (direction->is_integer(0)) return held(result, format);
  const Ref lean = graph_.multiply(graph_.to_real(direction), graph_.real(0.25));
  const Ref leaning = graph_.multiply(result, graph_.add(graph_.real(1), graph_.multiply(lean, relative)));
  return held(absolute == nullptr ? leaning : graph_.add(leaning, graph_.multiply(lean, absolute)), format);
}

/// `result` moved by an absolute tolerance. An infinite result stays what it is.
Ref Noise::moved(Ref result, Ref second_key, Ref tolerance, Scalar format) {
  const Ref finite = graph_.min(tolerance, graph_.real(std::numeric_limits<double>::max() / 2));
  return graph_.add(result,
                    graph_.multiply(errors::shake(graph_, result, second_key, run_for(result, format)), finite));
}

Ref Noise::addition(Ref node, Scalar format) {
  if (kind_ == RunKind::noisy && sums_.has_order(node))
    return moved(partial_sum(node, node, format), node->right(), sums_.tolerance(node, format), format);
  const Ref result = graph_.rebuild(node, values_of_arguments(node, format));
  return correctly_rounded(kind_ == RunKind::rounding ? fused(node, result, format) : result, format,
                           is_exact(graph_, model_.facts, node, format));
}

/// A part of a chain that is moved as a whole. A part that many elements or terms share keeps an error of its own,
/// since they share that too.
Ref Noise::partial_sum(Ref node, Ref chain, Scalar format) {
  if (!is_addition(node) || node->free != chain->free || model_.precision.of(node, format) != format)
    return value(node, format);
  return memoised(partial_sums_, node, format, [&] {
    return graph_.rebuild(node,
                          Refs{partial_sum(node->left(), chain, format), partial_sum(node->right(), chain, format)});
  });
}

/// An addition whose product, in the runs that fuse, is not rounded first.
Ref Noise::fused(Ref node, Ref unfused, Scalar format) {
  const auto negated = [&](Ref x, bool is_subtracted) { return is_subtracted ? graph_.apply("$negate", {x}) : x; };
  Ref result = unfused;
  for (const bool on_left : {true, false}) {
    const Ref product = on_left ? node->left() : node->right();
    const Ref other = on_left ? node->right() : node->left();
    if (!product->is(Role::multiply) || model_.precision.of(product, format) != format) continue;
    Ref chosen = is_run(on_left ? runs::fused_left : runs::fused_right);
    if (!other->is(Role::multiply)) chosen = graph_.either(is_run(runs::fused_left), is_run(runs::fused_right));
    const Refs factors = values_of_arguments(product, format);
    const bool subtracts = node->is(Role::subtract);
    const Ref addend = negated(value(other, format), subtracts && on_left);
    result = graph_.select(
        chosen, graph_.apply("fma", {negated(factors[0], subtracts && !on_left), factors[1], addend}), result);
  }
  return result;
}

Ref Noise::sum(Ref node, Scalar format) {
  const Ref total = bare_sum(node, format);
  // Equal sums of other terms do not err equally.
  if (kind_ == RunKind::noisy) return moved(total, first_term(graph_, node), sums_.tolerance(node, format), format);
  // It is not rounded term by term: a serial sum of 2^26 floats stalls, which would excuse losing half of them.
  const Ref rounded = errors::rounded(graph_, total, run_, format);
  if (kind_ == RunKind::rounding) return rounded;
  // Each term that is flushed loses at most the smallest normal value.
  const Ref most_lost = graph_.multiply(graph_.to_real(sums_.count(node)), graph_.real(smallest_normal(format) / 2));
  const Ref lost = graph_.apply("copysign", {graph_.min(most_lost, graph_.abs(total)), total});
  // But a short one may be, where equal or similar terms make the roundings lean one way.
  const double longest = std::min(0x1p16, 1 / unit_of(format));
  const Ref is_short = graph_.at_most(sums_.count(node), graph_.integer(static_cast<Cell>(longest)));
  const Ref in_order = graph_.both(is_run(runs::in_order), is_short);
  const Ref unflushed = graph_.select(in_order, serial_sum(node, graph_.real(0), in_order, format), rounded);
  return graph_.select(is_run(runs::flushing), graph_.subtract(rounded, lost), unflushed);
}

/// `start` plus the terms of a sum, added one by one where `wanted` holds.
Ref Noise::serial_sum(Ref node, Ref start, Ref wanted, Scalar format) {
  if (!node->is_sum()) return held(graph_.add(start, value(node, format)), format);
  const Reduction over = Reduction::of(node);
  const Ref next = graph_.variable("");
  const Ref total = graph_.variable("", {}, true);
  const Ref goes_on =
      graph_.both(graph_.both(wanted, value(over.guard, format)), graph_.less(next, value(over.end, format)));
  // Lanes that have ended go on reading, so the variable stays where its index checks hold.
  Replacements counting{{over.variable, graph_.clamp(next, over.variable->range)}};
  const Ref update = substitute(graph_, serial_sum(over.body, total, goes_on, format), counting);
  return graph_.loop({goes_on,
                      total,
                      {next, total},
                      {value(over.first, format), start},
                      {graph_.add(next, graph_.integer(1)), update}},
                     node->site);
}

/// A sum with errors in the factors of its terms, but none in multiplying and adding those.
Ref Noise::bare_sum(Ref node, Scalar format) {
  if ((!node->is_sum() && !node->is(Role::multiply)) || model_.precision.of(node, format) != format)
    return value(node, format);
  return memoised(bare_sums_, node, format, [&] {
    Refs args;
    for (const Ref arg : node->args) {
      const bool goes_on = arg->real && (node->is_sum() || !arg->is_sum());
      args.push_back(goes_on ? bare_sum(arg, format) : value(arg, format));
    }
    return graph_.rebuild(node, args);
  });
}

Ref Noise::product(Ref node, Scalar format) {
  const Ref result = graph_.rebuild(node, values_of_arguments(node, format));
  if (kind_ != RunKind::noisy) return held(result, format);
  const Reduction over = Reduction::of(node);
  const Ref factors = graph_.to_real(graph_.subtract(over.end, over.first));
  Ref relative = graph_.multiply(factors, graph_.real(2 * unit_of(format)));
  if (model_.facts.resolution(node) > 0) {
    const Ref is_exact = graph_.at_most(graph_.abs(node), graph_.real(1 / unit_roundoff(format)));
    relative = graph_.select(is_exact, graph_.real(0), relative);
  }
  return errors::jittered(graph_, result, relative, run_);
}

/// The loop keeps its variables, which now hold the run's values.
Ref Noise::loop(Ref node, Scalar format) {
  const Loop plain = Loop::of(node);
  Loop run{value(plain.condition, format), value(plain.result, format), plain.variables, {}, {}};
  for (size_t i = 0; i < plain.variables.size(); ++i) {
    const Scalar held_in = model_.precision.of(plain.variables[i], format);
    run.starts.push_back(value(plain.starts[i], held_in));
    run.updates.push_back(value(plain.updates[i], held_in));
  }
  if (plain.is_counted() || graph_.loop(run, node->site) == node) return graph_.loop(run, node->site);

  // Noise may never let a test such as |step| < 1e-9 hold, so a run gets only so many more turns than the reference.
  constexpr Cell times_as_many = 8;
  constexpr Cell more = 32;
  const Ref turns = graph_.variable("");
  Loop counting = plain;
  counting.result = counting.variables.emplace_back(turns);
  counting.starts.push_back(graph_.integer(more));
  counting.updates.push_back(graph_.add(turns, graph_.integer(times_as_many)));
  run.variables.push_back(turns);
  run.starts.push_back(graph_.loop(counting, node->site));
  run.updates.push_back(graph_.subtract(turns, graph_.integer(1)));
  run.condition = graph_.both(run.condition, graph_.less(graph_.integer(0), turns));
  return graph_.loop(run, node->site);
}

Ref Noise::stored(Ref value, const Contents& buffer, Scalar format) {
  if (buffer.step > 0) {
    const Ref step = graph_.real(buffer.step);
    const Ref shaken = kind_ == RunKind::noisy ? moved(value, value, step, format) : value;
    return graph_.multiply(graph_.apply("rint", {graph_.apply("/", {shaken, step})}), step);
  }
  const Scalar type = buffer.stored_as.value_or(format);
  if (type >= format) return value;
  const Ref fits = graph_.equal(value, graph_.stored(value, type));
  const Ref shaken = correctly_rounded(value, type, fits);
  // A store never flushes.
  return kind_ == RunKind::range ? graph_.stored(value, type) : errors::rounded(graph_, shaken, run_, type);
}

bool Noise::jumps(Ref node) {
  return may_jump(model_.precision, node) &&
         (std::ranges::any_of(node->free, &Node::real) || value(node, model_.precision.usual()) != node);
}

}  // namespace clrun
