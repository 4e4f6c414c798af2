#pragma once

#include <deque>
#include <unordered_map>

#include "check/estimate/perturbation.hpp"
#include "check/estimate/reference_buffer.hpp"
#include "job/data/initialise.hpp"
#include "job/job.hpp"
#include "worker/fill/allocation.hpp"
#include "worker/fill/poison_ledger.hpp"
#include "worker/parent/timeline.hpp"

namespace clrun {

/// One of a job's buffers: a name through which an allocation is seen. A swap exchanges the allocations of two.
struct Buffer {
  std::string name;
  const BufferSpec* spec = nullptr;
  Allocation* allocation = nullptr;
  Allocation* home = nullptr;  ///< The one that it was created with.
  Type stated_type;            ///< That of its layout, unless the run is in double.
  ContentsPtr first_put;       ///< What it held for the first launch; null for poison, as in the next two.
  ContentsPtr host_put;        ///< By its initialiser or the latest set.
  ContentsPtr before_launch;   ///< Just before the latest launch, if it is remembered.
  Buffer* owner =
      nullptr;  ///< For an image that lies in another buffer, that one. Its own allocation then stays empty.
  std::vector<Buffer*> images;  ///< Those that lie in this one.

  bool is_set_from_results = false;  ///< `host_put` was computed from what kernels wrote.
  bool is_as_initialised = true;     ///< No set has replaced `first_put`.
  uint64_t sets = 0;                 ///< How many it has had.

  /// The buffer that has the memory: its owner, or itself.
  [[nodiscard]] const Buffer& holder() const { return owner != nullptr ? *owner : *this; }
  Buffer& holder() { return owner != nullptr ? *owner : *this; }
  [[nodiscard]] const Layout& layout() const { return allocation->layout; }
  [[nodiscard]] bool is_image() const { return allocation->placement.image.has_value(); }
  [[nodiscard]] BufferStart start() const { return {name, layout(), allocation->placement.image, first_put}; }
};

struct FillOptions {
  uint64_t seed = 0;
  bool edges = false;
  bool guards = true;
  IntegerRanges integers = {};  ///< Under --edges.
  /// For all that the host puts, in a run on changed inputs.
  const Perturbation* perturbation = nullptr;
  /// If it is set, it gives what a buffer starts with in place of what its initialiser has made.
  std::function<ContentsPtr(const std::string& name, const ContentsPtr& made)> correct = nullptr;
  /// Set in a run in double. It gives what a buffer that is no image holds in place of some contents.
  std::function<ContentsPtr(const ContentsPtr&)> widen = nullptr;
};

/// The buffers of one run of a case. Nothing moves to or from the device until it is needed there.
class Buffers {
 public:
  Buffers(Device& device, Timeline& timeline, FillOptions options, PoisonLedger& ledger)
      : device_(device), timeline_(timeline), options_(std::move(options)), ledger_(ledger) {}

  void create(const BufferSpec& spec, Placement placement, const Scope& scope);
  void set(const step::Set& step, const Scope& scope);
  void swap(const step::Swap& step);
  void put(Buffer& buffer, const ContentsPtr& contents);

  /// Keeps the present contents of `names` as their before_launch.
  void remember(const Strings& names);
  /// The memory of a buffer, ready for a launch.
  Memory& take(Buffer& buffer, bool writes);
  /// Called before any memory changes: drops what has been read from it.
  void forget_reads();

  Buffer& operator[](const std::string& name) { return *by_name_.at(name); }
  std::deque<Buffer>& all() { return buffers_; }
  [[nodiscard]] BufferStarts starts() const;
  /// The contents as they are now.
  ContentsPtr current(Buffer& buffer);
  /// Fails the case if a buffer that kernels have only had for reading has changed.
  void require_undamaged(Buffer& buffer);
  /// Sends its contents to the device, unless they are there.
  void upload(Buffer& buffer);

 private:
  Buffer& add(const BufferSpec& spec, const Layout& layout, const Placement& placement);
  [[nodiscard]] ContentsPtr as_given(const ContentsPtr& contents, const Placement& placement) const;
  [[nodiscard]] Randomness randomness_for(const std::string& name, uint64_t earlier_sets) const;
  void forget_reads_of(const Buffer& buffer);
  ContentsPtr contents_in(Memory& memory, const Buffer& buffer, const std::string& ledger_name);

  Device& device_;
  Timeline& timeline_;
  FillOptions options_;
  PoisonLedger& ledger_;

  bool has_launched_ = false;
  bool noisy_ = false;  ///< Whether any launch has taken noisy data, which is then taken to reach all outputs.
  // Contents look into memory, so they stand after it and go before it.
  std::deque<Allocation> allocations_;
  std::map<const Buffer*, std::unique_ptr<Memory>> snapshots_;
  std::deque<Buffer> buffers_;
  std::map<const Buffer*, ContentsPtr> read_;  ///< Since the last change.
  std::unordered_map<std::string, Buffer*> by_name_;
};

}  // namespace clrun
