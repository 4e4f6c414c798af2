#include "worker/explain/compare_reads.hpp"

#include <algorithm>
#include <set>

namespace clrun {
namespace {

constexpr size_t most_listed = 6;

/// Values, as their elements' indices and their leaves.
using Values = std::set<std::pair<size_t, size_t>>;
using ValuesByBuffer = std::map<std::string, Values>;

/// "a[3, 0..64]" if they fill a box, and otherwise the first few.
std::string elements_text(const std::string& name, const Layout& layout, const Values& values) {
  std::set<size_t> indices;
  std::set<size_t> leaves;
  for (const auto& [index, leaf] : values) {
    indices.insert(index);
    leaves.insert(leaf);
  }
  const std::string path = leaves.size() == 1 ? layout.type().leaves()[*leaves.begin()].path : "";
  Shape low = coordinates_of(*indices.begin(), layout.shape());
  Shape high = low;
  for (const size_t index : indices) {
    const Shape at = coordinates_of(index, layout.shape());
    for (size_t axis = 0; axis < at.size(); ++axis) {
      low[axis] = std::min(low[axis], at[axis]);
      high[axis] = std::max(high[axis], at[axis]);
    }
  }
  size_t in_box = 1;
  Strings ranges;
  for (size_t axis = 0; axis < low.size(); ++axis) {
    in_box *= high[axis] - low[axis] + 1;
    ranges.push_back(low[axis] == high[axis] ? std::to_string(low[axis])
                                             : fmt::format("{}..{}", low[axis], high[axis] + 1));
  }
  if (in_box == indices.size() && in_box > 2) return fmt::format("{}[{}]{}", name, join(ranges), path);
  Strings listed;
  for (const size_t index : indices) {
    if (listed.size() == most_listed) break;
    listed.push_back(fmt::format("{}{}{}", name, layout.subscript(index), path));
  }
  return join(listed) +
         (indices.size() > most_listed ? fmt::format(" and {} more of {}", indices.size() - most_listed, name) : "");
}

std::string elements_text(ValuesByBuffer values, const Layouts& layouts) {
  std::erase_if(values, [](const auto& entry) { return entry.second.empty(); });
  return join(values, ", ",
              [&](const auto& entry) { return elements_text(entry.first, layouts.at(entry.first), entry.second); });
}

ValuesByBuffer read_by(const ReferenceReads& reference) {
  ValuesByBuffer values;
  for (const ReferenceReads::Read& read : reference.reads) values[read.buffer].emplace(read.index, read.leaf);
  return values;
}

void add_values(const TracedLaunch& traced, const ClrunEvent& load, ValuesByBuffer& values) {
  const std::optional<Spot> spot = spot_of(traced, load);
  if (!spot) return;
  const Buffer& buffer = *traced.object_of(load)->buffer->buffer;
  const Type& type = buffer.layout().type();
  const auto size = static_cast<int64_t>(type.size());
  for (int64_t index = spot->from / size; index * size < spot->to; ++index) {
    for (size_t leaf = 0; leaf < type.leaves().size(); ++leaf) {
      const int64_t from = index * size + static_cast<int64_t>(type.leaves()[leaf].offset);
      const auto to = from + static_cast<int64_t>(info(type.leaves()[leaf].scalar).size);
      if (touches(traced, load, {spot->allocation, from, to})) values[buffer.name].emplace(index, leaf);
    }
  }
}

Values without(const Values& these, const Values& others) {
  Values rest;
  std::ranges::set_difference(these, others, std::inserter(rest, rest.end()));
  return rest;
}

}  // namespace

std::string reference_reads_text(const ReferenceReads& reference, const Layouts& layouts) {
  if (reference.is_external) return "the reference is no expression, so what it reads is not known";
  if (reference.reads.empty())
    return reference.is_whole ? "the reference reads no buffer" : "the reference reads in a loop";
  const auto with_value = [&](const ReferenceReads::Read& read) {
    const Layout& layout = layouts.at(read.buffer);
    return fmt::format("{}{}{} = {}", read.buffer, layout.subscript(read.index), layout.type().leaves()[read.leaf].path,
                       read.value.text());
  };
  return fmt::format("the reference reads {}{}",
                     reference.reads.size() <= most_listed ? join(reference.reads, ", ", with_value)
                                                           : elements_text(read_by(reference), layouts),
                     reference.is_whole ? "" : ", and more");
}

Strings compare_reads(const ReferenceReads& reference, const Layouts& layouts, const FollowedItem& item,
                      const ClrunEvent& store) {
  ValuesByBuffer wanted = read_by(reference);
  if (reference.is_external || wanted.empty()) return {};
  const std::optional<std::vector<const ClrunEvent*>> inputs = item.inputs_of(store);
  if (!inputs) return {"what the kernel reads for it could not be followed through its work-group"};
  ValuesByBuffer got;
  for (const ClrunEvent* load : *inputs) add_values(item.traced, *load, got);
  for (const TakenBuffer& taken : item.traced.launch.buffers) {
    const std::string& name = (taken.image != nullptr ? taken.image : taken.buffer)->name;
    // Reads of an image are not traced.
    if (taken.image != nullptr || taken.buffer->is_image()) wanted.erase(name);
    if (got.contains(name) && !taken.is_fresh && !reference.follows_launches)
      return {fmt::format("the kernel reads what an earlier launch has left in {}, so the two are not compared", name)};
  }
  if (wanted.empty()) return {};

  ValuesByBuffer missing;
  ValuesByBuffer others;
  for (const auto& [name, values] : wanted) missing[name] = without(values, got[name]);
  const bool misses_any = std::ranges::any_of(missing, [](const auto& entry) { return !entry.second.empty(); });
  // An item that makes many results reads much more than one needs, which says nothing.
  for (const auto& [name, values] : got) {
    const Values extra = without(values, wanted[name]);
    if (reference.is_whole && extra.size() <= std::max(most_listed, 2 * missing[name].size())) others[name] = extra;
  }
  const std::string other_text = elements_text(others, layouts);
  if (!misses_any) return {"the kernel reads all of those" + (other_text.empty() ? "" : ", and " + other_text)};
  Strings lines{"the kernel does not read " + elements_text(missing, layouts)};
  if (!other_text.empty()) lines.push_back("in their place it reads " + other_text);
  return lines;
}

}  // namespace clrun
