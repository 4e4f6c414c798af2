#pragma once

#include <map>
#include <set>
#include <tuple>

#include "worker/build/user_program.hpp"
#include "worker/fill/buffers.hpp"
#include "worker/launch/taken_buffer.hpp"

namespace clrun {

/// Follows what launches write to what reads it: a later launch, a step's expression or a check. What nothing reads is
/// a result that has gone unchecked.
class DataFlow {
 public:
  DataFlow(const Job& job, Buffers& buffers);

  /// Called on both sides of a launch.
  void before_launch(const step::Launch& launch, UserProgram& program, const Signature& kernel,
                     const std::vector<TakenBuffer>& taken);
  void after_launch();
  /// After the last step.
  void finish();

  void note_checked(Buffer& buffer);
  /// A condition, a size or an argument has read it.
  void note_steering(const Buffer& buffer);

  /// Whether a check has read what it holds now, or it is an intermediate.
  [[nodiscard]] bool is_read(const Buffer& buffer) const;
  /// Whether a launch has read what it holds now. Or one has in another turn of a loop, and that launch leads to
  /// something that is checked.
  [[nodiscard]] bool is_intermediate(const Buffer& buffer) const;
  /// Whether a launch has read what it holds now. The end state of a loop is then not among these.
  [[nodiscard]] bool is_used_up(const Buffer& buffer) const;

  /// If it is set, it hears of each buffer that a launch is about to be allowed to write.
  std::function<void(Buffer&)> before_write;

 private:
  /// A parameter of one of the job's launches.
  struct Use {
    const step::Launch* launch;
    std::string kernel;
    size_t parameter;
    bool operator<(const Use& other) const {
      return std::tie(launch, parameter) < std::tie(other.launch, other.parameter);
    }
  };
  struct Taken {
    Buffer* buffer;
    Use use;
    bool writes;
    bool is_watched = false;  ///< Only a change can show that it writes.
  };
  /// What one launch has left in a buffer.
  struct Version {
    Use writer;
    bool is_checked = false;
    bool is_used_up = false;
    std::optional<uint64_t> digest = std::nullopt;
    /// Has taken it since that was compared, through a pointer that is not const but has so far only read.
    std::optional<Use> trusted = std::nullopt;
  };

  [[nodiscard]] const Version* version_of(const Buffer& buffer) const;
  Version* version_of(const Buffer& buffer);
  /// Finds out whether a pointer that was trusted has written after all.
  void settle(Buffer& buffer);
  bool leads_to_check(const Use& writer, std::set<Use>& followed) const;

  Buffers& buffers_;
  Strings checked_at_end_;
  std::vector<Taken> taken_;
  std::map<const Allocation*, Version> versions_;
  /// For pointers that are not const and have been watched once: whether they left their buffer as it was.
  std::map<Use, bool> only_reads_;
  std::set<Use> steering_;
  /// For each writer, the launches that have read what it left.
  std::map<Use, std::set<const step::Launch*>> readers_;
  /// The launches that have written what a check has read.
  std::set<const step::Launch*> checked_launches_;
  std::set<const Allocation*> taken_as_const_;
};

/// Whether an expression has the name of a buffer anywhere in it.
bool mentions(const Syntax& syntax, const std::string& name);

}  // namespace clrun
