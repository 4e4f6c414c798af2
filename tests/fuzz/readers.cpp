#include "fuzz/readers.hpp"

#include <algorithm>

#include "core/data/csv.hpp"
#include "core/data/matrix_market.hpp"
#include "core/data/npy.hpp"
#include "core/data/npz.hpp"
#include "expr/evaluator.hpp"
#include "expr/lower/lowering.hpp"
#include "job/cases.hpp"
#include "job/checked_job.hpp"
#include "source/text/defines.hpp"

namespace clrun::readers {

void job(const std::string& text) {
  const Job job = parse_job({std::make_shared<const TextFile>("job.json", text), {}, {}});
  const Constants params = resolve_params(job, {});
  define_lines(job, job.program, params);
  CheckedJob(job, params).check_case(params);
}

void expression(const std::string& text) {
  static const ContentsPtr x = kept_contents("x", Array(Layout(Type(Scalar::i32), {3, 4})));
  static const ContentsPtr v = kept_contents("v", Array(Layout(Type::vector(Scalar::f32, 4), {5})));
  Scope scope{{{"N", Number::integer(7)}, {"F", Number::real(0.5)}},
              &no_functions,
              {"x", "v"},
              [](const std::string& name, Moment) { return name == "x" ? x : v; }};
  // What may run for long is only lowered: a slow reference is the deadline's business.
  Graph graph;
  for (const Lane& lane : Lowering(graph, scope).lanes(parse_expression(text, {}))) {
    if (std::ranges::none_of(nodes_under({lane.node}),
                             [](Ref node) { return node->op == Op::variable && node->range.size() > 100; }))
      Evaluator(graph).evaluate(lane.node);
  }
}

void npy(const std::string& bytes) {
  parse_npy(bytes, Type::structure("Pair", {{"a", Type(Scalar::i8)}, {"b", Type(Scalar::f32)}}));
}

void npz(const std::string& bytes) { parse_npy(npy_in_archive(bytes, ""), std::nullopt); }

// Only the sparse form is as small as the file.
void mtx(const std::string& text) { parse_matrix_market(text, "values"); }

void csv(const std::string& text) {
  parse_csv(text, Type::vector(text.size() % 2 == 0 ? Scalar::f32 : Scalar::u8, 1 + text.size() % 3));
}

}  // namespace clrun::readers
