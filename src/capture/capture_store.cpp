#include "capture/capture_store.hpp"

#include <filesystem>
#include <regex>

#include "core/base/error.hpp"
#include "core/data/npz.hpp"
#include "engine/stored_entry.hpp"

namespace clrun {

namespace fs = std::filesystem;

bool CaptureStore::open_entry(const std::string& name) {
  added_.insert(name);
  const bool is_new = entries_.try_emplace(name).second;
  // Some job that was there before holds on to it.
  const bool is_old = is_new && fs::exists(path_of(name));
  if (is_old) entries_[name].jobs = 1;
  return is_new && !is_old;
}

void CaptureStore::write(const std::string& entry, const std::string& name, std::string_view head,
                         std::string_view body) {
  const uint64_t size = head.size() + body.size();
  if (bytes_ + size > most_bytes_) throw Full{};
  bytes_ += size;
  entries_.at(entry).bytes += size;
  make_folder(folder_of(path_of(name)));
  write_file(path_of(name), {head, body});
}

std::string CaptureStore::add(const std::string& start, const std::vector<File>& files) {
  uint64_t digest = 0;
  for (const File& file : files) digest += digest_in_entry(file.ending, file.head, file.body);
  std::string name = start + digest_text(digest);
  const std::string entry = files.at(0).ending.starts_with('/') ? name : name + files[0].ending;
  if (!open_entry(entry)) return name;
  for (const File& file : files) write(entry, name + file.ending, file.head, file.body);
  return name;
}

std::string CaptureStore::add_npy(std::string_view head, std::string_view body) {
  constexpr size_t least_compressed = 16 << 10;
  if (!compresses_ || body.size() < least_compressed) return add("data/", {{".npy", head, body}}) + ".npy";
  std::string name = "data/" + digest_text(digest_in_entry("", head, body)) + ".npz";
  if (open_entry(name)) write(name, name, "", format_npz(std::string(head).append(body), true));
  return name;
}

void CaptureStore::add_job(const std::string& name, const std::string& text) {
  if (bytes_ + text.size() > most_bytes_) throw Full{};
  write_file(path_of(name), {text});
  bytes_ += text.size();
  for (const std::string& entry : added_) ++entries_.at(entry).jobs;
  jobs_[name] = {text.size(), std::exchange(added_, {})};
}

void CaptureStore::remove_if_unused(const std::string& entry) {
  if (entries_.at(entry).jobs > 0) return;
  bytes_ -= entries_.extract(entry).mapped().bytes;
  std::error_code ignored;
  fs::remove_all(path_of(entry), ignored);
  // Only if that has left it empty.
  fs::remove(folder_of(path_of(entry)), ignored);
}

void CaptureStore::roll_back() {
  for (const std::string& entry : std::exchange(added_, {})) remove_if_unused(entry);
}

void CaptureStore::remove_job(const std::string& name) {
  const Job job = std::move(jobs_.extract(name).mapped());
  fs::remove(path_of(name));
  bytes_ -= job.bytes;
  for (const std::string& entry : job.entries) {
    --entries_.at(entry).jobs;
    remove_if_unused(entry);
  }
}

Strings entries_named_in(std::string_view job) {
  static const std::regex entry(R"re("((?:data/|kernels/\w+_)[0-9a-f]{16}(?:\.\w+)?|data/\d{4,}_\w+\.npy)["/])re");
  Strings entries;
  for (std::cregex_iterator match(job.begin(), job.end(), entry), end; match != end; ++match)
    add_once(entries, match->str(1));
  return entries;
}

}  // namespace clrun
