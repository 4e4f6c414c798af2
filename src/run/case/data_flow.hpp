#pragma once

#include <map>
#include <set>

#include "run/buffers/buffers.hpp"
#include "run/case/taken_buffer.hpp"

namespace clrun {

/// Follows what launches write to what reads it: a later launch, a step's expression or a check. What nothing reads is
/// a result that has gone unchecked.
class DataFlow {
 public:
  DataFlow(const Job& job, Buffers& buffers);

  /// Called on both sides of a launch.
  void before_launch(const step::Launch& launch, const std::string& kernel, const std::vector<TakenBuffer>& taken);
  void after_launch();
  void note_read(const Buffer& buffer);

  /// Whether what its latest writer leaves has been read, in this turn of a loop or in another.
  [[nodiscard]] bool is_read(const Buffer& buffer) const;
  /// Whether a launch has read that.
  [[nodiscard]] bool is_passed_on(const Buffer& buffer) const;

 private:
  /// A parameter of one of the job's launches.
  struct Use {
    const step::Launch* launch;
    std::string kernel;
    size_t parameter;
    auto operator<=>(const Use&) const = default;
  };
  struct Taken {
    Buffer* buffer;
    Use use;
    bool writes;
    std::optional<uint64_t> digest;  ///< From before the launch, if only a change can show that it writes.
  };

  [[nodiscard]] const Use* writer_of(const Buffer& buffer) const;

  Buffers& buffers_;
  Strings checked_at_end_;
  std::vector<Taken> taken_;
  std::map<const Allocation*, Use> writers_;
  /// For pointers that are not const and have been watched once: whether they left their buffer as it was.
  std::map<Use, bool> only_reads_;
  std::set<Use> read_, passed_on_;
};

/// Whether an expression has the name of a buffer anywhere in it.
bool mentions(const Syntax& syntax, const std::string& name);

}  // namespace clrun
