#include "worker/device/guards.hpp"

#include <algorithm>

#include "core/base/hash.hpp"

namespace clrun {
namespace {

/// Patterns go by this count, so that a case which is run again meets the same bytes.
uint64_t guards_alive = 0;

/// Makes a signalling NaN that keeps most of some bytes. It spoils whatever reads it, even times 0, and adding to it
/// changes its bits, as it would not those of a quiet one.
void make_nan(Scalar scalar, uint8_t* bytes) {
  uint8_t* const top = bytes + info(scalar).size - 1;
  *top = scalar == Scalar::f16 ? 0x7D : 0x7F;
  if (scalar == Scalar::f64) top[-1] = 0xF0 | (top[-1] & 0x07);
  if (scalar == Scalar::f32 || scalar == Scalar::bf16) top[-1] = 0x81 | (top[-1] & 0x3E);
}

/// No two buffers get the same bytes, so that a copy which overruns both shows. None is 0 or 255, which kernels often
/// write. Where the elements have floats, those are NaN. Other bytes, if they are read as floats, are large numbers.
std::vector<uint8_t> new_pattern(const Type& type, size_t before, size_t inside, size_t total) {
  const uint64_t key = mix(0, guards_alive++);
  std::vector<uint8_t> pattern(total - inside);
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool exponent = (i < before ? i : i + inside) % 4 == 3;
    pattern[i] = static_cast<uint8_t>(exponent ? 0xC5 + mix(key, i) % 2 : 0x81 + mix(key, i) % 0x7D);
  }
  for (const auto& [scalar, offset, path] : type.leaves()) {
    const size_t size = info(scalar).size;
    if (!is_float(scalar)) continue;
    for (size_t at = (before + offset) % type.size(); at + size <= before; at += type.size())
      make_nan(scalar, &pattern[at]);
    for (size_t at = before + offset; at + size <= pattern.size(); at += type.size()) make_nan(scalar, &pattern[at]);
  }
  return pattern;
}

}  // namespace

Guards::Guards(cl::CommandQueue queue, cl::Buffer buffer, const Type& type, size_t before, size_t inside, size_t total)
    : queue_(std::move(queue)),
      buffer_(std::move(buffer)),
      before_(before),
      inside_(inside),
      pattern_(new_pattern(type, before, inside, total)),
      found_(pattern_.size()) {
  if (before_ > 0) queue_.enqueueWriteBuffer(buffer_, CL_FALSE, 0, before_, pattern_.data());
  queue_.enqueueWriteBuffer(buffer_, CL_FALSE, before_ + inside_, pattern_.size() - before_, &pattern_[before_]);
}

Guards::~Guards() {
  clFinish(queue_());
  --guards_alive;
}

void Guards::request() {
  if (before_ > 0) queue_.enqueueReadBuffer(buffer_, CL_FALSE, 0, before_, found_.data());
  queue_.enqueueReadBuffer(buffer_, CL_FALSE, before_ + inside_, found_.size() - before_, &found_[before_]);
}

std::optional<Overrun> Guards::overrun() {
  queue_.finish();
  if (found_ == pattern_) return std::nullopt;
  const auto first = static_cast<size_t>(std::ranges::mismatch(found_, pattern_).in1 - found_.begin());
  // If both zones were hit, the first is reported.
  size_t last = (first < before_ ? before_ : found_.size()) - 1;
  while (found_[last] == pattern_[last]) --last;
  const auto offset = [&](size_t i) {
    return static_cast<int64_t>(i < before_ ? i : i + inside_) - static_cast<int64_t>(before_);
  };
  return Overrun{offset(first), offset(last)};
}

}  // namespace clrun
