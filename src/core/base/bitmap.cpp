#include "core/base/bitmap.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace clrun {

void Bitmap::set(size_t first, size_t count) {
  while (count > 0) {
    const size_t run = std::min(count, 64 - first % 64);
    const uint64_t bits = ~uint64_t{0} >> (64 - run) << (first % 64);
    const std::atomic_ref word(words()[first / 64]);
    if ((word.load(std::memory_order_relaxed) & bits) != bits) word.fetch_or(bits, std::memory_order_relaxed);
    first += run;
    count -= run;
  }
}

void Bitmap::add(const Bitmap& other) {
  for (size_t word = 0; word <= size_ / 64; ++word) words()[word] |= other.words()[word];
}

size_t Bitmap::count() const {
  size_t total = 0;
  for (size_t word = 0; word <= size_ / 64; ++word) total += static_cast<size_t>(std::popcount(words()[word]));
  return total;
}

size_t Bitmap::next(size_t start, bool value) const {
  for (; start < size_; start += 64 - start % 64) {
    const uint64_t ahead = (value ? words()[start / 64] : ~words()[start / 64]) >> (start % 64);
    if (ahead != 0) return std::min(size_, start + static_cast<size_t>(std::countr_zero(ahead)));
  }
  return size_;
}

}  // namespace clrun
