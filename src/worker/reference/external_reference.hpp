#pragma once

#include "check/estimate/reference_buffer.hpp"
#include "worker/launch/launcher.hpp"

namespace clrun {

/// What references need of a request.
struct ReferenceOptions {
  double timeout = 0;
  Strings read_by_checks;  ///< See CheckedJob::read_from_reference.
  CaseOrigin origin;
  bool uses_cache = true;
};

/// What a reference is to start from.
struct ReferenceInput {
  const Setup& setup;
  Buffers& buffers;  ///< The case's own. The reference gets what they held for the first launch.
  const Launcher& launcher;
  Marker marker = Marker::first;
  const Perturbation* perturbation = nullptr;
};

/// Something other than an expression that gives a case's right results.
class ExternalReference {
 public:
  ExternalReference(std::string words, Location where) : name(std::move(words)), location(std::move(where)) {}
  ExternalReference(const ExternalReference&) = delete;
  ExternalReference& operator=(const ExternalReference&) = delete;
  virtual ~ExternalReference() = default;

  /// Comes first. Returns all that the answers depend on, but for the job's text, the buffers and `files`.
  virtual std::string prepare(const ReferenceInput& input) = 0;
  /// The buffers that it gives or changes.
  virtual ReferenceOutputs answer(const ReferenceInput& input) = 0;
  /// Whether other inputs would give other answers.
  [[nodiscard]] virtual bool computes() const { return true; }

  /// Whether it can answer for the buffers of a run in double.
  [[nodiscard]] virtual bool takes_doubles() const { return false; }
  /// Whether it may then compute in a narrower type of its own accord.
  [[nodiscard]] virtual bool names_floats() const { return true; }
  /// Whether its answers may depend on a buffer.
  [[nodiscard]] virtual bool reads(const std::string& /*buffer*/) const { return true; }

  /// Whether it takes the "set" steps that follow a launch.
  [[nodiscard]] virtual bool takes_steps() const { return true; }

  /// Whether it has turned out to be the very sources that are under test.
  [[nodiscard]] virtual bool is_unchanged() const { return false; }

  /// For the other side of --against on a host: whether the job's own checks hold there.
  virtual bool passes_own_checks() { return false; }

  const std::string name;  ///< "ref.py:sums"
  const Location location;
  Strings files;  ///< That it has read so far.
  /// Of the kernels that it has launched, as a Launcher has it, or of the program that it has compiled.
  uint64_t digest_of_code = 0;
};

/// What a buffer held for the first launch; null for an output.
ContentsPtr start_of(const Buffer& buffer);
/// Whether kernels have left a buffer otherwise than it started. An output that one could write counts as changed.
bool has_changed(Buffers& buffers, Buffer& buffer);
/// Changes with the layout and the first contents of any buffer.
uint64_t digest_of_starts(Buffers& buffers);
/// A copy of the elements that does not depend on a device's memory.
std::shared_ptr<const std::byte> copy_of(Contents& contents);

}  // namespace clrun
