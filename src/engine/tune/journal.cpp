#include "engine/tune/journal.hpp"

#include "base/cache.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "protocol/encoding.hpp"

namespace clrun {

Journal::Journal(const Result& own, std::string_view settings, bool kept) {
  // A case that crashed has not said which files it read, so nothing would show that they have changed.
  if (!kept || own.files.empty()) return;
  key_ = fmt::format("{}\n{}\n{}\n{}\n", own.device, settings_text(own.params), own.seed, settings);
  for (const std::string& file : own.files)
    key_ += fmt::format("{:x}\n", is_file(file) ? std::hash<std::string>{}(read_file(file, limits::buffer_bytes)) : 0);
}

std::vector<Variant> Journal::read() {
  std::vector<Variant> variants;
  while (const auto entry = key_.empty() ? std::nullopt : cache::read("tuning", key_ + std::to_string(variants.size())))
    variants.push_back(unpack<Variant>(*entry));
  size_ = variants.size();
  return variants;
}

void Journal::add(const Variant& variant) {
  if (!key_.empty()) cache::write("tuning", key_ + std::to_string(size_++), pack(variant));
}

}  // namespace clrun
