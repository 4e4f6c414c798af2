#include "expr/lower/claim.hpp"

#include <algorithm>

#include "core/base/limits.hpp"
#include "expr/lower/access.hpp"

namespace clrun {
namespace {

using Kind = Syntax::Kind;

class ClaimBuilder {
 public:
  ClaimBuilder(const Scope& scope, Graph& graph, const std::function<Cell(Ref)>& value_of)
      : scope_(scope), value_of_(value_of), graph_(graph), lowering_(graph_, scope) {
    claim_.where = graph_.integer(1);
  }

  Claim build(const Check& syntax) {
    const bool assigns = syntax.that.kind == Kind::assignment;
    const Syntax& left = assigns ? syntax.that[0] : syntax.that;
    if (syntax.ranges) {
      for (const Syntax& range : syntax.ranges->children) bind_range(range);
    }
    bind_subscripts(left, {});
    if (claim_.space.volume() > static_cast<double>(limits::check_elements)) {
      syntax.that.site.refuse("the check ranges over {:.3g} elements; the limit is {}", claim_.space.volume(),
                              limits::check_elements);
    }
    if (syntax.where) {
      lowering_.reading = assigns ? Reading::before_unless_output : Reading::after;
      restrict_to(lowering_.truth(*syntax.where));
    }
    lowering_.reading = Reading::checked;
    if (assigns) {
      lower_assignment(syntax.that);
    } else {
      lower_condition(syntax.that);
    }
    if (syntax.repeat && !claim_.target)
      syntax.repeat->site.refuse("\"repeat\" needs an assignment to a buffer, such as a[i] = a[i] * 0.5");
    for (const std::vector<Syntax>* amounts : {&syntax.ulp, &syntax.abs, &syntax.rel}) {
      if (!amounts->empty() && !assigns)
        amounts->front().site.refuse("a tolerance needs two sides to compare, as in y[i] = x[i]");
      if (amounts->size() > 1 && amounts->size() != claim_.left.size()) {
        amounts->front().site.refuse("this list has {} amounts, but the check compares {}", amounts->size(),
                                     counted(claim_.left.size(), "lane"));
      }
    }
    claim_.differences = lowering_.differences;
    claim_.subjects = lowering_.subjects;
    if (claim_.target) leave_out_unstored_lanes();
    return claim_;
  }

 private:
  void restrict_to(Ref condition) {
    claim_.where = graph_.both(claim_.where, condition);
    lowering_.assume(condition);
  }

  void bind(const std::string& name, Ref variable, Ref value) {
    claim_.space.variables.push_back(variable);
    claim_.indices.push_back({name, value});
    lowering_.bind(name, Lanes{{value}});
  }

  /// The largest value of `node` over the indices so far.
  Cell largest(Ref node) {
    if (!node->free.empty()) node = graph_.select(claim_.where, node, graph_.integer(0));
    for (const Ref variable : Refs(node->free)) {
      node = graph_.reduce("max", {variable, graph_.integer(variable->range.low),
                                   graph_.integer(variable->range.high + 1), node, graph_.integer(1)});
    }
    return value_of_(node);
  }

  void bind_range(const Syntax& range) {
    if (lowering_.is_bound(range.text)) range.site.refuse("'{}' has a range already", range.text);
    const Ref first = lowering_.integer(range[0]);
    const Ref end = lowering_.integer(range[1]);
    if (first->free.empty() && end->free.empty()) {
      const Cell low = largest(first);
      const Ref variable = graph_.variable(range.text, {low, std::max({low, largest(end), INT64_MIN + 1}) - 1});
      return bind(range.text, variable, variable);
    }
    // A range that moves with an earlier index runs as far as its longest, with the excess masked.
    const Ref length = graph_.subtract(end, first);
    const Ref offset = graph_.counter("", static_cast<size_t>(std::max<Cell>(largest(length), 0)));
    bind(range.text, offset, graph_.add(first, offset));
    restrict_to(graph_.less(offset, length));
  }

  /// Gives each unbound name that is a whole subscript the range of its dimension. `inner` are the names bound within.
  void bind_subscripts(const Syntax& syntax, Strings inner) {
    if (syntax.kind == Kind::let) {
      Strings with_binding = inner;
      with_binding.push_back(syntax[0].text);
      bind_subscripts(syntax[1], with_binding);
      return bind_subscripts(syntax[0], inner);
    }
    for (const Syntax& child : syntax.kind == Kind::loop ? syntax[0].children : syntax.children) {
      if (child.kind == Kind::range || child.kind == Kind::binding) inner.push_back(child.text);
    }
    for (const Syntax& child : syntax.children) {
      if (&child == syntax.children.data() || syntax.kind != Kind::subscript || child.kind != Kind::name) {
        bind_subscripts(child, inner);
      } else if (!contains(inner, child.text) && !lowering_.is_bound(child.text) &&
                 !scope_.buffers.contains(child.text)) {
        bind_subscript(syntax, static_cast<size_t>(&child - syntax.children.data()) - 1);
      }
    }
  }

  void bind_subscript(const Syntax& subscript, size_t axis) {
    const Syntax& name = subscript[axis + 1];
    if (scope_.constants.contains(name.text)) {
      name.site.refuse(
          "'{0}' is a param or loop variable, so this would check one element; write [({0})] if that is meant, or use "
          "another name",
          name.text);
    }
    const size_t extent = extent_of(subscript, axis);
    const Ref variable = graph_.counter(name.text, extent);
    bind(name.text, variable, variable);
  }

