#include "expr/emit/stages.hpp"

#include <algorithm>

#include "expr/emit/matrix_kernel.hpp"

namespace clrun {
namespace {

class Translator {
 public:
  Translator(Graph& graph, Faults faults) : graph_(graph), faults_(faults) {}

  bool add(const TablePtr& table) {
    made_.push_back(table);
    const Stage::Work& work = table->stage().work;
    if (const auto* fill = std::get_if<stage::Fill>(&work))
      return add(*table, Store::in_order(graph_, fill->space, {fill->value}));
    if (const auto* forbid = std::get_if<stage::Forbid>(&work))
      return add(*table, {forbid->space, forbid->truth, graph_.integer(0), graph_.integer(0), {}});
    if (const auto* product = std::get_if<stage::MatrixProduct>(&work)) {
      read(product->left);
      read(product->right);
      return program.multiplies = true;
    }
    const auto* rounds = std::get_if<stage::Rounds>(&work);
    if (rounds == nullptr) return false;
    made_.push_back(rounds->carried);
    return std::ranges::all_of(rounds->each, [&](const TablePtr& each) { return add(each); }) &&
           add(*table, rounds->store);
  }

  StagesProgram program;

 private:
  bool add(const Table& table, const Store& store) {
    std::optional<StoreKernel> kernel = kernel_for(store, table.layout.type(), faults_);
    if (!kernel) return false;
    for (const ContentsPtr& input : kernel->inputs) read(input);
    program.numbers[&table] = program.kernels.size();
    program.kernels.push_back(std::move(*kernel));
    return true;
  }

  void read(const ContentsPtr& contents) {
    if (std::ranges::count(made_, contents) + std::ranges::count(program.inputs, contents) == 0)
      program.inputs.push_back(contents);
  }

  Graph& graph_;
  Faults faults_;
  std::vector<ContentsPtr> made_;
};

}  // namespace

std::optional<StagesProgram> StagesProgram::of(Graph& graph, const std::vector<TablePtr>& tables, Faults faults) {
  Translator translator(graph, faults);
  if (!std::ranges::all_of(tables, [&](const TablePtr& table) { return translator.add(table); })) return std::nullopt;
  return std::move(translator.program);
}

std::string StagesProgram::text() const { return program_of(kernels).append(multiplies ? matrix_kernel : ""); }

}  // namespace clrun
