#include "expr/ir/graph.hpp"

#include <algorithm>
#include <deque>
#include <tuple>
#include <unordered_set>

#include "core/base/hash.hpp"
#include "core/base/limits.hpp"
#include "expr/ir/simplify.hpp"

namespace clrun {
namespace {

// Passes recurse over the graph, so its depth is what protects the stack.
constexpr size_t deepest = 8 * limits::expression_depth;
constexpr size_t most_nodes = 10 * limits::expression_operations;

Node node_of(Op op, bool real, Refs args, const Site& site = {}) {
  Node node;
  node.op = op;
  node.real = real;
  node.args = std::move(args);
  node.site = site;
  return node;
}

Refs unbound_variables(const Node& node) {
  Refs free = free_variables(node.args);
  if (node.is_reduction()) std::erase(free, Reduction::of(&node).variable);
  if (node.op == Op::loop) {
    for (const Ref variable : Loop::of(&node).variables) std::erase(free, variable);
  }
  return free;
}

bool may_fault(const Node& node) {
  return node.op == Op::loop || (node.has_guard() && !node.guard()->is_integer(0)) ||
         std::ranges::any_of(node.args, &Node::may_fault);
}

bool last_bits_vary(const Node& node) {
  if (!node.real) return false;
  const bool rounds = node.builtin != nullptr && node.builtin->ulp > 0;
  const bool library_function = node.op == Op::apply && node.builtin->role == Role::other && node.builtin->ulp > 0.5;
  return (node.op == Op::reduce && rounds) || library_function ||
         std::ranges::any_of(sources_of(&node), &Node::last_bits_vary);
}

}  // namespace

bool Node::depends_on(Ref variable) const { return std::ranges::find(free, variable) != free.end(); }

const Traits& Node::traits() const {
  static constexpr Traits none;
  return op == Op::apply ? builtin->traits : none;
}

Reduction Reduction::of(Ref node) {
  invariant(node->is_reduction(), "a node is a reduction");
  return {node->args[0], node->args[1], node->args[2], node->args[3], node->args[4]};
}

Loop Loop::of(Ref node) {
  invariant(node->op == Op::loop, "a node is a loop");
  const auto count = static_cast<ptrdiff_t>(node->args.size() - 2) / 3;
  const auto part = [&](ptrdiff_t n) {
    return Refs(node->args.begin() + 2 + n * count, node->args.begin() + 2 + (n + 1) * count);
  };
  return {node->args[0], node->args[1], part(0), part(1), part(2)};
}

bool Loop::is_counted() const {
  // What decides the condition: itself, the start and update of each variable that it reads, and so on.
  Refs deciding{condition};
  std::vector<bool> taken(variables.size());
  for (size_t next = 0; next < deciding.size(); ++next) {
    for (size_t i = 0; i < variables.size(); ++i) {
      if (taken[i] || !deciding[next]->depends_on(variables[i])) continue;
      taken[i] = true;
      deciding.insert(deciding.end(), {starts[i], updates[i]});
    }
  }
  return std::ranges::none_of(nodes_under(deciding), [](Ref node) { return node->real || node->op == Op::load; });
}

struct Graph::Store {
  struct HashNode {
    size_t operator()(Ref node) const {
      uint64_t hash = mix(static_cast<uint64_t>(node->value), std::hash<const void*>{}(node->builtin));
      for (const Ref arg : node->args) hash = mix(hash, arg->id);
      return hash;
    }
  };

  struct SameNode {
    bool operator()(Ref a, Ref b) const {
      const auto identity = [](Ref n) {
        return std::tie(n->op, n->real, n->args, n->value, n->type, n->builtin, n->contents);
      };
      return identity(a) == identity(b);
    }
  };

