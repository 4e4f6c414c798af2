#include "capture/choice.hpp"

#include <bit>
#include <cstring>

#include "core/base/hash.hpp"

namespace clrun {
namespace {

/// 0 for none, and one more for each eight times as many words.
uint64_t scale_of_change(std::span<const std::byte> before, std::span<const std::byte> after) {
  constexpr size_t word = 4;
  if (std::memcmp(before.data(), after.data(), before.size()) == 0) return 0;
  uint64_t changed = 0;
  for (size_t at = 0; at + word <= before.size(); at += word)
    changed += std::memcmp(&before[at], &after[at], word) != 0 ? 1U : 0U;
  return 1 + static_cast<unsigned>(std::bit_width(changed)) / 3;
}

uint64_t digest_of_bytes(std::span<const std::byte> bytes) {
  return digest_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

uint64_t digest_of_argument(const spool::Argument& argument, const spool::Launch& launch) {
  using Kind = spool::Argument::Kind;
  if (argument.kind == Kind::sampler) return mix(mix(argument.normalized, argument.address), argument.filter);
  if (argument.kind != Kind::memory) return mix(argument.size, argument.bytes);
  const spool::Memory& memory = launch.memories[argument.memory];
  return mix(mix(mix(argument.memory, argument.offset), memory.bytes),
             mix(mix(memory.order, memory.format), memory.width));
}

}  // namespace

LaunchTraits traits_of(const spool::LaunchFile& file) {
  const spool::Launch& launch = file.launch();
  LaunchTraits traits;
  uint64_t range = 0;
  for (const std::vector<size_t>* extents : {&launch.global, &launch.local, &launch.offset}) {
    for (const size_t extent : *extents) range = mix(range, extent);
    range = mix(range, extents->size());
  }
  traits.aspects = {range};
  for (const spool::Argument& argument : launch.arguments)
    traits.aspects.push_back(digest_of_argument(argument, launch));
  for (const uint64_t aspect : traits.aspects) traits.whole = mix(traits.whole, aspect);

  uint64_t effect = 0;
  for (size_t i = 0; i < launch.memories.size(); ++i) {
    const std::span<const std::byte> before = file.contents(i, spool::LaunchFile::before);
    const std::span<const std::byte> after = file.contents(i, spool::LaunchFile::after);
    const uint64_t scale = scale_of_change(before, after);
    traits.whole = mix(mix(traits.whole, digest_of_bytes(before)), scale > 0 ? digest_of_bytes(after) : 0);
    effect = mix(effect, scale);
    traits.changes_any |= scale > 0;
  }
  traits.aspects.push_back(effect);
  return traits;
}

LaunchChoice::Kind LaunchChoice::kind_of(const LaunchTraits& launch) {
  if (!launch.changes_any) return Kind::idle;
  if (!seen_.insert(launch.whole).second) return Kind::duplicate;
  bool is_novel = false;
  for (size_t i = 0; i < launch.aspects.size(); ++i)
    is_novel |= values_[i].size() < most_values && values_[i].insert(launch.aspects[i]).second;
  return is_novel ? Kind::novel : Kind::alike;
}

}  // namespace clrun
