#include "worker/reference/shared_outputs.hpp"

#include <cstring>

#include "core/base/cache.hpp"

// For each answer, an entry has a line with its name, then + and an element of poison or else -, then its data.
namespace clrun {

void share_outputs(const std::string& key, Buffers& buffers, const ReferenceOutputs& answers) {
  constexpr size_t most_bytes = size_t{64} << 20;
  std::string entry;
  for (const ReferenceOutput& answer : answers) {
    const Layout& layout = buffers[answer.name].layout();
    if (entry.size() + layout.bytes() > most_bytes) return;
    entry += answer.name + (answer.poison ? "\n+" : "\n-");
    if (answer.poison) entry.append(reinterpret_cast<const char*>(answer.poison->data()), layout.type().size());
    entry.append(reinterpret_cast<const char*>(answer.data.get()), layout.bytes());
  }
  cache::write("answers", key, entry);
}

std::optional<ReferenceOutputs> shared_outputs(const std::string& key, Buffers& buffers) {
  const std::optional<std::string> entry = cache::read("answers", key);
  if (!entry) return std::nullopt;
  std::string_view rest = *entry;
  const auto take = [&](const Layout& layout) {
    Array array(layout);
    std::memcpy(array.data(), rest.data(), layout.bytes());
    rest.remove_prefix(layout.bytes());
    return array;
  };
  ReferenceOutputs answers;
  while (!rest.empty()) {
    ReferenceOutput& answer = answers.emplace_back();
    answer.name = rest.substr(0, rest.find('\n'));
    const bool has_poison = rest[answer.name.size() + 1] == '+';
    rest.remove_prefix(answer.name.size() + 2);
    const Layout& layout = buffers[answer.name].layout();
    if (has_poison) answer.poison = take(Layout(layout.type(), {1}));
    answer.data = take(layout).pages.shared();
  }
  return answers;
}

}  // namespace clrun
