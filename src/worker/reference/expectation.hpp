#pragma once

#include "worker/reference/estimator.hpp"
#include "worker/reference/expected.hpp"

namespace clrun {

class Twin;

/// By buffer.
using Estimates = std::map<std::string, std::optional<Estimate>>;

/// What a reference has given for some data. A worker keeps the latest, for the next case may have the same.
struct ReferenceResults {
  std::string key;
  Strings files;
  uint64_t digest_of_files = 0;
  Estimator estimator;
  std::map<std::string, Expected> buffers;
  /// The first estimates, and those after each round of nudges so far. A check puts one set into `buffers`.
  std::vector<Estimates> rounds;
  uint64_t digest_of_code = 0;  ///< See Oracle.
};

/// A reference for one case, through all its attempts. It runs when it is first needed.
class Expectation {
 public:
  /// `role` starts a message about it. `latest` is the worker's.
  Expectation(std::unique_ptr<Oracle> oracle, std::string role, std::shared_ptr<ReferenceResults>& latest)
      : oracle_(std::move(oracle)), role_(std::move(role)), latest_(latest) {}

  /// Runs it, unless that has been done. What goes wrong there is reported as the reference's. If it gives
  /// nothing where it must, the case is inconclusive.
  void consult(const Inquiry& inquiry);

  // After consult():
  /// Null if it has not given or changed that buffer.
  [[nodiscard]] const Expected* given(const std::string& name) const;
  /// The same, or else what the buffer started with. An output that it has not given is refused.
  [[nodiscard]] ContentsPtr contents_of(const Buffer& buffer) const;
  [[nodiscard]] ReferenceResults& results() const { return *known_; }
  /// Runs it on changed inputs. Nothing if it fails on those, which it need not cope with.
  std::optional<Answers> try_nudged(Inquiry inquiry, const Nudge& nudge);

  /// The oracle of a rival.
  [[nodiscard]] const Twin& twin() const;
  [[nodiscard]] Oracle& oracle() const { return *oracle_; }
  [[nodiscard]] Strings files() const { return known_ ? known_->files : oracle_->files; }

 private:
  void run(const Inquiry& inquiry);
  void learn(const Inquiry& inquiry, std::string key);
  Answers ask(const Inquiry& inquiry, const std::string& key);

  std::unique_ptr<Oracle> oracle_;
  std::string role_;
  std::shared_ptr<ReferenceResults>& latest_;
  std::shared_ptr<ReferenceResults> known_;
};

}  // namespace clrun
