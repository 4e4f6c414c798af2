#include "expr/lower/calls.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "expr/ir/random.hpp"
#include "expr/lower/access.hpp"
#include "expr/lower/conversions.hpp"
#include "expr/lower/prelude.hpp"
#include "expr/lower/reductions.hpp"
#include "expr/lower/scalar_functions.hpp"
#include "expr/lower/vector_functions.hpp"

namespace clrun {
namespace {

/// native_sin and half_sin are sin: the reference is what they approximate.
std::string_view without_speed_prefix(std::string_view name) {
  for (const std::string_view prefix : {"native_", "half_", "fast_"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

Lanes builtin_call(Lowering& lowering, const Syntax& syntax, std::string_view name) {
  const std::optional<size_t> arity = arity_of(name);
  if (!arity) {
    if (lowering.scope.buffers.contains(name)) syntax.site.refuse("{0} is a buffer; write {0}[...]", name);
    Strings known = names_of(*lowering.scope.functions);
    append(known, {"sum", "product", "count", "any", "all", "nth", "len", "stride", "byte_stride", "loop", "select",
                   "rand", "randint"});
    append(known, names_of(vector_functions()));
    append(known, names_of(prelude_functions()));
    append(known, scalar_function_names());
    syntax.site.refuse("unknown function '{}'{}", syntax.text, suggestion(name, known));
  }
  const bool folds = name == "min" || name == "max";
  const std::vector<Lanes> given = lowering.arguments(syntax, *arity, folds ? SIZE_MAX : *arity);
  if (const std::optional<Type> type = name.starts_with("as_") ? Type::named(name.substr(3)) : std::nullopt) {
    Arithmetic math = lowering.math(syntax.site);
    if (const std::optional<Lanes> repacked = repack(math, given[0], *type)) return *repacked;
  }
  note_call(lowering, syntax, given);
  if (name == "bitselect") note_differences(name, given, lowering.differences);
  return lowering.each_lane(given, syntax.site, [&](Arithmetic& math, const Lanes& x) {
    if (!folds) return call_function(math, name, x);
    Lane lane = x[0];
    for (const Lane& next : std::span(x).subspan(1))
      lane = call_function(math, !lowering.is_in_prelude() ? ordering_for(name, {lane, next}) : name, {lane, next});
    return lane;
  });
}

Lanes lower_select(Lowering& lowering, const Syntax& syntax) {
  const std::vector<Lanes> given = lowering.arguments(syntax, 3, 3);
  const Lanes second = lowering.each_lane({given[2]}, syntax.site, [&](Arithmetic& math, const Lanes& x) {
    return Lane{given[2].size() == 1 ? lowering.graph.truth(x[0].node) : selects_second(math, x[0])};
  });
  note_choice(lowering, syntax.site, second, "takes the second operand of select", "takes the first operand of select");
  return lowering.each_lane({given[0], given[1], second}, syntax.site,
                            [&](Arithmetic& math, const Lanes& x) { return math.select(x[2].node, x[1], x[0]); });
}

Lanes vector_literal(Lowering& lowering, const Syntax& syntax, const Type& type) {
  Lanes parts;
  for (const Syntax& argument : syntax.children) std::ranges::copy(lowering.lanes(argument), std::back_inserter(parts));
  if (parts.size() == 1) parts.resize(type.length(), Lane(parts[0]));
  if (parts.size() != type.length())
    syntax.site.refuse("{} takes 1 or {} values, not {}", type.name(), type.length(), parts.size());
  return lowering.each_lane({parts}, syntax.site, [&](Arithmetic& math, const Lanes& x) {
    const bool narrow_float = type.scalar() == Scalar::f16 || type.scalar() == Scalar::f32;
    return narrow_float ? math.promote(x[0], type.scalar()) : math.cast(x[0], type.scalar());
  });
}

Lanes lower_draw(Lowering& lowering, const Syntax& syntax) {
  Graph& graph = lowering.graph;
  if (!lowering.random) syntax.site.refuse("{} works only in a buffer's \"expr\", outside loop(...)", syntax.text);
  lowering.require_arguments(syntax, 2, 2);
  const Ref bits = random_bits(graph, mix(lowering.random->key, lowering.draws++), lowering.random->counter);
  if (syntax.text == "randint")
    return {{uniform_integer(graph, bits, lowering.integer(syntax[0]), lowering.integer(syntax[1])), Scalar::i64}};
  const Scalar type = is_float(lowering.random->type) ? lowering.random->type : Scalar::f64;
  return lowering.each_lane(
      {{lowering.scalar(syntax[0])}, {lowering.scalar(syntax[1])}}, syntax.site, [&](Arithmetic& math, const Lanes& x) {
        return Lane{uniform_real(graph, bits, math.promote(x[0], type).node, math.promote(x[1], type).node, type),
                    type};
      });
}

Value library_call(Lowering& lowering, const Syntax& syntax, std::string_view name) {
  const std::span<const Function> prelude = prelude_functions();
  if (const Function* function = find_named(prelude, name)) return lowering.expand(*function, syntax, true);
  const std::span<const VectorFunction> whole = vector_functions();
  if (const VectorFunction* function = find_named(whole, name)) {
    const std::vector<Lanes> given = lowering.arguments(syntax, function->arity, function->arity);
    Arithmetic math = lowering.math(lowering.place_of(syntax.site));
    return lowering.place_of(syntax.site).blame([&] { return function->call(math, given); });
  }
  return builtin_call(lowering, syntax, name);
}

}  // namespace

Value lower_call(Lowering& lowering, const Syntax& syntax) {
  if (const Function* own = lowering.scope.functions->find(syntax.text); own != nullptr && !lowering.is_in_prelude())
    return lowering.expand(*own, syntax, false);
  if (is_reduction_call(syntax)) return lower_reduction(lowering, syntax);
  if (syntax.text == "nth") return lower_nth(lowering, syntax);
  if (syntax.text == "as_integer" && lowering.is_in_prelude()) return Lanes{{lowering.integer(syntax[0])}};
  if (syntax.text == "as_real" && lowering.is_in_prelude()) {
    return lowering.each_lane({lowering.lanes(syntax[0])}, syntax.site, [](Arithmetic& math, const Lanes& x) {
      return math.promote(x[0], std::max(x[0].type, Scalar::f32));
    });
  }
  if (syntax.text == "select") return lower_select(lowering, syntax);
  if (contains({"len", "stride", "byte_stride"}, syntax.text)) return lower_measure(lowering, syntax);
  if (syntax.text == "rand" || syntax.text == "randint") return lower_draw(lowering, syntax);
  if (const auto type = Type::named(syntax.text); type && type->length() > 1)
    return vector_literal(lowering, syntax, *type);
  const std::string_view name = without_speed_prefix(syntax.text);
  if (name == syntax.text) return library_call(lowering, syntax, name);
  Lanes rough = lowering.read(library_call(lowering, syntax, name), syntax.site);
  for (Lane& lane : rough) {
    if (lane.node->real) lane.node = lowering.graph.apply("$approximate", {lane.node});
  }
  return rough;
}

}  // namespace clrun
