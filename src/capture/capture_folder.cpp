#include "capture/capture_folder.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"

namespace clrun {

CaptureFolder::CaptureFolder(const std::string& name, uint64_t most_bytes) : most_bytes_(most_bytes) {
  namespace fs = std::filesystem;
  std::error_code problem;
  const bool is_in_the_way = fs::exists(name, problem) && !(fs::is_directory(name) && fs::is_empty(name, problem));
  is_new_ = !is_in_the_way && fs::create_directories(name, problem);
  if (!problem) path_ = fs::canonical(name, problem);
  // Of two that start at once, only one makes the spool.
  if (!problem && (is_in_the_way || !fs::create_directory(spool(), problem)) && !problem)
    refuse("{} is there already, and a capture is never written over anything; name a new folder", name);
  if (problem) refuse("cannot make the folder {}: {}", name, problem.message());
}

CaptureFolder::~CaptureFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(spool(), ignored);
  if (is_new_) std::filesystem::remove(path_, ignored);
}

std::string CaptureFolder::store(const std::string& wanted, const std::vector<File>& files) {
  uint64_t digest = 0;
  for (const File& file : files) digest = mix(mix(mix(digest, file.ending), file.head), digest_of(file.body));
  if (by_digest_.contains(digest)) return by_digest_.at(digest);

  std::string name = wanted;
  const auto is_taken = [&](const File& file) { return std::filesystem::exists(path_of(name + file.ending)); };
  for (int number = 2; std::ranges::any_of(files, is_taken); ++number) name = fmt::format("{}_{}", wanted, number);
  for (const File& file : files) write(name + file.ending, file, digest);
  return by_digest_[digest] = name;
}

void CaptureFolder::write(const std::string& name, const File& file, uint64_t digest) {
  const uint64_t size = file.head.size() + file.body.size();
  if (bytes_ + size > most_bytes_) throw Full{};
  bytes_ += size;
  additions_.push_back({digest, name, size});
  std::filesystem::create_directories(folder_of(path_of(name)));
  write_file(path_of(name), {file.head, file.body});
}

void CaptureFolder::add_job(const std::string& name, const std::string& text) {
  if (bytes_ + text.size() > most_bytes_) throw Full{};
  write_file(path_of(name), {text});
  bytes_ += text.size();
  additions_.clear();
}

void CaptureFolder::roll_back() {
  for (const Addition& addition : std::exchange(additions_, {})) {
    by_digest_.erase(addition.digest);
    bytes_ -= addition.bytes;
    // With the folders that this leaves empty.
    std::error_code ignored;
    for (std::string name = addition.name; !name.empty(); name = folder_of(name))
      std::filesystem::remove(path_of(name), ignored);
  }
}

}  // namespace clrun
