#include "worker/build/build_cache.hpp"

#include <tuple>

namespace clrun {

std::shared_ptr<UserProgram> BuildCache::build(Source source, BuildSettings settings,
                                               const std::vector<Question>& expected) {
  constexpr size_t most_kept = 64;
  // No cache, the driver's neither, looks into headers. So what they hold goes into the options.
  if (const uint64_t digest = source.digest_of_headers(); digest != 0)
    settings.options += fmt::format(" -DCLRUN_HEADERS=0x{:x}", digest);
  if (source.is_incomplete) settings.options += fmt::format(" -DCLRUN_CASE={:.0f}", 1e9 * case_stamp_);
  settings.cache &= !source.is_incomplete;

  if (built_.size() >= most_kept) built_.clear();
  std::string key = settings.options + "\n" + source.text;
  if (source.compiled) {
    for (const auto& [id, bytes] : source.compiled->constants) key += fmt::format("\n{}={}", id, bytes);
  }
  Entry& entry = built_[key];
  if (entry.failure && entry.failed_lines == source.lines) throw Error(*entry.failure);
  if (!entry.program) entry.keeps_state = source.may_keep_state();
  if (entry.program && (!entry.keeps_state || entry.run == run_)) return entry.program;
  // PoCL keeps the variables with the machine code, which it shares between programs of the same text.
  if (entry.keeps_state && stateful_builds_++ > 0 && !source.compiled)
    source.append_line(fmt::format("__constant int clrun_fresh = {};", stateful_builds_));
  std::shared_ptr<UserProgram> program;
  try {
    program = std::make_shared<UserProgram>(device_, source, std::move(settings), expected);
  } catch (const Error& error) {
    if (error.status() == Status::build_error && source.is_current())
      std::tie(entry.failure, entry.failed_lines) = std::tie(error, source.lines);
    throw;
  }
  entry.program = source.is_current() ? program : nullptr;
  entry.run = run_;
  return program;
}

}  // namespace clrun
