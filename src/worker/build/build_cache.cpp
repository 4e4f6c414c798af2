#include "worker/build/build_cache.hpp"

#include <tuple>
#include <utility>

namespace clrun {

void BuildCache::start_case() {
  case_stamp_ = now();
  // Their places may be in another job.
  std::erase_if(built_, [](const auto& each) { return each.second.program && !each.second.program->is_built(); });
}

BuildCache::Entry& BuildCache::entry_for(const Source& source, BuildSettings& settings) {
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
  return built_[key];
}

std::shared_ptr<UserProgram> BuildCache::start(Source source, BuildSettings settings,
                                               const std::vector<Question>& expected) {
  // For a shadowed one, the whole process leaves its folder.
  if (source.is_shadowed || source.may_keep_state()) return nullptr;
  Entry& entry = entry_for(source, settings);
  if (!entry.program && !entry.failure)
    entry.program = std::make_shared<UserProgram>(device_, std::move(source), std::move(settings), expected);
  return entry.program;
}

std::shared_ptr<UserProgram> BuildCache::build(Source source, BuildSettings settings,
                                               const std::vector<Question>& expected) {
  Entry& entry = entry_for(source, settings);
  if (entry.failure && entry.failed_lines == source.lines) throw Error(*entry.failure);
  if (!entry.program) entry.keeps_state = source.may_keep_state();
  if (entry.keeps_state && entry.run != run_) entry.program = nullptr;
  if (entry.program && entry.program->is_built()) return entry.program;
  // PoCL keeps the variables with the machine code, which it shares between programs of the same text.
  if (entry.keeps_state && stateful_builds_++ > 0 && !source.compiled)
    source.append_line(fmt::format("__constant int clrun_fresh = {};", stateful_builds_));
  std::shared_ptr<UserProgram> program = std::exchange(entry.program, nullptr);
  try {
    if (!program) program = std::make_shared<UserProgram>(device_, source, std::move(settings), expected);
    program->finish_build();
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