  size_t extent_of(const Syntax& subscript, size_t axis) {
    const Value base = lowering_.value(subscript[0]);
    if (const auto* whole = std::get_if<WholeBuffer>(&base)) {
      const Layout& layout = whole->contents->layout;
      const size_t taken = element_subscripts(layout, subscript.children.size() - 1);
      if (axis >= taken) return layout.type().length();
      return taken == 1 || axis >= layout.shape().size() ? layout.count() : layout.shape()[axis];
    }
    if (const auto* lanes = std::get_if<Lanes>(&base)) return lanes->size();
    // Lowering refuses whatever takes no such subscript, so the extent does not matter there.
    Type type = std::holds_alternative<Place>(base) ? std::get<Place>(base).type : Type();
    for (; axis > 0 && type.kind() == Type::Kind::array; --axis) type = Type(type.element());
    return type.length();
  }

  void lower_assignment(const Syntax& that) {
    const Value left = lowering_.value(that[0]);
    if (const auto* place = std::get_if<Place>(&left)) {
      claim_.target = *place;
      claim_.streams = place->index == claim_.space.position(graph_);
    }
    claim_.left = claim_.target ? lowering_.read(*claim_.target, claim_.streams ? streamed : 0, that[0].site)
                                : lowering_.read(left, that[0].site);
    lowering_.reading = Reading::before;
    lowering_.reduces_by_lane = claim_.left.size() > 1;
    lowering_.gathers_branches = true;
    claim_.right = lowering_.lanes(that[1]);
    std::ranges::copy_if(lowering_.branches, std::back_inserter(claim_.branches), [&](const Branch& branch) {
      return std::ranges::all_of(branch.is_taken->free, [&](Ref variable) {
        return std::ranges::count(claim_.space.variables, variable) > 0;
      });
    });
    note_differences("=", {claim_.right}, lowering_.differences);
    if (claim_.left.size() == 4 && claim_.right.size() == 3 && that[1].is(Kind::call, "cross"))
      claim_.right.push_back({graph_.real(0), Scalar::f32});
    if (claim_.right.size() == 1) claim_.right.resize(claim_.left.size(), Lane(claim_.right[0]));
    if (claim_.left.size() == 1 && !claim_.target) claim_.left.resize(claim_.right.size(), Lane(claim_.left[0]));
    if (claim_.left.size() != claim_.right.size())
      that.site.refuse("the left side has {} and the right side {}", counted(claim_.left.size(), "lane"),
                       claim_.right.size());
    Arithmetic math(graph_, claim_.where, that.site);
    for (size_t lane = 0; lane < claim_.left.size(); ++lane) {
      if (claim_.left[lane].node->real)
        claim_.right[lane] = that[1].site.blame([&] {
          const Lane real =
              math.to_be_rounded(claim_.right[lane], claim_.target ? claim_.left[lane].type : Scalar::f64);
          return Lane{real.node, Scalar::f64};
        });
    }
  }

  /// A lane that an image does not store reads the same whatever was written to it.
  void leave_out_unstored_lanes() {
    Place& target = *claim_.target;
    const std::vector<bool>& stored = target.contents->stored_lanes;
    if (stored.size() != claim_.left.size()) return;
    size_t lanes = stored.size();
    while (!stored[lanes - 1]) --lanes;
    claim_.left.resize(lanes);
    claim_.right.resize(lanes);
    target.type = Type::vector(target.type.scalar(), lanes);
    // Those before a stored one, as in the order RA, read as 0.
    for (size_t lane = 0; lane < lanes; ++lane) {
      if (!stored[lane]) claim_.right[lane].node = graph_.constant(0, claim_.right[lane].node->real);
    }
  }

  void lower_condition(const Syntax& that) {
    claim_.left = lowering_.lanes(that);
    // y[i] == a ? b : c and y[i] == a & b compare first, and might then hold whatever y is.
    const bool compares_first =
        !that.children.empty() && that[0].is(Kind::binary, "==") &&
        (that.kind == Kind::conditional
             ? !claim_.left[0].node->is_truth()
             : that.kind == Kind::binary && contains({"&", "|", "^"}, that.text) && that[1].kind != Kind::binary);
    if (compares_first) that[0].site.refuse("== binds tighter than '{}'; write = here, or add parentheses", that.text);
    for (Lane& lane : claim_.left) {
      if (lane.node->real)
        that.site.refuse("this is a value, not a check; write y[i] = ..., or a condition such as y[i] >= 0");
      lane = {graph_.truth(lane.node)};
    }
  }

  const Scope& scope_;
  const std::function<Cell(Ref)>& value_of_;
  Graph& graph_;
  Lowering lowering_;
  Claim claim_;
};

}  // namespace

Refs Claim::roots() const {
  Refs nodes{where};
  for (const Lanes* side : {&left, &right}) std::ranges::copy(nodes_of(*side), std::back_inserter(nodes));
  return nodes;
}

Claim lower_claim(const Check& syntax, const Scope& scope, Graph& graph, const std::function<Cell(Ref)>& value_of) {
  return ClaimBuilder(scope, graph, value_of).build(syntax);
}

}  // namespace clrun
