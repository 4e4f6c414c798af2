#include "job/data/initialise.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/hash.hpp"
#include "core/data/formats.hpp"
#include "expr/evaluate.hpp"
#include "expr/evaluator.hpp"
#include "expr/ir/random.hpp"
#include "expr/lower/conversions.hpp"
#include "job/data/elements.hpp"
#include "job/data/formula.hpp"
#include "job/data/generated.hpp"
#include "job/data/scatter.hpp"

namespace clrun {
namespace {

/// One value in this many is an edge value, where those are planted.
constexpr int64_t edge_rarity = 8;

double resolution_of(const Number& number) { return std::min(1.0, clrun::resolution_of(number.as_real())); }

Ref node_of(Graph& graph, const Number& number) { return graph.constant(number.cell, is_float(number.type)); }

/// choices[which]
Ref pick(Graph& graph, const std::vector<Number>& choices, Ref which) {
  if (choices.size() == 1) return node_of(graph, choices[0]);
  const Array table = make_cells(choices.size(), is_float(choices[0].type));
  std::ranges::transform(choices, cells_of(table), &Number::cell);
  return graph.load(kept_contents("choices", table), which, graph.integer(0));
}

Ref pick_at_random(Graph& graph, const std::vector<Number>& choices, Ref bits) {
  return pick(graph, choices, uniform_integer(graph, bits, graph.integer(0), graph.size(choices.size() - 1)));
}

/// The values in a uniform range at which kernels tend to go wrong.
std::vector<Number> edge_values(const Number& min, const Number& max) {
  const Scalar type = min.type;
  std::vector<Number> edges{min, max};
  if (is_float(type) && min != max) edges[1].cell = cell_of(from_ordinal(ordinal(max.as_real(), type) - 1, type));
  for (const double value : {0.0, -0.0, 1.0, -1.0, 0.5}) {
    const bool inside = value >= min.as_real() && value <= edges[1].as_real();
    if (inside && (is_float(type) || value != 0.5)) edges.push_back(Number::real(value).fitted(type));
  }
  return edges;
}

ContentsPtr file_contents(const std::string& name, const init::File& file, const Location& location,
                          const std::optional<Type>& type, const std::optional<Shape>& shape) {
  ContentsPtr contents = kept_contents(name, location.blame([&] { return read_data(file, type, shape); }));
  contents->scatter = scatter_of(*contents);
  return contents;
}

/// Turns each kind of initialiser into contents.
class Maker {
 public:
  Maker(const std::string& name, const Layout& layout, const Location& location, const Scope& scope,
        const Randomness& randomness)
      : name_(name),
        layout_(layout),
        leaves_(layout.type().leaves()),
        location_(location),
        scope_(scope),
        key_(mix(mix(randomness.seed, name), randomness.earlier_sets)),
        edges_(randomness.edges),
        integers_(randomness.integers) {}

  ContentsPtr operator()(const init::Poison& /*poison*/) const { return nullptr; }

  ContentsPtr operator()(const init::Uniform& uniform) const {
    std::vector<std::pair<Number, Number>> ranges;
    for (const Leaf& leaf : leaves_) {
      if (integers_ && !uniform.min && !uniform.max && !is_float(leaf.scalar)) {
        const Wide end = Wide{1} << integers_->bits;
        ranges.emplace_back(
            Number{leaf.scalar, static_cast<Cell>(integers_->has_negatives ? std::max(lowest(leaf.scalar), -end) : 0)},
            Number{leaf.scalar, static_cast<Cell>(std::min(highest(leaf.scalar), end - 1))});
        continue;
      }
      const Number min = number_or(uniform.min, 0, leaf.scalar);
      const Number max = number_or(uniform.max, is_float(leaf.scalar) ? 1 : 100, leaf.scalar);
      const bool ordered = is_float(leaf.scalar) ? min.as_real() <= max.as_real() && std::isfinite(min.as_real()) &&
                                                       std::isfinite(max.as_real())
                                                 : wide_of(min.cell, min.type) <= wide_of(max.cell, max.type);
      if (!ordered && layout_.count() > 0)
        location_.refuse("random values cannot lie between {} and {}", min.text(), max.text());
      ranges.emplace_back(min, max);
    }
    return sampled(generated(
        [ranges, key = key_, edges = edges_](Graph& graph, Ref index, size_t leaf) {
          const auto [min, max] = ranges[leaf];
          const Ref bits = random_bits(graph, mix(key, leaf), index);
          const Ref value = is_float(min.type) ? uniform_real_at(graph, mix(key, leaf), index, node_of(graph, min),
                                                                 node_of(graph, max), min.type)
                                               : uniform_integer(graph, bits, node_of(graph, min), node_of(graph, max));
          if (!edges) return value;
          const Ref other_bits = random_bits(graph, key, bits);
          return graph.select(graph.apply("&", {other_bits, graph.integer(edge_rarity - 1)}), value,
                              pick_at_random(graph, edge_values(min, max), other_bits));
        },
        std::nullopt));
  }

