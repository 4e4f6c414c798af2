#include "expr/run/table_memo.hpp"

#include <atomic>

#include "base/hash.hpp"
#include "base/parallel.hpp"

namespace clrun {
namespace {

uint64_t digest_of(Contents& contents) {
  const auto* bytes = reinterpret_cast<const char*>(contents.all());
  std::atomic<uint64_t> digest = mix(0, contents.layout.text());
  parallel_pieces(contents.layout.bytes(), size_t{1} << 20, [&](size_t first, size_t count) {
    digest += mix(std::hash<std::string_view>{}({bytes + first, count}), first);
  });
  return digest;
}

}  // namespace

uint64_t TableMemo::key_of(Ref reduction) {
  std::unordered_map<Ref, uint64_t> digests;
  std::map<Contents*, uint64_t> data;
  for (const Ref node : nodes_under({reduction})) {
    // A variable is known by its range, and by where it is first met.
    uint64_t digest = node->op == Op::variable ? digests.size()
                                               : mix(static_cast<uint64_t>(node->value),
                                                     node->builtin != nullptr ? node->builtin->name : "");
    for (const Cell fact : {Cell{static_cast<uint8_t>(node->op)}, Cell{static_cast<uint8_t>(node->type)},
                            Cell{node->real}, node->range.low, node->range.high})
      digest = mix(digest, static_cast<uint64_t>(fact));
    for (const Ref arg : node->args) digest = mix(digest, digests.at(arg));
    if (node->contents && !data.contains(node->contents.get())) data[node->contents.get()] = digest_of(*node->contents);
    digests[node] = node->contents ? mix(digest, data[node->contents.get()]) : digest;
  }
  uint64_t digest = digests.at(reduction);
  for (const Ref variable : reduction->free) digest = mix(digest, digests.at(variable));
  return digest;
}

std::optional<Array> TableMemo::find(uint64_t key) const {
  const auto known = tables_.find(key);
  return known == tables_.end() ? std::nullopt : std::optional(known->second);
}

void TableMemo::keep(uint64_t key, const Array& table) {
  constexpr size_t most_bytes = size_t{1} << 30;
  if (bytes_ + table.layout.bytes() > most_bytes) {
    tables_.clear();
    bytes_ = 0;
  }
  bytes_ += table.layout.bytes();
  tables_.emplace(key, table);
}

}  // namespace clrun
