#include "run/case/crash_note.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

namespace clrun {
namespace {

std::atomic<const CrashNote*> current = nullptr;

void on_bad_address(int signal, siginfo_t* details, void* /*context*/) {
  if (const CrashNote* note = current.exchange(nullptr)) {
    note->write(reinterpret_cast<uintptr_t>(details->si_addr));
    // Returning runs the instruction again, and now it is fatal. Other threads that fault come back here until then.
    (void)std::signal(signal, SIG_DFL);
  }
}

}  // namespace

CrashNote::CrashNote(Note& note, std::vector<HostRegion> regions) : note_(note), regions_(std::move(regions)) {
  current = this;
  // PoCL installs its own handlers whenever it likes, so this is done for each launch.
  struct sigaction action {};
  action.sa_sigaction = on_bad_address;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS}) sigaction(signal, &action, nullptr);
}

CrashNote::~CrashNote() {
  for (const int signal : {SIGSEGV, SIGBUS}) (void)std::signal(signal, SIG_DFL);
  current = nullptr;
}

void CrashNote::write(uintptr_t address) const {
  constexpr uintptr_t first_pages = 1 << 20;
  if (address < first_pages)
    return note_.set("the address was null, or not a valid one at all; is an argument null, or an index wild?");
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
    return note_.set(
        "the address was far from every buffer; is an index wild, or read from memory that nothing wrote?");
  std::array<char, 400> text{};
  const auto size = static_cast<int64_t>(nearest->element_size);
  const auto written = fmt::format_to_n(
      text.data(), text.size(), "the address was nearest to buffer {0}, at about {0}[{1}], and {0} has {2} elements",
      nearest->name, offset(*nearest) / size, nearest->bytes.size() / nearest->element_size);
  note_.set({text.data(), written.out});
}

}  // namespace clrun
