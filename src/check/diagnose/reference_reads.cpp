#include "check/diagnose/reference_reads.hpp"

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_set>

#include "check/compare/preparation.hpp"

namespace clrun {
namespace {

constexpr Cell most_terms_listed = 1 << 15;

/// The first at which a claim assigns an element.
std::optional<size_t> position_of(Preparation& prepared, size_t index) {
  const Claim& claim = prepared.claim;
  Graph& graph = prepared.graph;
  const Ref is_it = graph.both(graph.truth(claim.where), graph.equal(claim.target->index, graph.size(index)));
  Interpreter interpreter = prepared.evaluator.compile(claim.space, {is_it}, Faults::ignore);
  if (index < claim.space.size() && interpreter.values_at({&index, 1})[0] != 0) return index;
  std::optional<size_t> found;
  std::mutex mutex;
  interpreter.run(0, claim.space.size(), [&](const Block& block) {
    const Cell* cells = block[0];
    const auto lane = static_cast<size_t>(std::find(cells, cells + block.count, 1) - cells);
    if (lane == block.count) return;
    const std::scoped_lock lock(mutex);
    found = std::min(found.value_or(SIZE_MAX), block.position(lane));
  });
  return found;
}

/// Goes down an expression with each term of its reductions written out. It does so in waves, since evaluating many
/// nodes costs little more than evaluating one.
class ReadWalk {
 public:
  ReadWalk(Preparation& prepared, size_t position, ReferenceReads& result)
      : prepared_(prepared), position_(position), result_(result) {}

  void walk(const Refs& roots) {
    for (const Ref root : roots) visit(root);
    while (!waiting_.empty()) {
      const Refs wave = std::exchange(waiting_, {});
      Refs asked;
      for (const Ref node : wave) std::ranges::copy(needs_of(node), std::back_inserter(asked));
      const std::vector<Cell> cells = values_of(asked);
      const Cell* next = cells.data();
      for (const Ref node : wave) go_on(node, std::exchange(next, next + needs_of(node).size()));
    }
  }

  std::vector<Cell> values_of(const Refs& nodes) {
    // Each output takes a register for a whole block.
    constexpr size_t at_once = 1024;
    std::vector<Cell> cells;
    for (size_t first = 0; first < nodes.size(); first += at_once) {
      const auto some = std::span(nodes).subspan(first, std::min(at_once, nodes.size() - first));
      Interpreter interpreter =
          prepared_.evaluator.compile(prepared_.claim.space, {some.begin(), some.end()}, Faults::ignore, 1);
      std::ranges::copy(interpreter.values_at({&position_, 1}), std::back_inserter(cells));
    }
    return cells;
  }

 private:
  static Refs needs_of(Ref node) {
    if (node->is_reduction()) return {Reduction::of(node).first, Reduction::of(node).end};
    return node->op == Op::load ? Refs{node, node->index(), node->leaf()} : Refs{node->condition()};
  }

  void visit(Ref node) {
    if (!seen_.insert(node).second) return;
    if (node->op == Op::loop) {
      const Refs under = nodes_under({node});
      result_.is_whole &=
          std::ranges::none_of(under, [](Ref each) { return each->op == Op::load && !each->free.empty(); });
      for (const Ref start : Loop::of(node).starts) visit(start);
    } else if (node->op == Op::load && node->contents->is_reference) {
      result_.is_external = true;
    } else if (node->is_reduction() || node->is(Role::select) || node->op == Op::load) {
      waiting_.push_back(node);
    } else if (node->op == Op::apply) {
      for (const Ref arg : node->args) visit(arg);
    } else if (node->has_guard()) {
      visit(node->op == Op::check_index ? node->index() : node->divisor());
    }
  }

  /// `needs` are the values of needs_of().
  void go_on(Ref node, const Cell* needs) {
    if (node->is(Role::select)) {
      visit(node->condition());
      visit(needs[0] != 0 ? node->if_true() : node->if_false());
    } else if (node->op == Op::load) {
      visit(node->index());
      const ReferenceReads::Read read{
          node->contents->name, static_cast<size_t>(needs[1]), static_cast<size_t>(needs[2]), {node->type, needs[0]}};
      if (known_.emplace(read.buffer, read.index, read.leaf).second) result_.reads.push_back(read);
    } else {
      const Reduction over = Reduction::of(node);
      visit(over.first);
      visit(over.end);
      const Cell end = std::min(needs[1], needs[0] + terms_left_);
      result_.is_whole &= end == needs[1];
      for (Cell turn = needs[0]; turn < end; ++turn, --terms_left_) {
        Replacements term{{over.variable, prepared_.graph.integer(turn)}};
        visit(substitute(prepared_.graph, over.body, term));
      }
    }
  }

  Preparation& prepared_;
  size_t position_;
  ReferenceReads& result_;
  std::unordered_set<Ref> seen_;
  std::set<std::tuple<std::string, size_t, size_t>> known_;
  Refs waiting_;
  Cell terms_left_ = most_terms_listed;
};

}  // namespace

std::optional<ReferenceReads> reference_reads(const Check& check, const Scope& scope, const MathRules& math,
                                              const std::string& buffer, size_t index,
                                              const std::vector<size_t>& leaves) {
  if (check.repeat || check.that.kind != Syntax::Kind::assignment) return std::nullopt;
  Preparation prepared(check, scope, {check.precision, math}, nullptr);
  const Claim& claim = prepared.claim;
  if (!claim.target || claim.target->contents->name != buffer) return std::nullopt;
  const std::optional<size_t> position = position_of(prepared, index);
  if (!position) return std::nullopt;

  ReferenceReads result;
  ReadWalk walk(prepared, *position, result);
  const auto first_leaf = static_cast<size_t>(walk.values_of({claim.target->leaf})[0]);
  Refs roots;
  for (const size_t leaf : leaves) {
    if (leaf - first_leaf >= claim.right.size()) continue;
    const Sides& sides = prepared.reference->lanes[leaf - first_leaf];
    roots.push_back(claim.right[leaf - first_leaf].node);
    result.wanted.push_back(
        {sides.is_real() && !is_float(sides.type) ? Scalar::f64 : sides.type, walk.values_of({sides.want})[0]});
  }
  if (roots.empty()) return std::nullopt;
  walk.walk(roots);
  return result;
}

}  // namespace clrun