  std::deque<Node> nodes;
  std::unordered_set<Ref, HashNode, SameNode> known;
};

Graph::Graph() : store_(std::make_unique<Store>()) {}
Graph::~Graph() = default;

Graph::Scratch::Scratch(Graph& graph) : graph_(graph), kept_(graph.store_->nodes.size()) {}

Graph::Scratch::~Scratch() {
  for (Store& store = *graph_.store_; store.nodes.size() > kept_; store.nodes.pop_back()) {
    if (store.nodes.back().op != Op::variable) store.known.erase(&store.nodes.back());
  }
}

Ref Graph::make(Node node) {
  if (const auto found = store_->known.find(&node); found != store_->known.end()) return *found;
  node.may_fault = may_fault(node);
  node.range = range_of(node);
  if (const Ref simpler = simplified(*this, node)) return simpler;
  node.id = store_->nodes.size();
  node.free = unbound_variables(node);
  node.reads_result =
      node.op == Op::load ? node.contents->is_result : std::ranges::any_of(sources_of(&node), &Node::reads_result);
  node.last_bits_vary = last_bits_vary(node);
  for (const Ref arg : node.args) node.depth = std::max(node.depth, arg->depth + 1);
  if (node.depth > deepest || node.id > most_nodes)
    refuse("the expression is too large once its functions are expanded");
  return *store_->known.insert(&store_->nodes.emplace_back(std::move(node))).first;
}

Ref Graph::constant(Cell value, bool real) {
  Node node = node_of(Op::constant, real, {});
  node.value = value;
  return make(std::move(node));
}

Ref Graph::variable(std::string name, Interval range, bool real) {
  Node& node = store_->nodes.emplace_back(node_of(Op::variable, real, {}));
  node.label = std::move(name);
  node.id = store_->nodes.size() - 1;
  node.value = static_cast<Cell>(node.id);
  node.range = range;
  node.free = {&node};
  return &node;
}

Ref Graph::variable_like(Ref other, Interval range) {
  variable(other->label, range);
  store_->nodes.back().value = other->value;
  return &store_->nodes.back();
}

Ref Graph::apply(std::string_view name, Refs args, Scalar type) {
  const Builtin* builtin = find_builtin(name, args[0]->real);
  if (builtin == nullptr) throw std::logic_error(fmt::format("no builtin '{}' for this kind of operand", name));
  return apply(*builtin, std::move(args), type);
}

Ref Graph::apply(const Builtin& builtin, Refs args, Scalar type) {
  invariant(args.size() == builtin.arity, "a builtin gets as many operands as it takes");
  const bool real = builtin.role == Role::select ? args[1]->real : builtin.gives_real;
  Node node = node_of(Op::apply, real, std::move(args));
  node.builtin = &builtin;
  node.type = builtin.role == Role::other || builtin.role == Role::wrap || (builtin.role == Role::abs && !real)
                  ? type
                  : Scalar::i64;
  return make(std::move(node));
}

Ref Graph::to_real(Ref x, Scalar from) {
  return x->real ? x : apply(from == Scalar::u64 && x->range.low < 0 ? "$unsigned_real" : "$real", {x});
}

Ref Graph::stored(Ref x, Scalar to) {
  if (info(to).size == sizeof(Cell)) return x;
  if (to == Scalar::bf16) return apply("$bfloat16", {x});
  return is_float(to) ? apply(to == Scalar::f32 ? "$float" : "$half", {x}) : apply("$wrap", {x}, to);
}

Ref Graph::truncated(Ref x, Scalar to) {
  return x->real ? apply(to == Scalar::u64 ? "$unsigned_truncate" : "$truncate", {x}) : x;
}

Ref Graph::load(const ContentsPtr& contents, Ref index, Ref leaf, uint8_t flags, Ref guard, const Site& site) {
  // The leaves that one subscript can reach all have the same type.
  const Scalar type = contents->layout.type().leaves().at(static_cast<size_t>(leaf->range.low)).scalar;
  Node node = node_of(Op::load, is_float(type), {index, leaf}, site);
  if ((flags & (faults_on_poison | records_coverage)) != 0) node.args.push_back(guard);
  node.contents = contents;
  node.type = type;
  node.value = flags;
  return make(std::move(node));
}

Ref Graph::check_index(Ref index, Ref extent, Ref guard, std::string label, const Site& site) {
  Node node = node_of(Op::check_index, false, {index, extent, guard}, site);
  node.label = std::move(label);
  return make(std::move(node));
}

Ref Graph::check_divisor(Ref divisor, Ref guard, const Site& site) {
  return make(node_of(Op::check_divisor, false, {divisor, guard}, site));
}

Ref Graph::variable_over(std::string name, Ref first, Ref end) {
  return variable(std::move(name), {first->range.low, std::max(end->range.high, INT64_MIN + 1) - 1});
}

Ref Graph::reduce(std::string_view combiner, const Reduction& over) {
  Node node = node_of(Op::reduce, over.body->real, {over.variable, over.first, over.end, over.body, over.guard});
  node.builtin = find_builtin(combiner, node.real);
  return make(std::move(node));
}

Ref Graph::nth(const Reduction& over, Ref rank) {
  return make(node_of(Op::nth, over.body->real, {over.variable, over.first, over.end, over.body, over.guard, rank}));
}

Ref Graph::span(const Builtin& combiner, const ContentsPtr& tree, Ref first, Ref end) {
  Node node = node_of(Op::span, combiner.gives_real, {first, end});
  node.builtin = &combiner;
  node.contents = tree;
  return make(std::move(node));
}

Ref Graph::loop(const Loop& loop, const Site& site) {
  Refs args{loop.condition, loop.result};
  for (const Refs* part : {&loop.variables, &loop.starts, &loop.updates})
    args.insert(args.end(), part->begin(), part->end());
  return make(node_of(Op::loop, loop.result->real, std::move(args), site));
}

Ref Graph::rebuild(Ref node, Refs args) {
  if (args == node->args) return node;
  Node copy = *node;
  copy.args = std::move(args);
  copy.depth = 0;
  return make(std::move(copy));
}

Ref Graph::rebuild(Ref node, const Reduction& over) {
  Refs args{over.variable, over.first, over.end, over.body, over.guard};
  if (node->op == Op::nth) args.push_back(node->rank());
  return rebuild(node, std::move(args));
}

Ref substitute(Graph& graph, Ref node, Replacements& done) {
  if (const auto found = done.find(node); found != done.end()) return found->second;
  Refs args;
  for (const Ref arg : node->args) args.push_back(substitute(graph, arg, done));
  return done[node] = graph.rebuild(node, std::move(args));
}

Refs free_variables(const Refs& nodes) {
  Refs free;
  for (const Ref node : nodes) free.insert(free.end(), node->free.begin(), node->free.end());
  std::ranges::sort(free, {}, [](Ref variable) { return std::pair(variable->value, variable->id); });
  free.erase(std::unique(free.begin(), free.end()), free.end());
  return free;
}

Refs nodes_under(const Refs& roots) {
  Refs nodes;
  std::unordered_set<Ref> seen;
  const std::function<void(Ref)> visit = [&](Ref node) {
    if (!seen.insert(node).second) return;
    std::ranges::for_each(node->args, visit);
    nodes.push_back(node);
  };
  std::ranges::for_each(roots, visit);
  return nodes;
}

bool is_plain_arithmetic(Ref node) {
  return std::ranges::all_of(nodes_under({node}),
                             [](Ref part) { return part->is_constant() || part->op == Op::apply; });
}

Cell plain_value(Ref node) {
  std::unordered_map<Ref, Cell> values;
  for (const Ref part : nodes_under({node})) {
    std::array<Cell, 3> in{};
    std::ranges::transform(part->args, in.begin(), [&](Ref arg) { return values.at(arg); });
    values[part] = part->is_constant() ? part->value : run_once(*part->builtin, in, part->type);
  }
  return values.at(node);
}

Refs sources_of(Ref node) {
  if (node->is_reduction()) return {Reduction::of(node).body};
  if (node->is(Role::select)) return {node->if_true(), node->if_false()};
  if (node->op == Op::loop) return {node->args.begin() + 1, node->args.end()};
  return node->op == Op::load || node->is_truth() ? Refs{} : node->args;
}

Refs operands_of(Ref node, Role role) {
  // Shared subtrees could unfold into any number of operands, so the search stops splitting at some point.
  constexpr size_t most = 64;
  Refs operands{node};
  for (size_t i = 0; i < operands.size(); ++i) {
    while (operands[i]->is(role) && operands.size() < most) {
      const Ref split = operands[i];
      operands[i] = split->left();
      operands.push_back(split->right());
    }
  }
  return operands;
}

}  // namespace clrun
