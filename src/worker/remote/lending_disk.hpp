#pragma once

#include <set>

#include "core/protocol/errands.hpp"

namespace clrun {

/// The user's files, as far as a host may have them. While a case is rehearsed on this disk, each look-up goes into a
/// parcel, and each file that is opened is lent. The host gets no other file.
class LendingDisk : public Disk {
 public:
  explicit LendingDisk(Disk& disk) : disk_(disk) {}

  /// Ends the loans of the last case.
  void start_case(const std::string& job);
  void lend(const std::string& path);
  /// The host may tell whether these have changed.
  void lend_digests(const Strings& paths) { digestible_.insert(paths.begin(), paths.end()); }
  /// Ends the rehearsal.
  Parcel parcel();
  /// For when the host has a new worker.
  void forget_what_was_sent() {
    sent_.clear();
    bytes_sent_ = 0;
  }

  bool is_lent(const std::string& path) { return lent_.contains(disk_.real_path(path)); }
  [[nodiscard]] bool has_lent_digest(const std::string& path) const { return digestible_.contains(path); }
  /// For what the parcel has lacked. That of the job's next case has it.
  LookUp answer(const LookUp& question);
  Descriptor open_lent(const std::string& path);

  FileFacts facts_of(const std::string& path) override { return noted(Kind::facts, path).facts; }
  std::string real_path(const std::string& path) override { return noted(Kind::real_path, path).whole_path; }
  Descriptor open(const std::string& path) override;
  void replace(const std::string& path, FileParts parts) override { disk_.replace(path, parts); }
  void make_folder(const std::string& path) override { disk_.make_folder(path); }

 private:
  using Kind = LookUp::Kind;
  using Question = std::pair<Kind, std::string>;

  LookUp& noted(Kind kind, const std::string& path);
  LookUp look_up(Kind kind, const std::string& path);
  uint64_t digest_at(const std::string& path);

  Disk& disk_;
  std::map<Question, LookUp> noted_;
  std::set<std::string> lent_;  ///< By their real paths.
  std::set<std::string> digestible_;
  std::string job_;
  std::set<Question> asked_;  ///< In earlier cases of that job.
  std::set<uint64_t> sent_;   ///< The digests of the small files that the worker has.
  size_t bytes_sent_ = 0;
  std::map<std::string, uint64_t> digests_;
};

}  // namespace clrun
