#include "job/data/generated.hpp"

#include <algorithm>
#include <cstring>

#include "core/data/cells.hpp"
#include "expr/evaluator.hpp"

namespace clrun {
namespace {

class GeneratedContents : public Contents {
 public:
  GeneratedContents(const std::string& buffer_name, const Layout& buffer_layout, Recipe recipe,
                    std::optional<double> resolution)
      : Contents(buffer_name, buffer_layout), recipe_(std::move(recipe)), resolution_(resolution) {}

  void copy_to(std::byte* to, size_t first, size_t count) override {
    if (all_in_view()) return Contents::copy_to(to, first, count);
    Graph graph;
    const Ref index = graph.counter("", layout.count());
    Refs leaves;
    while (leaves.size() < layout.type().leaves().size()) leaves.push_back(recipe_(graph, index, leaves.size()));
    write_elements(graph, {index}, leaves, layout.type(), first, count, to);
  }

  Ref recipe(Graph& graph, Ref index, size_t leaf) override { return recipe_(graph, index, leaf); }
  double resolution(size_t leaf) override {
    if (resolution_) return *resolution_;
    // The first few values mostly show that there is none, and then the rest need not be made.
    if (!start_) {
      const Array start(Layout(layout.type(), {std::min<size_t>(layout.count(), 64)}));
      copy_to(start.data(), 0, start.layout.count());
      start_ = kept_contents(name, start);
    }
    const double of_start = start_->resolution(leaf);
    return of_start == 0 || !is_float(layout.type().leaves()[leaf].scalar) ? of_start : Contents::resolution(leaf);
  }

 private:
  View fetch(size_t first, size_t count) override {
    Array part(Layout(layout.type(), {count}));
    copy_to(part.data(), first, count);
    part.pages.protect();
    held_ = part.pages;
    return {held_.data(), first, count};
  }

  Recipe recipe_;
  std::optional<double> resolution_;
  ContentsPtr start_;
  Pages held_;
};

}  // namespace

ContentsPtr generated_contents(const std::string& name, const Layout& layout, Recipe recipe,
                               std::optional<double> resolution) {
  return std::make_shared<GeneratedContents>(name, layout, std::move(recipe), resolution);
}

void write_elements(Graph& graph, const Refs& variables, const Refs& leaves, const Type& type, size_t first,
                    size_t count, std::byte* to) {
  const bool padded = !type.is_numeric() || type.length() == 3;
  Evaluator(graph).compile({variables}, leaves, Faults::stop).run(first, first + count, [&](const Block& block) {
    std::byte* elements = to + (block.first - first) * type.size();
    if (padded) std::memset(elements, 0, block.count * type.size());
    for (size_t i = 0; i < leaves.size(); ++i) {
      const Leaf& leaf = type.leaves()[i];
      store_cells(leaf.scalar, block[i], block.count, elements + leaf.offset, static_cast<ptrdiff_t>(type.size()));
    }
  });
}

}  // namespace clrun
