#pragma once

#include "source/checked/state.hpp"
#include "worker/launch/launcher.hpp"
#include "worker/sanitize/groups.hpp"

namespace clrun {

/// What a checked copy has recorded, with the global ids of its work-items.
struct CopyFault {
  ClrunFinding record;
  Shape item;
  Shape other_item;  ///< Of a race; empty if it is not known.
  bool is_between_groups = false;
};

/// What a launch's checked copy knows one of its objects as.
struct BoundObject {
  const checked::Object* object = nullptr;
  const TakenBuffer* buffer = nullptr;  ///< Null for local and private memory, and for a null pointer.
  uint64_t size = 0;
  uint64_t origin = 0;  ///< Where it starts in its buffer, in bytes.
};

/// Device memory that checked copies use, kept from one launch to the next.
struct SanitizerMemory {
  std::unique_ptr<Memory> state, slots, cells;
  size_t slot_words = 0, cell_words = 0;
  std::map<const Allocation*, std::unique_ptr<Memory>> spares;
};

/// Runs the checked copy of a launch, as often as is wanted. Each run starts from what the buffers hold, and puts that
/// back.
class CopyLaunch {
 public:
  static constexpr uint32_t unlimited = UINT32_MAX;

  struct Run {
    std::vector<CopyFault> faults;
    uint64_t work = 0;           ///< In accesses.
    uint64_t stopped_items = 0;  ///< That ran out of fuel.
    bool has_parted = false;
    uint64_t used_cells = 0;  ///< 0 if they were not counted.
  };

  CopyLaunch(const Setup& setup, const ReadyLaunch& launch, const CheckedKernel& kernel, Groups groups,
             SanitizerMemory& memory);

  /// With no `sample`, all groups run. Each item may take `fuel` accesses and turns of loops. A run of more than
  /// `most_work` is of no use. `cells` is a guess at how many addresses of global memory it will watch.
  Run run(const std::vector<uint64_t>& sample, uint32_t fuel, uint64_t most_work, uint64_t cells);

  /// Runs all groups, and leaves their results.
  void run_for_results();

  /// For a traced copy, which is given `trace`. With no `sample`, all groups run.
  Run run_traced(const std::vector<uint64_t>& sample, Memory& trace);

  [[nodiscard]] const Groups& groups() const { return groups_; }
  /// Uneven groups cannot be launched apart from the others.
  [[nodiscard]] bool can_be_sampled() const { return !kernel_.copy.sees_groups || groups_.are_even(); }
  [[nodiscard]] const std::map<size_t, BoundObject>& objects() const { return objects_; }

 private:
  void bind_objects();
  /// Gives each object its shadow, and returns the cells of global memory.
  uint64_t lay_out();
  void save_buffers();
  void restore_buffers();
  /// Room for so many cells of global memory, cleared.
  Memory& fresh_cells(uint64_t count);
  void start_run(const std::vector<uint64_t>& sample, uint32_t fuel, uint64_t most_work);
  void launch_batches(Memory& cells);
  /// Whether any object was accessed in smaller pieces than its cells, which are then made so small.
  bool refine();
  [[nodiscard]] uint64_t work() const;
  void collect(const std::vector<uint64_t>& sample, Run& run) const;

  const Setup& setup_;
  const ReadyLaunch& launch_;
  const CheckedKernel& kernel_;
  Groups groups_;
  SanitizerMemory& memory_;
  Kernel copy_;
  std::map<size_t, BoundObject> objects_;
  std::unique_ptr<ClrunState> state_ = std::make_unique<ClrunState>();
  uint64_t least_table_ = 1 << 12;       ///< In cells.
  std::map<Allocation*, bool> written_;  ///< With whether each is filled again, instead of copied.
};

}  // namespace clrun
