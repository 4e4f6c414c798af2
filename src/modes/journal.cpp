#include "modes/journal.hpp"

#include "base/cache.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "protocol/encoding.hpp"

namespace clrun {

Journal::Journal(const Result& own, std::string_view settings, bool kept) {
  if (!kept) return;
  key_ = fmt::format("{}\n{}\n{}\n{}\n", own.device, settings_text(own.params), own.seed, settings);
  for (const std::string& file : own.files)
    key_ += fmt::format("{:x}\n", is_file(file) ? std::hash<std::string>{}(read_file(file, limits::buffer_bytes)) : 0);
}

std::vector<Variant> Journal::read() const {
  std::vector<Variant> variants;
  while (const auto entry = key_.empty() ? std::nullopt : cache::read("tuning", key_ + std::to_string(variants.size())))
    variants.push_back(unpack<Variant>(*entry));
  return variants;
}

void Journal::add(size_t number, const Variant& variant) const {
  if (!key_.empty()) cache::write("tuning", key_ + std::to_string(number), pack(variant));
}

}  // namespace clrun
