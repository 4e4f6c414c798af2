#include "worker/launch/crash_note.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <atomic>

#include "core/platform/signals.hpp"

namespace clrun {
namespace {

std::atomic<const CrashNote*> current = nullptr;

}  // namespace

CrashNote::CrashNote(Timeline& timeline, std::vector<HostRegion> regions)
    : timeline_(timeline), regions_(std::move(regions)) {
  current = this;
  // PoCL installs its own handlers whenever it likes, so this is done for each launch.
  catch_bad_addresses([](uintptr_t address) { current.load()->write(address); });
}

CrashNote::~CrashNote() { catch_bad_addresses(nullptr); }

void CrashNote::write(uintptr_t address) const {
  constexpr uintptr_t first_pages = 1 << 20;
  if (address < first_pages)
    return timeline_.note_fault(
        "the address was null, or not a valid one at all; is an argument null, or an index wild?");
  const auto offset = [&](const HostRegion& region) {
    return static_cast<int64_t>(address - reinterpret_cast<uintptr_t>(region.bytes.data()));
  };
  const auto distance = [&](const HostRegion& region) {
    return std::max(-offset(region), offset(region) - static_cast<int64_t>(region.bytes.size()));
  };
  const auto nearest = std::ranges::min_element(regions_, {}, distance);
  if (nearest == regions_.end()) return;
  // From farther away, which buffer is nearest is chance.
  constexpr int64_t within_reach = int64_t{64} << 20;
  if (distance(*nearest) > within_reach)
    return timeline_.note_fault(
        "the address was far from every buffer; is an index wild, or read from memory that nothing wrote?");
  std::array<char, 400> text{};
  const auto size = static_cast<int64_t>(nearest->element_size);
  // Without FMT_COMPILE this calls into libfmt by a name that GCC and Clang mangle differently.
  const auto written = fmt::format_to_n(
      text.data(), text.size(),
      FMT_COMPILE("the address was nearest to buffer {0}, at about {0}[{1}], and {0} has {2} elements"), nearest->name,
      offset(*nearest) / size, nearest->bytes.size() / nearest->element_size);
  timeline_.note_fault({text.data(), written.out});
}

}  // namespace clrun
