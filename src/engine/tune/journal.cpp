#include "engine/tune/journal.hpp"

#include "core/base/cache.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/limits.hpp"
#include "core/protocol/wire.hpp"

namespace clrun {

Journal::Journal(Request request, const Result& own) {
  // A case that crashed has not said which files it read, so nothing would show that they have changed.
  if (!request.uses_cache || own.files.empty()) return;
  // These change from one command to the next, and change no variant.
  request.origin.search_id = 0;
  request.job.path.clear();
  key_ = fmt::format("{:x} {:x} {:x} {}\n", digest_of(pack(request)), own.surroundings, digest_of_files(own.files),
                     own.host);
}

uint64_t Journal::digest_of_files(const Strings& files) {
  uint64_t all = 0;
  for (const std::string& file : files) {
    const auto [entry, is_new] = digests_.try_emplace(file);
    if (is_new && is_file(file)) entry->second = digest_of(FileView(file, limits::buffer_bytes).bytes);
    all = mix(all, entry->second);
  }
  return all;
}

std::vector<Variant> Journal::read() {
  std::vector<Variant> variants;
  while (const auto entry = key_.empty() ? std::nullopt : cache::read("tuning", key_ + std::to_string(link_))) {
    Variant variant;
    try {
      variant = unpack<Variant>(*entry);
    } catch (const Error&) {
      break;
    }
    if (variant.digest_of_files != digest_of_files(variant.files)) break;
    variants.push_back(variant);
    link_ = mix(link_, digest_of(*entry));
  }
  return variants;
}

void Journal::add(Variant variant) {
  variant.digest_of_files = key_.empty() ? 0 : digest_of_files(variant.files);
  const std::string entry = pack(variant);
  if (!key_.empty()) cache::write("tuning", key_ + std::to_string(link_), entry);
  link_ = mix(link_, digest_of(entry));
}

}  // namespace clrun
