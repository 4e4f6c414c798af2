// Hands a sum of products to BLAS, where its factors part into two matrices:
//
//     sum(k in 0..K, alpha * a[i, k] * b[k, j])
//     A = alpha * a, B = b;  then (A x B)[i, j]
//
// With two factors it holds for any data. More are multiplied in another order, which holds if no partial product
// leaves the range of a double, so that is tested on the data.

#include <algorithm>
#include <cstdlib>

#include "base/parallel.hpp"
#include "expr/plan/planner.hpp"
#include "platform/library.hpp"
#include "platform/process.hpp"

namespace clrun {
namespace {

using Gemm = void (*)(int order, int transpose_a, int transpose_b, int m, int n, int k, double alpha, const double* a,
                      int a_stride, const double* b, int b_stride, double beta, double* c, int c_stride);

/// OpenBLAS's cblas_dgemm, or null. It is loaded on first use, because loading it takes longer than a small job does.
Gemm load_gemm() {
  static const Gemm gemm = [] {
    // The work is shared out here, so its own threads would only compete.
    set_variable("OPENBLAS_NUM_THREADS", "1");
    return reinterpret_cast<Gemm>(load_function("libopenblas.so.0", "cblas_dgemm"));
  }();
  return gemm;
}

struct Extents {
  size_t batches, rows, columns, depth;
};

Array multiply(Gemm gemm, const Array& a, const Array& b, const Extents& size) {
  constexpr int row_major = 101;
  constexpr int as_is = 111;
  Array c = make_table(size.batches * size.rows * size.columns, true);
  const auto reals = [](const Array& table) { return reinterpret_cast<double*>(table.data()); };
  const size_t panels = std::clamp<size_t>(thread_count() / size.batches, 1, size.rows);
  parallel_for(size.batches * panels, [&](size_t task, size_t /*thread*/) {
    const size_t batch = task / panels;
    const size_t first = task % panels * size.rows / panels;
    const size_t end = (task % panels + 1) * size.rows / panels;
    const size_t row = batch * size.rows + first;
    const auto n = static_cast<int>(size.columns);
    const auto k = static_cast<int>(size.depth);
    gemm(row_major, as_is, as_is, static_cast<int>(end - first), n, k, 1, reals(a) + row * size.depth, k,
         reals(b) + batch * size.depth * size.columns, n, 0, reals(c) + row * size.columns, n);
  });
  return c;
}

/// Whether a factor is so large or small that products of `count` like it could overflow or underflow.
bool is_extreme(Planner& planner, Ref factor, size_t count) {
  Graph& graph = planner.graph;
  const double largest = std::exp2(1000 / static_cast<double>(count));
  const Ref size = graph.abs(factor);
  const auto between = [&](double low, double high) {
    return graph.both(graph.less(graph.real(low), size), graph.less(size, graph.real(high)));
  };
  return planner.holds_anywhere({factor->free}, graph.either(between(0, 1 / largest), between(largest, INFINITY)));
}

Space joined(std::initializer_list<Refs> parts) {
  Space space;
  for (const Refs& part : parts) space.variables.insert(space.variables.end(), part.begin(), part.end());
  return space;
}

}  // namespace

Ref multiply_matrices(Planner& planner, Ref node, double times) {
  constexpr double least_work = 1 << 24;
  constexpr double least_extent = 8;
  constexpr double faster_by = 32;
  const Reduction over = Reduction::of(node);
  if (!node->is_sum() || !node->real || node->free.empty() || !over.has_constant_ends()) return nullptr;

  // The factors that depend on the innermost variable make one matrix, and the others the other.
  Graph& graph = planner.graph;
  Ref a = graph.real(1);
  Ref b = graph.real(1);
  const Refs factors = operands_of(over.body, Role::multiply);
  for (const Ref factor : factors) {
    Ref& side = factor->depends_on(node->free.back()) ? b : a;
    side = side == graph.real(1) ? factor : graph.multiply(side, factor);
  }
  Refs batches;
  Refs rows;
  Refs columns;
  for (const Ref variable : node->free) {
    Refs& in_a = b->depends_on(variable) ? batches : rows;
    (a->depends_on(variable) ? in_a : columns).push_back(variable);
  }
  const Space left = joined({batches, rows, {over.variable}});
  const Space right = joined({batches, {over.variable}, columns});
  const Space product = joined({batches, rows, columns});
  if (std::min(Space{rows}.volume(), Space{columns}.volume()) < least_extent || product.volume() > faster_by * times ||
      product.volume() * over.variable->range.size() < least_work ||
      std::max({left.volume(), right.volume(), product.volume()}) > Planner::largest_table || load_gemm() == nullptr) {
    return nullptr;
  }
  const auto extreme = [&](Ref factor) { return is_extreme(planner, factor, factors.size()); };
  if (factors.size() > 2 && std::ranges::any_of(factors, extreme)) return nullptr;
  const Extents size{Space{batches}.size(), Space{rows}.size(), Space{columns}.size(), Space{{over.variable}}.size()};
  return planner.look_up(multiply(load_gemm(), planner.tabulate(left, a), planner.tabulate(right, b), size),
                         product.position(graph));
}

}  // namespace clrun
