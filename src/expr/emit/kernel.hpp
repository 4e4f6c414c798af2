#pragma once

#include "expr/plan/stage.hpp"
#include "expr/run/fault.hpp"

namespace clrun {

/// A store as an OpenCL C kernel, in double precision, with one work-item for each position and any number to spare.
/// Its parameters are the table, an int that it sets to 1 if anything faults, and the elements of each input.
///
///     y[i] = sum(k in 0..N, x[k] * w[i])        const double v2 = *(global const float*)(in0 + (long)v0 * 4);
///                                               double v3 = 0;
///                                               for (int v4 = 0; v4 < N; ++v4) { ... v3 = v3 + v6; }
struct StoreKernel {
  std::string text;  ///< From its list of parameters on.
  std::vector<ContentsPtr> inputs;
  std::vector<std::string_view> definitions;
};

/// Nothing if the store has a node that only the host can evaluate. One without values faults wherever it would store.
std::optional<StoreKernel> kernel_for(const Store& store, const Type& element, Faults faults);

/// A program of such kernels, called stage0, stage1 and so on.
std::string program_of(const std::vector<StoreKernel>& kernels);

}  // namespace clrun
