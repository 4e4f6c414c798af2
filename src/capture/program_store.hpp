#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "capture/kept_program.hpp"
#include "capture/spool/ledger.hpp"

namespace clrun {

/// Takes programs from the spool as they come. It has a thread of its own, since a build waits for that.
class ProgramStore {
 public:
  /// With `uses_cache`, the sources of binaries are remembered from one capture to the next.
  ProgramStore(spool::Ledger& ledger, bool uses_cache);

  /// Never null.
  std::shared_ptr<const KeptProgram> find(uint64_t number);

 private:
  void take_new();
  KeptProgram keep(const spool::Program& program, uint64_t number);
  void note_origin(const std::string& binary, const KeptProgram& program);
  [[nodiscard]] std::optional<KeptProgram> origin_of(const std::string& binary) const;

  spool::Ledger& ledger_;
  std::string folder_;
  bool uses_cache_;
  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<const KeptProgram>> programs_;
  std::map<std::string, KeptProgram> origins_;
  std::jthread thread_;
};

}  // namespace clrun
