#include "engine/tune/journal.hpp"

#include "base/cache.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/limits.hpp"
#include "protocol/encoding.hpp"

namespace clrun {

Journal::Journal(const Result& own, std::string_view settings, bool kept) {
  // A case that crashed has not said which files it read, so nothing would show that they have changed.
  if (!kept || own.files.empty()) return;
  key_ = fmt::format("{}\n{}\n{}\n{}\n", own.device, settings_text(own.params), own.seed, settings);
  for (const std::string& file : own.files)
    key_ += fmt::format("{:x}\n", is_file(file) ? digest_of(FileView(file, limits::buffer_bytes).bytes) : 0);
}

std::vector<Variant> Journal::read() {
  std::vector<Variant> variants;
  while (const auto entry = key_.empty() ? std::nullopt : cache::read("tuning", key_ + std::to_string(link_))) {
    variants.push_back(unpack<Variant>(*entry));
    link_ = mix(link_, digest_of(*entry));
  }
  return variants;
}

void Journal::add(const Variant& variant) {
  const std::string entry = pack(variant);
  if (!key_.empty()) cache::write("tuning", key_ + std::to_string(link_), entry);
  link_ = mix(link_, digest_of(entry));
}

}  // namespace clrun
