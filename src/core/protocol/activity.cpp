#include "core/protocol/activity.hpp"

#include <algorithm>
#include <bit>

#include "core/base/clock.hpp"
#include "core/base/text.hpp"

namespace clrun {

const WorkWords& words_for(Work work) {
  // In the order of Work.
  static constexpr std::array<WorkWords, 12> words{{
      {"start", "starting", "the machine is overloaded"},
      {"device", "opening the device", "the driver does not answer"},
      {"build", "building", "the compiler is stuck or slow"},
      {"data", "preparing", "the initialiser is too slow"},
      {"sanitize", "sanitizing the kernel", "it may loop for ever, and takes many times as long with all checks"},
      {"launch", "running the kernel", "it may loop for ever, or wait at a barrier that not every work-item reaches"},
      {"check", "checking", "the reference is too slow; try a smaller size or a cheaper check"},
      {"double", "running the copy in double", "doubles may be slow on this device"},
      {"reference", "running the reference", "it may loop for ever"},
      {"trace", "tracing the kernel", "the traced copy takes many times as long"},
      {"save", "saving", "the disk is too slow"},
      {"wait", "waiting", ""},
  }};
  // A stray kernel may have overwritten the Activity that its worker sends.
  return words[std::min(static_cast<size_t>(work), words.size() - 1)];
}

void Note::set(std::string_view text) { text_[text.copy(text_.data(), text_.size() - 1)] = '\0'; }

std::string Note::get() const { return {text_.begin(), std::ranges::find(text_, '\0')}; }

void Activity::begin(Work kind, std::string_view about, double seconds) {
  since = now();
  deadline = kind == Work::wait ? 0 : since + seconds;
  allowed = seconds;
  work = kind;
  is_compiling = false;
  subject.set(about);
}

std::string Activity::text() const {
  const std::string own(trim(std::string(words_for(work).doing) + " " + subject.get()));
  if (!aside || aside == work) return own;
  if (aside == Work::trace) return std::string(trim(std::string(words_for(*aside).doing) + " " + subject.get()));
  return own + (aside == Work::reference ? ", for the reference" : ", in double");
}

void write_activity(const Descriptor& file, const Activity& activity) {
  write_at(file, 0, {reinterpret_cast<const char*>(&activity), sizeof activity});
}

Activity read_activity(const Descriptor& file) {
  // A read that meets a write may get part of each, so two must agree.
  constexpr int most_tries = 100;
  std::array<char, sizeof(Activity)> bytes{};
  read_at(file, 0, bytes);
  for (int tries = 0; tries < most_tries; ++tries) {
    const auto earlier = bytes;
    read_at(file, 0, bytes);
    if (bytes == earlier) break;
  }
  return std::bit_cast<Activity>(bytes);
}

}  // namespace clrun
