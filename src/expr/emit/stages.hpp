#pragma once

#include <map>

#include "expr/emit/kernel.hpp"

namespace clrun {

/// The stages of some tables as one OpenCL C program.
struct StagesProgram {
  /// Nothing if only the host can run one of them.
  static std::optional<StagesProgram> of(Graph& graph, const std::vector<TablePtr>& tables, Faults faults);

  [[nodiscard]] std::string text() const;

  std::vector<StoreKernel> kernels;
  std::map<const Table*, size_t> numbers;  ///< Of the kernel of each table that is no matrix product.
  bool multiplies = false;
  std::vector<ContentsPtr> inputs;  ///< What the stages read and do not make.
};

}  // namespace clrun
