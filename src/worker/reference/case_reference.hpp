#pragma once

#include "check/estimate/reference_results.hpp"
#include "worker/reference/external_reference.hpp"

namespace clrun {

class KernelReference;

/// What a reference has given for some data. A worker keeps the latest, for the next case may have the same.
struct KeptResults {
  std::string key;
  Strings files;
  uint64_t digest_of_files = 0;
  ReferenceResults results;
  uint64_t digest_of_code = 0;  ///< See ExternalReference.
};

/// A reference for one case, through all its attempts. It runs when it is first needed.
class CaseReference {
 public:
  enum class Role { reference, against };

  /// `latest` is the worker's.
  CaseReference(std::unique_ptr<ExternalReference> source, Role role, ReferenceOptions options,
                std::shared_ptr<KeptResults>& latest)
      : source_(std::move(source)), role_(role), options_(std::move(options)), latest_(latest) {}

  /// Runs it, unless that has been done. What goes wrong there is reported as the reference's. If it gives
  /// nothing where it must, the case is inconclusive.
  void consult(const ReferenceInput& input);

  // After consult():
  /// Null if it has not given or changed that buffer.
  [[nodiscard]] const ReferenceBuffer* given(const std::string& name) const;
  /// The same, or else what the buffer started with. An output that it has not given is refused.
  [[nodiscard]] ContentsPtr contents_of(const Buffer& buffer) const;
  [[nodiscard]] uint64_t digest_of_code() const { return known_->digest_of_code; }
  /// Makes a check that reads it; see ReferenceResults::settle().
  CheckResult settle(const ReferenceInput& input, const std::function<CheckResult(bool in_double)>& check);
  /// Runs it on other inputs. Nothing if it fails on those, which it need not cope with.
  std::optional<ReferenceOutputs> try_on(const ReferenceInput& input);

  /// Null unless it is kernels that this process runs.
  [[nodiscard]] const KernelReference* kernels() const;
  [[nodiscard]] ExternalReference& source() const { return *source_; }
  [[nodiscard]] Strings files() const { return known_ ? known_->files : source_->files; }

 private:
  [[nodiscard]] std::string title() const;
  void run(const ReferenceInput& input);
  void learn(const ReferenceInput& input, std::string key);
  ReferenceOutputs ask(const ReferenceInput& input, const std::string& key);

  std::unique_ptr<ExternalReference> source_;
  Role role_;
  ReferenceOptions options_;
  std::shared_ptr<KeptResults>& latest_;
  std::shared_ptr<KeptResults> known_;
};

}  // namespace clrun
