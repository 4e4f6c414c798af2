#include "worker/remote/lending_disk.hpp"

#include <system_error>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"

namespace clrun {

void LendingDisk::start_case(const std::string& job) {
  if (std::exchange(job_, job) != job) asked_.clear();
  noted_.clear();
  lent_.clear();
  digests_.clear();
}

void LendingDisk::lend(const std::string& path) {
  lent_.insert(disk_.real_path(path));
  lend_digests({path});
  noted(Kind::facts, path);
  noted(Kind::contents, path);
}

Descriptor LendingDisk::open(const std::string& path) {
  lend(path);
  LookUp& file = noted(Kind::contents, path);
  file.is_source = file.facts.is_file && file.error == 0;
  return disk_.open(path);
}

Parcel LendingDisk::parcel() {
  for (const auto& [kind, path] : asked_) noted(kind, path);
  if (bytes_sent_ > Parcel::most_bytes_kept) forget_what_was_sent();
  Parcel parcel;
  parcel.starts_afresh = sent_.empty();
  for (auto& [question, file] : noted_) {
    if (file.kind == Kind::contents && file.facts.is_file && file.error == 0 &&
        file.facts.size <= Parcel::largest_file && !sent_.contains(file.digest)) {
      // It may have been saved just now.
      file.digest = digest_of(parcel.contents.emplace_back(contents_of(disk_.open(file.path))));
      sent_.insert(file.digest);
      bytes_sent_ += file.facts.size;
    }
    parcel.look_ups.push_back(file);
  }
  return parcel;
}

LookUp LendingDisk::answer(const LookUp& question) {
  if (question.kind != Kind::contents) asked_.emplace(question.kind, question.path);
  return look_up(question.kind, question.path);
}

Descriptor LendingDisk::open_lent(const std::string& path) {
  if (!is_lent(path)) throw std::system_error(std::make_error_code(std::errc::permission_denied), path);
  return disk_.open(path);
}

LookUp& LendingDisk::noted(Kind kind, const std::string& path) {
  const auto known = noted_.find({kind, path});
  return known != noted_.end() ? known->second : noted_[{kind, path}] = look_up(kind, path);
}

LookUp LendingDisk::look_up(Kind kind, const std::string& path) {
  LookUp found{kind, path};
  try {
    switch (kind) {
      case Kind::facts: found.facts = disk_.facts_of(path); break;
      case Kind::real_path: found.whole_path = disk_.real_path(path); break;
      case Kind::digest: found.digest = has_lent_digest(path) ? digest_at(path) : 0; break;
      case Kind::contents:
        found.facts = disk_.facts_of(path);
        found.whole_path = found.facts.is_folder ? disk_.real_path(path) : path_from_root(path, disk_);
        if (found.facts.is_folder) break;
        open_lent(path);
        found.digest = digest_at(path);
    }
  } catch (const std::system_error& error) {
    found.error = error.code().value();
  }
  return found;
}

uint64_t LendingDisk::digest_at(const std::string& path) {
  // Neither its size nor its date tells that a file is the same as in the last case.
  const auto known = digests_.find(path);
  return known != digests_.end() ? known->second : digests_[path] = digest_of_file(path, disk_);
}

}  // namespace clrun
