#include "expr/run/table_memo.hpp"

#include <algorithm>
#include <atomic>

#include "core/base/cache.hpp"
#include "core/base/hash.hpp"
#include "core/base/parallel.hpp"

namespace clrun {
namespace {

uint64_t digest_of(const Refs& roots, Graph& graph);

/// Data that a recipe makes is known by that, without being made.
uint64_t digest_of(Contents& contents, Graph& graph) {
  std::atomic<uint64_t> digest = mix(0, contents.layout.text());
  if (const auto* table = dynamic_cast<const Table*>(&contents); table != nullptr && !table->is_made()) return digest;
  Refs recipes;
  const Ref index = graph.counter("", contents.layout.count());
  while (recipes.size() < contents.layout.type().leaves().size())
    recipes.push_back(contents.recipe(graph, index, recipes.size()));
  if (recipes[0] != nullptr) return mix(digest, digest_of(recipes, graph));
  const auto* bytes = reinterpret_cast<const char*>(contents.all());
  parallel_pieces(contents.layout.bytes(), size_t{1} << 20, [&](size_t first, size_t count) {
    digest += mix(clrun::digest_of({bytes + first, count}), first);
  });
  return digest;
}

uint64_t digest_of(const Refs& roots, Graph& graph) {
  std::unordered_map<Ref, uint64_t> digests;
  std::map<Contents*, uint64_t> data;
  for (const Ref node : nodes_under(roots)) {
    // A variable is known by its range, and by where it is first met.
    uint64_t digest = node->op == Op::variable ? digests.size()
                                               : mix(static_cast<uint64_t>(node->value),
                                                     node->builtin != nullptr ? node->builtin->name : "");
    for (const Cell fact : {Cell{static_cast<uint8_t>(node->op)}, Cell{static_cast<uint8_t>(node->type)},
                            Cell{node->real}, node->range.low, node->range.high})
      digest = mix(digest, static_cast<uint64_t>(fact));
    for (const Ref arg : node->args) digest = mix(mix(0, digest), digests.at(arg));
    if (node->contents && !data.contains(node->contents.get()))
      data[node->contents.get()] = digest_of(*node->contents, graph);
    digests[node] = node->contents ? mix(digest, data[node->contents.get()]) : digest;
  }
  uint64_t digest = 0;
  for (const Ref root : roots) digest = mix(mix(0, digest), digests.at(root));
  return digest;
}

}  // namespace

uint64_t TableMemo::key_of(Graph& graph, const Tabulation& tabulation, Faults faults) {
  Refs roots = tabulation.store.space.variables;
  std::ranges::copy(tabulation.store.nodes(), std::back_inserter(roots));
  roots.insert(roots.end(), {graph.size(tabulation.steps), graph.integer(static_cast<Cell>(faults))});
  return mix(digest_of(roots, graph), tabulation.start ? digest_of(*tabulation.start, graph) : 0);
}

uint64_t TableMemo::key_of(Contents& contents) {
  Graph graph;
  return digest_of(contents, graph);
}

std::optional<TableMemo::Entry> TableMemo::find(uint64_t key, const Layout& layout) {
  if (tables_.contains(key)) return tables_.at(key);
  const std::optional<std::string> bytes =
      shared_with != 0 ? cache::read("answers", fmt::format("{} {}", shared_with, key)) : std::nullopt;
  if (!bytes || bytes->size() != layout.bytes() + sizeof(Entry::work)) return std::nullopt;
  Entry entry{Array(layout), false};
  std::memcpy(entry.values.data(), bytes->data(), layout.bytes());
  std::memcpy(&entry.work, bytes->data() + layout.bytes(), sizeof(entry.work));
  hold(key, entry);
  return entry;
}

void TableMemo::keep(uint64_t key, const Entry& entry) {
  constexpr size_t most_to_share = size_t{64} << 20;
  const size_t bytes = entry.values.layout.bytes();
  hold(key, entry);
  // What a device has computed may yet be found wrong.
  if (shared_with == 0 || entry.was_accelerated || bytes > most_to_share) return;
  std::string shared(reinterpret_cast<const char*>(entry.values.data()), bytes);
  shared.append(reinterpret_cast<const char*>(&entry.work), sizeof(entry.work));
  cache::write("answers", fmt::format("{} {}", shared_with, key), shared);
}

void TableMemo::hold(uint64_t key, const Entry& entry) {
  constexpr size_t most_bytes = size_t{1} << 30;
  if (entry.values.layout.bytes() > most_bytes) return;
  if (bytes_ + entry.values.layout.bytes() > most_bytes) {
    tables_.clear();
    bytes_ = 0;
  }
  bytes_ += entry.values.layout.bytes();
  tables_.emplace(key, entry);
}

}  // namespace clrun
