#pragma once

#include <cstdint>
#include <string_view>

namespace clrun {

constexpr uint64_t mix_step = 0x9E3779B97F4A7C15U;

/// The `counter`-th output of the SplitMix64 generator that starts at `key`. Random data is defined by it, so it
/// must never change.
constexpr uint64_t mix(uint64_t key, uint64_t counter) {
  uint64_t bits = key + (counter + 1) * mix_step;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// A hash that is the same on every machine, for short texts.
constexpr uint64_t mix(uint64_t key, std::string_view text) {
  for (const char c : text) key = mix(key, static_cast<unsigned char>(c));
  return key;
}

/// The same for any amount of data, and for keys that are stored.
uint64_t digest_of(std::string_view bytes);

}  // namespace clrun