  ContentsPtr operator()(const init::Normal& normal) const {
    const double mean = number_or(normal.mean, 0, Scalar::f64).as_real();
    const double deviation = number_or(normal.stddev, 1, Scalar::f64).as_real();
    if (!(deviation >= 0)) location_.refuse("\"stddev\" cannot be {}", deviation);
    // Vector and scalar math functions may differ in the last bit, so these values are kept and not made again.
    Graph graph;
    const Ref index = graph.counter("", layout_.count());
    Refs values;
    for (const Leaf& leaf : leaves_) {
      const Ref value = normal_real(graph, random_bits(graph, mix(key_, values.size()), index), mean, deviation);
      Arithmetic math(graph, nullptr, {});
      values.push_back(is_float(leaf.scalar) ? value
                                             : convert(math, {value, Scalar::f64}, leaf.scalar, "_sat_rte").node);
    }
    return sampled(computed(graph, {index}, values));
  }

  ContentsPtr operator()(const init::Pick& picked) const {
    std::vector<std::vector<Number>> choices(leaves_.size());
    double resolution = 1;
    for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
      for (const Syntax& choice : picked.from)
        resolution =
            std::min(resolution, resolution_of(choices[leaf].emplace_back(number_or(choice, 0, leaves_[leaf].scalar))));
    }
    return sampled(generated(
        [choices, key = key_](Graph& graph, Ref index, size_t leaf) {
          return pick_at_random(graph, choices[leaf], random_bits(graph, mix(key, leaf), index));
        },
        resolution));
  }

  ContentsPtr operator()(const init::Fill& fill) const {
    const std::vector<Cell> cells = evaluate_values(fill.data, layout_.type(), scope_);
    invariant(!cells.empty(), "a checked job has no empty fill");
    // Each leaf repeats every period-th element, with the values that fall on it.
    const size_t period = cells.size() / std::gcd(cells.size(), leaves_.size());
    std::vector<std::vector<Number>> patterns(leaves_.size());
    double resolution = 1;
    for (size_t value = 0; value < period * leaves_.size(); ++value) {
      const size_t leaf = value % leaves_.size();
      const Number& number = patterns[leaf].emplace_back(Number{leaves_[leaf].scalar, cells[value % cells.size()]});
      resolution = std::min(resolution, resolution_of(number));
    }
    return generated(
        [patterns, period](Graph& graph, Ref index, size_t leaf) {
          return pick(graph, patterns[leaf], graph.apply("%", {index, graph.size(period)}));
        },
        resolution);
  }

  ContentsPtr operator()(const init::Range& range) const {
    const Scalar type = layout_.type().scalar();
    const Number start = number_or(range.start, 0, is_float(type) ? Scalar::f64 : type);
    const Number step = number_or(range.step, 1, is_float(type) ? Scalar::f64 : Scalar::i64);
    return generated(
        [start, step, type, lanes = leaves_.size()](Graph& graph, Ref index, size_t leaf) {
          const Ref count = graph.add(graph.multiply(index, graph.size(lanes)), graph.size(leaf));
          return graph.stored(
              graph.add(node_of(graph, start),
                        graph.multiply(is_float(type) ? graph.to_real(count) : count, node_of(graph, step))),
              type);
        },
        std::min(resolution_of(start), resolution_of(step)));
  }

  ContentsPtr operator()(const init::Values& values) const {
    const std::vector<Cell> cells = evaluate_values(values.data, layout_.type(), scope_);
    const Layout held = layout_of_values(values.data, layout_.type());
    const Array array(location_.blame([&] { return fitted_layout(held, layout_.type(), layout_.shape()); }));
    for (size_t value = 0; value < cells.size(); ++value) array.write(value, cells[value]);
    return kept_contents(name_, array);
  }

