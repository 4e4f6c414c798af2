#pragma once

#include "worker/launch/launcher.hpp"

namespace clrun {

/// What a reference is to start from.
struct Inquiry {
  const Context& context;
  Buffers& buffers;  ///< The case's own. The reference gets what they held for the first launch.
  const Launcher& launcher;
  Marker marker = Marker::first;
  const Nudge* nudge = nullptr;
};

/// A buffer as a reference has left it.
struct OracleAnswer {
  std::string name;
  std::shared_ptr<const std::byte> data;  ///< In the buffer's layout.
  std::optional<Array> poison;            ///< An element that it never wrote, if there can be one.
};
using Answers = std::vector<OracleAnswer>;

/// Something other than an expression that gives a case's right results.
class Oracle {
 public:
  Oracle(std::string words, Location where) : name(std::move(words)), location(std::move(where)) {}
  Oracle(const Oracle&) = delete;
  Oracle& operator=(const Oracle&) = delete;
  virtual ~Oracle() = default;

  /// Comes first. Returns all that the answers depend on, but for the job's text, the buffers and `files`.
  virtual std::string prepare(const Inquiry& inquiry) = 0;
  /// The buffers that it gives or changes.
  virtual Answers answer(const Inquiry& inquiry) = 0;
  /// Whether other inputs would give other answers.
  [[nodiscard]] virtual bool computes() const { return true; }

  /// Whether it takes the "set" steps that follow a launch.
  [[nodiscard]] virtual bool takes_steps() const { return true; }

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
