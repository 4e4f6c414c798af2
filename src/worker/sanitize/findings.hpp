#pragma once

#include "worker/device/oclgrind_log.hpp"
#include "worker/launch/execution.hpp"

namespace clrun {

/// Puts Oclgrind's messages into the job's terms.
class FindingWriter {
 public:
  FindingWriter(const Setup& setup, Execution& execution);

  [[nodiscard]] const std::vector<SourcePlace>& places_of(const OclgrindMessage& message) const;
  [[nodiscard]] bool is_allowed(const OclgrindMessage& message) const;
  /// A failure with a finding for each kind of message at each line.
  [[nodiscard]] Error merged(const std::vector<OclgrindMessage>& messages) const;
  /// One line that says what Oclgrind could not run.
  [[nodiscard]] Error lack(const OclgrindMessage& failure) const;

 private:
  [[nodiscard]] const Buffer* buffer_of(const OclgrindMessage& message) const;
  [[nodiscard]] std::pair<std::string, std::string> what_and_where(const OclgrindMessage& message) const;
  [[nodiscard]] std::string key_to_allow(const OclgrindMessage& message) const;

  const Job& job_;
  const Launcher& launcher_;
  std::map<uint64_t, const Buffer*> buffers_;
  mutable std::map<std::pair<std::string, std::set<OclgrindMessage::Place>>, std::vector<SourcePlace>> places_;
};

}  // namespace clrun
