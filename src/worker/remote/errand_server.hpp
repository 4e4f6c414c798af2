#pragma once

#include "worker/reference/reference_tools.hpp"
#include "worker/remote/rehearsal.hpp"

namespace clrun {

/// Does the errands of one host's worker. It reads, writes and runs only what the request has named.
class ErrandServer {
 public:
  explicit ErrandServer(Parent& parent) : parent_(parent), lender_(parent), tools_(parent) {}

  /// `request` must last until the next case.
  Parcel start_case(const Request& request);
  void note_new_worker() { lender_.forget_what_was_sent(); }
  [[nodiscard]] bool may_lack_headers() const { return rehearsal_ && rehearsal_->may_lack_headers; }

  /// `files` are those that have come, and go back.
  std::string answer(const ErrandNote& note, std::vector<Descriptor>& files);

 private:
  void write(const std::string& path, const Descriptor& contents);
  Revision& revision();
  template <class Form>
  const Form& function() const;
  std::string call_c(const ErrandNote& note, const FileList& files);
  std::string ask_python(const ErrandNote& note, const FileList& files);

  Parent& parent_;
  LendingDisk lender_;
  ReferenceTools tools_;
  const Request* request_ = nullptr;
  std::optional<Rehearsal> rehearsal_;
};

FileList list_of(const std::vector<Descriptor>& files);

}  // namespace clrun
