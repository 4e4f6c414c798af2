// Tries the reference with one part left out at a time: the first or the last term of a sum, or a term of a chain.
#include <algorithm>

#include "check/diagnose/diagnose.hpp"

namespace clrun {
namespace {

constexpr size_t most_tried = 24;
constexpr size_t samples_tried = 12;

struct Omission {
  Ref whole;
  Ref rest;
  std::string text;
};

/// "the term with x", by the first buffer that it reads.
std::string name_of_term(Ref term) {
  if (term->is_constant())
    return fmt::format("the term {}", Number{term->real ? Scalar::f64 : Scalar::i64, term->value}.text());
  if (term->is_sum()) return "the whole sum, one term of the reference,";
  Strings buffers;
  for (const Ref node : nodes_under({term})) {
    if (node->op == Op::load && !contains(buffers, node->contents->name)) buffers.push_back(node->contents->name);
  }
  return buffers.empty() ? "a term that reads no buffer" : "a term with " + join(buffers, " and ");
}

void add_omissions(Graph& graph, Ref node, std::vector<Omission>& omissions, std::vector<Ref>& seen) {
  if (omissions.size() >= most_tried || node->op == Op::loop || std::ranges::count(seen, node) > 0) return;
  seen.push_back(node);
  if (node->is_sum()) {
    const Reduction over = Reduction::of(node);
    const Ref one = graph.integer(1);
    for (const auto& [which, first, end] : {std::tuple{"last", over.first, graph.subtract(over.end, one)},
                                            {"first", graph.add(over.first, one), over.end}}) {
      omissions.push_back({node, graph.reduce("+", {over.variable, first, end, over.body, over.guard}),
                           fmt::format("the {} term of the sum over {} is left out: check the ends of its loop", which,
                                       over.variable->label)});
    }
  }
  if (node->is(Role::add) || node->is(Role::subtract)) {
    const Ref zero = graph.constant(0, node->real);
    omissions.push_back(
        {node, graph.rebuild(node, Refs{node->left(), zero}), name_of_term(node->right()) + " is left out"});
    omissions.push_back(
        {node, graph.rebuild(node, Refs{zero, node->right()}), name_of_term(node->left()) + " is left out"});
  }
  for (const Ref source : sources_of(node)) add_omissions(graph, source, omissions, seen);
}

}  // namespace

std::string diagnose_terms(Failure& failure, const WrongValues& samples) {
  const std::vector<Sides>& lanes = failure.subject.reference.lanes;
  // Two small integers differ by some term or other all too often.
  if (samples.empty() || (samples.size() < 4 && !lanes[0].is_real())) return "";
  Graph& graph = failure.graph();
  const size_t lane = samples[0].first % lanes.size();
  std::vector<Omission> omissions;
  std::vector<Ref> seen;
  add_omissions(graph, lanes[lane].want, omissions, seen);

  for (const Omission& omission : omissions) {
    Replacements left_out{{omission.whole, omission.rest}};
    const Ref without = substitute(graph, lanes[lane].want, left_out);
    size_t tried = 0;
    const bool explains = std::ranges::all_of(samples, [&](const auto& entry) {
      const auto& [value, sample] = entry;
      if (value % lanes.size() != lane || ++tried > samples_tried) return true;
      const double instead =
          Number{sample.want.type, failure.evaluate_at(value / lanes.size(), {without})[0]}.as_real();
      const double missed = std::fabs(sample.got.as_real() - instead);
      const double error = std::fabs(sample.got.as_real() - sample.want.as_real());
      return missed <= std::max(sample.high - sample.low, 1e-6 * std::fabs(instead)) && 4 * missed < error;
    });
    if (explains) return omission.text;
  }
  return "";
}

}  // namespace clrun
