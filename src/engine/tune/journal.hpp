#pragma once

#include <map>

#include "core/protocol/request.hpp"
#include "report/report.hpp"

namespace clrun {

/// The variants of one tuning, kept in the cache as they come, so that a run which was killed can go on.
class Journal {
 public:
  /// A journal belongs to the whole request for the job's own params, so to every option, and to the device, the
  /// driver and the files that its result names. Under --no-cache it is empty and stays so.
  Journal(Request request, const Result& own);

  /// Up to the first variant whose own files have changed.
  [[nodiscard]] std::vector<Variant> read();
  void add(Variant variant);

 private:
  uint64_t digest_of_files(const Strings& files);

  std::map<std::string, uint64_t> digests_;  ///< Of each file, as it was first seen.
  std::string key_;
  /// An entry is found by those before it, so what follows one that the cache has dropped is never read.
  uint64_t link_ = 0;
};

}  // namespace clrun
