#include "expr/lower/conversions.hpp"

#include <algorithm>

#include "expr/lower/scalar_functions.hpp"

namespace clrun {

std::optional<Lanes> repack(Arithmetic& math, const Lanes& x, const Type& to) {
  Graph& graph = math.graph;
  const size_t from_size = info(x[0].type).size;
  const size_t to_size = info(to.scalar()).size;
  const bool uniform = std::ranges::all_of(x, [&](const Lane& lane) { return lane.type == x[0].type; });
  if (!uniform || from_size == to_size || from_size * (x.size() == 3 ? 4 : x.size()) != to.size()) return std::nullopt;

  // Lanes lie little-endian, as in every buffer.
  const auto bits_at = [&](size_t byte) {
    if (byte / from_size >= x.size()) return graph.integer(0);
    const Ref lane = reinterpret(math, x[byte / from_size], *scalar_of('u', from_size)).node;
    return graph.apply("$unsigned>>", {lane, graph.size(8 * (byte % from_size))});
  };
  Lanes lanes;
  for (size_t lane = 0; lane < to.length(); ++lane) {
    Ref bits = graph.integer(0);
    for (size_t byte = 0; byte < to_size; byte += from_size)
      bits = graph.either(bits, graph.apply("<<", {bits_at(lane * to_size + byte), graph.size(8 * byte)}));
    lanes.push_back(reinterpret(math, {bits, Scalar::u64}, to.scalar()));
  }
  return lanes;
}

Lane reinterpret(Arithmetic& math, const Lane& x, Scalar to) {
  Graph& graph = math.graph;
  // The size of the result says which float is meant: as_uint(x * 2) takes the bits of a float.
  const std::optional<Scalar> float_type = scalar_of('f', info(to).size);
  if (x.node->real == is_float(to)) return math.cast(x, to);
  if (to == Scalar::bf16)
    return reinterpret(math, {graph.apply("<<", {x.node, graph.integer(16)}), Scalar::u32}, Scalar::f32);
  if (!float_type) refuse("no float is as small as a {}", info(to).name);
  if (is_float(to)) return {graph.apply("$from_bits", {x.node}, to), to};
  return {graph.stored(graph.apply("$bits", {x.node}, *float_type), to), to};
}

Lane convert(Arithmetic& math, Lane x, Scalar to, std::string_view modes) {
  Graph& graph = math.graph;
  const bool saturates = modes.starts_with("_sat");
  modes.remove_prefix(saturates ? 4 : 0);
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> roundings{
      {{"", "trunc"}, {"_rtz", "trunc"}, {"_rte", "rint"}, {"_rtp", "ceil"}, {"_rtn", "floor"}}};
  const auto* rounding = std::ranges::find(roundings, modes, &std::pair<std::string_view, std::string_view>::first);
  if (rounding == roundings.end()) refuse("a conversion ends in _sat, _rte, _rtz, _rtp or _rtn");
  if (is_float(to) && (modes.empty() || modes == "_rte")) return math.cast(x, to);
  if (is_float(to)) {
    const double toward = modes == "_rtz" ? 0 : modes == "_rtp" ? INFINITY : -INFINITY;
    const Ref real = math.to_be_rounded(x, to).node;
    return math.cast({graph.apply("$round_toward", {real, graph.real(toward)}, to), to}, to);
  }
  if (x.node->real) {
    x = call_function(math, rounding->second, {x});
    if (saturates && to == Scalar::u64) x.node = graph.max(x.node, graph.real(0));
    x = math.cast(x, to == Scalar::u64 ? to : Scalar::i64);
  }
  if (!saturates || x.type == to) return math.cast(x, to);
  if (x.type == Scalar::u64)
    return math.cast(call_function(math, "min", {x, math.constant({Scalar::u64, static_cast<Cell>(highest(to))})}), to);
  return {
      graph.clamp(x.node, {static_cast<Cell>(lowest(to)), static_cast<Cell>(std::min<Wide>(highest(to), INT64_MAX))}),
      to};
}

}  // namespace clrun
