#include "expr/lower/lower.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/limits.hpp"
#include "expr/ir/random.hpp"
#include "expr/lower/prelude.hpp"
#include "expr/lower/vector_functions.hpp"

namespace clrun {
namespace {

using Kind = Syntax::Kind;

/// native_sin and half_sin are sin: the reference is what they approximate.
std::string_view without_speed_prefix(std::string_view name) {
  for (const std::string_view prefix : {"native_", "half_", "fast_"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

void append(Strings& names, const Strings& more) { names.insert(names.end(), more.begin(), more.end()); }

}  // namespace

Value Lowering::value(const Syntax& syntax) {
  if (++depth_ > 2 * limits::expression_depth || ++operations_ > limits::expression_operations) {
    place_of(syntax.site)
        .refuse("the expression is too large once its functions are expanded; the limit is {} operations, {} deep",
                limits::expression_operations, 2 * limits::expression_depth);
  }
  Value result = dispatch(syntax);
  --depth_;
  return result;
}

Value Lowering::dispatch(const Syntax& syntax) {
  switch (syntax.kind) {
    case Kind::number: return Lanes{Arithmetic(graph_, guard_, syntax.site).constant(syntax.number)};
    case Kind::name: return name(syntax);
    case Kind::parentheses: return value(syntax[0]);
    case Kind::unary: return unary(syntax);
    case Kind::binary: return syntax.text == "&&" || syntax.text == "||" ? logical(syntax) : binary(syntax);
    case Kind::conditional: return conditional(syntax);
    case Kind::call: return call(syntax);
    case Kind::subscript: return subscript(syntax);
    case Kind::member: return member(syntax);
    case Kind::loop: return loop(syntax);
    case Kind::let: {
      const Nested nested(*this);
      bind(syntax[0].text, value(syntax[0][0]));
      return value(syntax[1]);
    }
    default: syntax.site.refuse("a range belongs at the start of sum, product, min, max, count, any or all");
  }
}

Lane Lowering::scalar(const Syntax& syntax) {
  const Lanes all = lanes(syntax);
  if (all.size() != 1)
    place_of(syntax.site).refuse("one value is needed here, but this has {}; name a lane or a field", all.size());
  return all[0];
}

Ref Lowering::integer(const Syntax& syntax) {
  const Lane lane = scalar(syntax);
  if (!lane.node->real) return lane.node;
  if (!is_plain_arithmetic(lane.node))
    place_of(syntax.site).refuse("an integer is needed here, but this is a float; write int(...)");
  const Number number{Scalar::f64, plain_value(lane.node)};
  return graph_.integer(place_of(syntax.site).blame([&] { return number.fitted(Scalar::i64).cell; }));
}

const Lowering::Local* Lowering::local(std::string_view name) const {
  for (size_t i = locals_.size(); i-- > first_visible_;) {
    if (locals_[i].name == name) return &locals_[i];
  }
  return nullptr;
}

Value Lowering::name(const Syntax& syntax) {
  if (const Local* found = local(syntax.text)) return found->value;
  if (const std::optional<WholeBuffer> whole = buffer(syntax)) return *whole;
  for (const std::span<const Constant> constants : {std::span(scope_.constants), prelude_constants()}) {
    if (const Constant* constant = find_named(constants, syntax.text))
      return Lanes{Arithmetic(graph_, guard_, syntax.site).constant(constant->value)};
  }
  Strings known = names_of(std::span(locals_).subspan(first_visible_));
  append(known, names_of(scope_.constants));
  append(known, scope_.buffers);
  syntax.site.refuse("unknown name '{}'{}", syntax.text, suggestion(syntax.text, known));
}

Lanes Lowering::each_lane(const std::vector<Lanes>& operands, const Site& site,
                          const std::function<Lane(Arithmetic&, const Lanes&)>& operation) {
  return place_of(site).blame([&] {
    const size_t width = common_width(operands);
    Arithmetic math(graph_, guard_, place_of(site));
    Lanes result;
    for (size_t lane = 0; lane < width; ++lane) {
      Lanes picked;
      for (const Lanes& operand : operands) picked.push_back(operand[lane % operand.size()]);
      result.push_back(operation(math, picked));
    }
    return result;
  });
}

Lanes Lowering::unary(const Syntax& syntax) {
  const std::vector<Lanes> operands{lanes(syntax[0])};
  note_differences(syntax.text, operands, differences);
  return each_lane(operands, syntax.site,
                   [&](Arithmetic& math, const Lanes& x) { return math.unary(syntax.text, x[0]); });
}

Lanes Lowering::binary(const Syntax& syntax) {
  const std::vector<Lanes> operands{lanes(syntax[0]), lanes(syntax[1])};
  note_differences(syntax.text, operands, differences);
  Lanes result = each_lane(operands, syntax.site,
                           [&](Arithmetic& math, const Lanes& x) { return math.binary(syntax.text, x[0], x[1]); });
  // N / 2 may well be meant as C has it. 1 / 3 and 1 / N never are, where a float is wanted.
  const Syntax& dividend = syntax[0].kind == Kind::unary ? syntax[0][0] : syntax[0];
  for (Lane& lane : result)
    lane.truncated &= dividend.kind == Kind::number && (syntax[1].kind == Kind::number || lane.node->is_integer(0));
  return result;
}

Lanes Lowering::guarded(const Syntax& syntax, Ref condition) {
  const Nested nested(*this);
  assume(condition);
  return lanes(syntax);
}

Lanes Lowering::logical(const Syntax& syntax) {
  const bool both = syntax.text == "&&";
  const Lanes left = lanes(syntax[0]);
  Ref goes_on = graph_.integer(0);
  for (const Lane& lane : left)
    goes_on = graph_.either(goes_on, both ? graph_.truth(lane.node) : graph_.is_not(graph_.truth(lane.node)));
  return each_lane({left, guarded(syntax[1], goes_on)}, syntax.site, [&](Arithmetic&, const Lanes& x) {
    return Lane::of_test(graph_.apply(both ? "&" : "|", {graph_.truth(x[0].node), graph_.truth(x[1].node)}));
  });
}

Lanes Lowering::conditional(const Syntax& syntax) {
  const Lanes condition = lanes(syntax[0]);
  note_differences("?", {condition}, differences);
  Ref some_hold = graph_.integer(0);
  Ref some_fail = graph_.integer(0);
  for (const Lane& lane : condition) {
    some_hold = graph_.either(some_hold, graph_.truth(lane.node));
    some_fail = graph_.either(some_fail, graph_.is_not(graph_.truth(lane.node)));
  }
  return each_lane({condition, guarded(syntax[1], some_hold), guarded(syntax[2], some_fail)}, syntax.site,
                   [&](Arithmetic& math, const Lanes& x) { return math.select(graph_.truth(x[0].node), x[1], x[2]); });
}

std::vector<Lanes> Lowering::arguments(const Syntax& call, size_t least, size_t most) {
  require_arguments(call, least, most);
  std::vector<Lanes> values;
  for (const Syntax& argument : call.children) values.push_back(lanes(argument));
  return values;
}

void Lowering::require_arguments(const Syntax& call, size_t least, size_t most) const {
  const size_t given = call.children.size();
  if (given < least || given > most) {
    place_of(call.site).refuse("{} takes {}, not {}", call.text, counted(std::clamp(given, least, most), "argument"),
                               given);
  }
}

Value Lowering::call(const Syntax& syntax) {
  if (const Function* own = find_named(scope_.functions, syntax.text); own != nullptr && built_in_call_ == nullptr)
    return expand(*own, syntax, false);
  if (is_reduction(syntax)) return reduction(syntax);
  if (syntax.text == "nth") return nth(syntax);
  if (syntax.text == "as_integer" && built_in_call_ != nullptr) return Lanes{{integer(syntax[0])}};
  if (syntax.text == "as_real" && built_in_call_ != nullptr) {
    return each_lane({lanes(syntax[0])}, syntax.site, [](Arithmetic& math, const Lanes& x) {
      return math.promote(x[0], std::max(x[0].type, Scalar::f32));
    });
  }
  if (syntax.text == "select") return select(syntax);
  if (syntax.text == "len") return length(syntax);
  if (syntax.text == "rand" || syntax.text == "randint") return draw(syntax);
  if (const auto type = Type::named(syntax.text); type && type->length() > 1) return vector_literal(syntax, *type);
  const std::string_view name = without_speed_prefix(syntax.text);
  if (name == syntax.text) return library_call(syntax, name);
  Lanes rough = read(library_call(syntax, name), syntax.site);
  for (Lane& lane : rough) {
    if (lane.node->real) lane.node = graph_.apply("$approximate", {lane.node});
  }
  return rough;
}

Value Lowering::library_call(const Syntax& syntax, std::string_view name) {
  const std::span<const Function> prelude = prelude_functions();
  if (const Function* function = find_named(prelude, name)) return expand(*function, syntax, true);
  const std::span<const VectorFunction> whole = vector_functions();
  if (const VectorFunction* function = find_named(whole, name)) {
    const std::vector<Lanes> given = arguments(syntax, function->arity, function->arity);
    Arithmetic math(graph_, guard_, place_of(syntax.site));
    return place_of(syntax.site).blame([&] { return function->call(math, given); });
  }
  return builtin_call(syntax, name);
}

Value Lowering::expand(const Function& function, const Syntax& call, bool built_in) {
  require_arguments(call, function.parameters.size(), function.parameters.size());
  if (std::ranges::find(expanding_, &function) != expanding_.end())
    call.site.refuse("{} calls itself; write a loop(...) instead", function.name);
  std::vector<Value> arguments;
  for (const Syntax& argument : call.children) arguments.push_back(value(argument));
  const Nested nested(*this);
  first_visible_ = locals_.size();
  expanding_.push_back(&function);
  if (built_in) built_in_call_ = &place_of(call.site);
  for (size_t i = 0; i < arguments.size(); ++i) bind(function.parameters[i], std::move(arguments[i]));
  return value(function.body);
}

Lanes Lowering::builtin_call(const Syntax& syntax, std::string_view name) {
  const std::optional<size_t> arity = Arithmetic::arity_of(name);
  if (!arity) {
    if (contains(scope_.buffers, name)) syntax.site.refuse("{0} is a buffer; write {0}[...]", name);
    Strings known = names_of(scope_.functions);
    append(known, {"sum", "product", "count", "any", "all", "nth", "len", "loop", "select", "rand", "randint"});
    append(known, names_of(vector_functions()));
    append(known, names_of(prelude_functions()));
    append(known, Arithmetic::function_names());
    syntax.site.refuse("unknown function '{}'{}", syntax.text, suggestion(name, known));
  }
  const bool folds = name == "min" || name == "max";
  const std::vector<Lanes> given = arguments(syntax, *arity, folds ? SIZE_MAX : *arity);
  if (const std::optional<Type> type = name.starts_with("as_") ? Type::named(name.substr(3)) : std::nullopt) {
    if (const std::optional<Lanes> repacked = Arithmetic(graph_, guard_, syntax.site).repack(given[0], *type))
      return *repacked;
  }
  if (name == "bitselect") note_differences(name, given, differences);
  return each_lane(given, syntax.site, [&](Arithmetic& math, const Lanes& x) {
    if (!folds) return math.call(name, x);
    Lane lane = x[0];
    for (const Lane& next : std::span(x).subspan(1))
      lane = math.call(built_in_call_ == nullptr ? Arithmetic::ordering(name, {lane, next}) : name, {lane, next});
    return lane;
  });
}

Lanes Lowering::select(const Syntax& syntax) {
  const std::vector<Lanes> given = arguments(syntax, 3, 3);
  return each_lane(given, syntax.site, [&](Arithmetic& math, const Lanes& x) {
    return math.select(given[2].size() == 1 ? graph_.truth(x[2].node) : math.selects(x[2]), x[1], x[0]);
  });
}

Lanes Lowering::vector_literal(const Syntax& syntax, const Type& type) {
  Lanes parts;
  for (const Syntax& argument : syntax.children) std::ranges::copy(lanes(argument), std::back_inserter(parts));
  if (parts.size() == 1) parts.resize(type.length(), Lane(parts[0]));
  if (parts.size() != type.length())
    syntax.site.refuse("{} takes 1 or {} values, not {}", type.name(), type.length(), parts.size());
  return each_lane({parts}, syntax.site, [&](Arithmetic& math, const Lanes& x) {
    const bool narrow_float = type.scalar() == Scalar::f16 || type.scalar() == Scalar::f32;
    return narrow_float ? math.promote(x[0], type.scalar()) : math.cast(x[0], type.scalar());
  });
}

Lanes Lowering::draw(const Syntax& syntax) {
  if (!random) syntax.site.refuse("{} works only in a buffer's \"expr\", outside loop(...)", syntax.text);
  require_arguments(syntax, 2, 2);
  const Ref bits = random_bits(graph_, mix(random->key, draws_++), random->counter);
  if (syntax.text == "randint")
    return {{uniform_integer(graph_, bits, integer(syntax[0]), integer(syntax[1])), Scalar::i64}};
  const Scalar type = is_float(random->type) ? random->type : Scalar::f64;
  return each_lane({{scalar(syntax[0])}, {scalar(syntax[1])}}, syntax.site, [&](Arithmetic& math, const Lanes& x) {
    return Lane{uniform_real(graph_, bits, math.promote(x[0], type).node, math.promote(x[1], type).node, type), type};
  });
}

}  // namespace clrun