  ContentsPtr operator()(const init::Formula& formula) const {
    Graph graph;
    const auto [space, values] = lower_formula(formula.data, layout_, scope_, key_, graph);
    const bool has_chance = std::ranges::any_of(nodes_under(values), [](Ref node) {
      return node->op == Op::load ? node->contents->scatter != Scatter::regular : node->traits().draws_at_random;
    });
    ContentsPtr contents = computed(graph, space.variables, values);
    contents->scatter = has_chance ? Scatter::irregular : Scatter::regular;
    return contents;
  }

  ContentsPtr operator()(const init::File& file) const {
    return file_contents(name_, file, location_, layout_.type(), layout_.shape());
  }

 private:
  [[nodiscard]] Number number_or(const std::optional<Syntax>& syntax, int64_t otherwise, Scalar type) const {
    return syntax ? evaluate_as(*syntax, scope_, type) : Number::integer(otherwise).fitted(type);
  }

  [[nodiscard]] ContentsPtr generated(Recipe recipe, std::optional<double> resolution) const {
    return generated_contents(name_, layout_, std::move(recipe), resolution);
  }

  [[nodiscard]] ContentsPtr computed(Graph& graph, const Refs& variables, const Refs& values) const {
    const Array array(layout_);
    write_elements(graph, variables, values, layout_.type(), 0, layout_.count(), array.data());
    return kept_contents(name_, array);
  }

  static ContentsPtr sampled(ContentsPtr contents) {
    contents->scatter = scatter_of(*contents);
    return contents;
  }

  const std::string& name_;
  const Layout& layout_;
  const std::vector<Leaf>& leaves_;
  const Location& location_;
  const Scope& scope_;
  uint64_t key_;
  bool edges_;
  std::optional<IntegerRange> integers_;
};

}  // namespace

ContentsPtr make_contents(const std::string& name, const Layout& layout, const Initialiser& initialiser,
                          const Scope& scope, const Randomness& randomness) {
  return std::visit(Maker(name, layout, initialiser.location, scope, randomness), initialiser.how);
}

Layout layout_of(const BufferSpec& buffer, const std::optional<Shape>& shape) {
  if (buffer.type && shape) return buffer.location.blame([&] { return Layout(*buffer.type, *shape); });
  const Initialiser& initialiser = buffer.initialiser;
  if (const auto* file = std::get_if<init::File>(&initialiser.how)) {
    const Layout own = initialiser.location.blame([&] { return read_layout(*file, buffer.type); });
    return {own.type(), shape.value_or(own.shape())};
  }
  const Layout held = layout_of_values(std::get<init::Values>(initialiser.how).data, *buffer.type);
  return initialiser.location.blame([&] { return fitted_layout(held, *buffer.type, shape); });
}

Layout layout_in(const Layout& owner, const BufferSpec& image, const std::optional<Shape>& shape) {
  const size_t room = owner.bytes() / image.placement.image->size();
  Layout layout = layout_of(image, shape.value_or(Shape{room}));
  if (layout.count() > room)
    image.location.refuse("{} has {}, but {} has room for {}", image.name, counted(layout.count(), "pixel"),
                          image.shares, room);
  return layout;
}

std::optional<Shape> evaluate_shape(const BufferSpec& buffer, const Scope& scope) {
  std::optional<Shape> shape;
  for (const Syntax& extent : buffer.shape)
    (shape ? *shape : shape.emplace()).push_back(evaluate_size(extent, scope, "a shape"));
  return shape;
}

Initial initialise(const BufferSpec& buffer, const Scope& scope, const Randomness& randomness) {
  const std::optional<Shape> shape = evaluate_shape(buffer, scope);
  const Initialiser& initialiser = buffer.initialiser;
  if (const auto* file = std::get_if<init::File>(&initialiser.how)) {
    const ContentsPtr contents = file_contents(buffer.name, *file, initialiser.location, buffer.type, shape);
    return {contents->layout, contents};
  }
  const Layout layout = layout_of(buffer, shape);
  return {layout, make_contents(buffer.name, layout, initialiser, scope, randomness)};
}

size_t size_of_open_integers(const BufferSpec& buffer) {
  const auto* uniform = std::get_if<init::Uniform>(&buffer.initialiser.how);
  if (uniform == nullptr || uniform->min || uniform->max || buffer.placement.image) return 0;
  size_t size = 0;
  for (const Leaf& leaf : buffer.type->leaves())
    size = std::max(size, is_float(leaf.scalar) ? 0 : info(leaf.scalar).size);
  return size;
}

}  // namespace clrun
