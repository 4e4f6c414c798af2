#include "expr/run/blas.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/platform/library.hpp"
#include "core/platform/process.hpp"
#include "core/platform/system.hpp"

namespace clrun {
namespace {

using Gemm = void (*)(int order, int transpose_a, int transpose_b, int m, int n, int k, double alpha, const double* a,
                      int a_stride, const double* b, int b_stride, double beta, double* c, int c_stride);

/// OpenBLAS's cblas_dgemm, or null. It is loaded on first use, because loading it takes longer than a small job does.
Gemm load_gemm() {
  static const Gemm gemm = [] {
    // The work is shared out here, so its own threads would only compete.
    set_variable("OPENBLAS_NUM_THREADS", "1");
    const char* library = is_windows ? "libopenblas.dll" : is_macos ? "libopenblas.0.dylib" : "libopenblas.so.0";
    return reinterpret_cast<Gemm>(load_function(library, "cblas_dgemm"));
  }();
  return gemm;
}

double* reals_of(const Array& table) { return reinterpret_cast<double*>(table.data()); }

}  // namespace

bool multiply_with_blas(const stage::MatrixProduct& product, const Array& result) {
  constexpr int row_major = 101;
  constexpr int as_is = 111;
  const Gemm gemm = load_gemm();
  if (gemm == nullptr) return false;
  const double* const left = reals_of(product.left->values());
  const double* const right = reals_of(product.right->values());
  // Each thread packs the whole of the matrix that is not shared out, so that should be the smaller.
  const bool by_rows = product.rows >= product.columns;
  const size_t shared = by_rows ? product.rows : product.columns;
  const size_t panels = std::clamp<size_t>(thread_count() / product.batches, 1, shared);
  parallel_for(product.batches * panels, [&](size_t task, size_t /*thread*/) {
    const size_t batch = task / panels;
    const size_t first = task % panels * shared / panels;
    const auto count = static_cast<int>((task % panels + 1) * shared / panels - first);
    const size_t row = batch * product.rows + (by_rows ? first : 0);
    const size_t column = by_rows ? 0 : first;
    const auto n = static_cast<int>(product.columns);
    const auto k = static_cast<int>(product.depth);
    gemm(row_major, as_is, as_is, by_rows ? count : static_cast<int>(product.rows), by_rows ? n : count, k, 1,
         left + row * product.depth, k, right + batch * product.depth * product.columns + column, n, 0,
         reals_of(result) + row * product.columns + column, n);
  });
  return true;
}

}  // namespace clrun
