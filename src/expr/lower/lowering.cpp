#include "expr/lower/lowering.hpp"

#include <algorithm>

#include "core/base/limits.hpp"
#include "expr/lower/access.hpp"
#include "expr/lower/calls.hpp"
#include "expr/lower/loops.hpp"
#include "expr/lower/prelude.hpp"
#include "expr/lower/vector_functions.hpp"

namespace clrun {
namespace {

using Kind = Syntax::Kind;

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
    case Kind::number: return Lanes{math(syntax.site).constant(syntax.number)};
    case Kind::name: return name(syntax);
    case Kind::parentheses: return value(syntax[0]);
    case Kind::unary: return unary(syntax);
    case Kind::binary: return syntax.text == "&&" || syntax.text == "||" ? logical(syntax) : binary(syntax);
    case Kind::conditional: return conditional(syntax);
    case Kind::call: return lower_call(*this, syntax);
    case Kind::subscript: return lower_subscript(*this, syntax);
    case Kind::member: return lower_member(*this, syntax);
    case Kind::loop: return lower_loop(*this, syntax);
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
  return graph.integer(place_of(syntax.site).blame([&] { return number.fitted(Scalar::i64).cell; }));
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
  for (const Constants* constants : {&scope.constants, &prelude_constants()}) {
    if (const Constant* constant = constants->find(syntax.text))
      return Lanes{math(syntax.site).constant(constant->value)};
  }
  Strings known = names_of(std::span(locals_).subspan(first_visible_));
  append(known, names_of(scope.constants));
  append(known, scope.buffers.items());
  syntax.site.refuse("unknown name '{}'{}", syntax.text, suggestion(syntax.text, known));
}

Lanes Lowering::each_lane(const std::vector<Lanes>& operands, const Site& site,
                          const std::function<Lane(Arithmetic&, const Lanes&)>& operation) {
  return place_of(site).blame([&] {
    const size_t width = common_width(operands);
    Arithmetic arithmetic = math(place_of(site));
    Lanes result;
    for (size_t lane = 0; lane < width; ++lane) {
      Lanes picked;
      for (const Lanes& operand : operands) picked.push_back(operand[lane % operand.size()]);
      result.push_back(operation(arithmetic, picked));
    }
    return result;
  });
}

Lanes Lowering::unary(const Syntax& syntax) {
  const std::vector<Lanes> operands{lanes(syntax[0])};
  note_differences(syntax.text, operands, differences);
  return each_lane(operands, syntax.site, [&](Arithmetic& c, const Lanes& x) { return c.unary(syntax.text, x[0]); });
}

Lanes Lowering::binary(const Syntax& syntax) {
  const std::vector<Lanes> operands{lanes(syntax[0]), lanes(syntax[1])};
  note_differences(syntax.text, operands, differences);
  Lanes result = each_lane(operands, syntax.site,
                           [&](Arithmetic& c, const Lanes& x) { return c.binary(syntax.text, x[0], x[1]); });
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
  Ref goes_on = graph.integer(0);
  for (const Lane& lane : left)
    goes_on = graph.either(goes_on, both ? graph.truth(lane.node) : graph.is_not(graph.truth(lane.node)));
  return each_lane({left, guarded(syntax[1], goes_on)}, syntax.site, [&](Arithmetic&, const Lanes& x) {
    return Lane::of_test(graph.apply(both ? "&" : "|", {graph.truth(x[0].node), graph.truth(x[1].node)}));
  });
}

Lanes Lowering::conditional(const Syntax& syntax) {
  const Lanes condition = lanes(syntax[0]);
  note_differences("?", {condition}, differences);
  note_choice(*this, syntax.site, condition, "takes the first branch of ?:", "takes the second branch of ?:");
  Ref some_hold = graph.integer(0);
  Ref some_fail = graph.integer(0);
  for (const Lane& lane : condition) {
    some_hold = graph.either(some_hold, graph.truth(lane.node));
    some_fail = graph.either(some_fail, graph.is_not(graph.truth(lane.node)));
  }
  return each_lane({condition, guarded(syntax[1], some_hold), guarded(syntax[2], some_fail)}, syntax.site,
                   [&](Arithmetic& c, const Lanes& x) { return c.select(graph.truth(x[0].node), x[1], x[2]); });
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

Value Lowering::expand(const Function& function, const Syntax& call, bool built_in) {
  require_arguments(call, function.parameters.size(), function.parameters.size());
  if (std::ranges::find(expanding_, &function) != expanding_.end())
    call.site.refuse("{} calls itself; write a loop(...) instead", function.name);
  std::vector<Value> arguments;
  for (const Syntax& argument : call.children) arguments.push_back(value(argument));
  if (built_in && gathers_branches) {
    std::vector<Lanes> given;
    for (const Value& argument : arguments) given.push_back(read(argument, call.site));
    note_call(*this, call, given);
  }
  const Nested nested(*this);
  first_visible_ = locals_.size();
  expanding_.push_back(&function);
  if (built_in) built_in_call_ = &place_of(call.site);
  for (size_t i = 0; i < arguments.size(); ++i) bind(function.parameters[i], std::move(arguments[i]));
  return value(function.body);
}

std::optional<WholeBuffer> Lowering::buffer(const Syntax& syntax) {
  const auto is_buffer = [&](const std::string& name) { return !is_bound(name) && scope.buffers.contains(name); };
  if (syntax.kind == Kind::name && is_buffer(syntax.text)) return open(syntax, reading);
  if (syntax.kind != Kind::member || is_bound(syntax[0].text)) return std::nullopt;
  const bool before = syntax[0].is(Kind::name, "before");
  const bool of_reference = syntax[0].is(Kind::name, "reference");
  if (!before && !of_reference && !syntax[0].is(Kind::name, "after")) return std::nullopt;
  if (!scope.buffers.contains(syntax.text))
    syntax.site.refuse("there is no buffer '{}'{}", syntax.text, suggestion(syntax.text, scope.buffers.items()));
  if (of_reference)
    return WholeBuffer{syntax.site.blame([&] { return scope.contents(syntax.text, Moment::reference); }), false};
  return open(syntax, before ? Reading::before : std::max(reading, Reading::after));
}

WholeBuffer Lowering::open(const Syntax& name, Reading how) {
  ContentsPtr contents = how < Reading::after ? scope.contents(name.text, Moment::before) : nullptr;
  if (!contents && how == Reading::before) {
    name.site.refuse("{0} is an output, so it held nothing before the run; write after.{0} for what the kernel wrote",
                     name.text);
  }
  if (!contents) contents = scope.contents(name.text, how == Reading::shape ? Moment::shape : Moment::after);
  return {contents, how == Reading::checked};
}

Lanes Lowering::read(const Value& value, const Site& site) {
  if (const auto* whole = std::get_if<WholeBuffer>(&value)) {
    place_of(site).refuse("{0} is a whole buffer; write {0}[i] for an element, or sum({0})", whole->contents->name);
  }
  const auto* place = std::get_if<Place>(&value);
  return place == nullptr ? std::get<Lanes>(value) : read(*place, place->contents->poison ? faults_on_poison : 0, site);
}

Lanes Lowering::read(const Place& place, uint8_t flags, const Site& site) {
  if (place.checked && !contains(subjects, place.contents->name)) subjects.push_back(place.contents->name);
  if (place.checked && place.contents->coverage) flags |= records_coverage;
  Lanes lanes;
  for (const Leaf& leaf : place.type.leaves()) {
    const Ref number = graph.add(place.leaf, graph.size(lanes.size()));
    lanes.push_back(
        {graph.load(place.contents, place.index, number, flags, guard_, place_of(site)), read_as(leaf.scalar)});
  }
  return lanes;
}

}  // namespace clrun
