#pragma once

#include <map>

#include "data/poison.hpp"
#include "device/memory.hpp"
#include "job/data/initialise.hpp"
#include "run/timeline.hpp"

namespace clrun {

/// The poison of every state that a run of a case has read, by buffer and launch. A second run consults the first's.
struct PoisonLedger {
  Marker marker;
  std::shared_ptr<const PoisonLedger> first_run;
  std::map<std::pair<std::string, uint64_t>, std::shared_ptr<Poison>> states;

  [[nodiscard]] bool has_suspects() const;
};

/// Contents, and the device memory that holds them. A swap moves it from one name to another.
struct Storage {
  Layout layout;
  Placement placement;
  ContentsPtr initial;  ///< What the host last put there; null for poison.
  std::unique_ptr<Memory> memory;
  std::optional<Array> poison;  ///< One element of it, if that is what the memory was filled with.
  bool uploaded = false;
  bool written = false;              ///< Since then a launch has taken it as something to write.
  ContentsPtr current;               ///< What has been read from the memory since the last launch.
  std::unique_ptr<Memory> pristine;  ///< A copy of `initial`, to rewind to.
};

/// One of a job's buffers.
struct Buffer {
  std::string name;
  const BufferSpec* spec;
  std::shared_ptr<Storage> storage;
  std::shared_ptr<Storage> own_storage;  ///< What it had before any swap.
  ContentsPtr first_put;
  ContentsPtr host_put;       ///< By its initialiser or the latest set.
  ContentsPtr before_launch;  ///< Just before the latest launch.
  std::unique_ptr<Memory> snapshot;
  uint64_t sets = 0;
  std::shared_ptr<Bitmap> coverage;  ///< Set once a kernel may have written it, if coverage is wanted.
};

/// The buffers of one run of a case. Nothing moves to or from the device until it is needed there.
class Buffers {
 public:
  Buffers(Device& device, Timeline& timeline, const Request& request, PoisonLedger& ledger)
      : device_(device), timeline_(timeline), request_(request), ledger_(ledger) {}
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;
  ~Buffers();

  /// `swapped` buffers take each other's roles, so their memory is readable and writable whatever their access.
  void create(const BufferSpec& spec, const Scope& scope, bool swapped);
  void set(const step::Set& step, const Scope& scope);
  void swap(const step::Swap& step);
  /// Puts every buffer back as it was created, cheaply. Outputs keep what they hold.
  void rewind();

  /// Keeps the present contents of `names` as their before_launch.
  void remember(const Strings& names);
  /// The memory of a buffer, ready for a launch.
  Memory& take(Buffer& buffer, bool writes);
  /// Called as a launch starts: whatever has been read may change.
  void forget_reads();

  Buffer& operator[](std::string_view name) { return *find_named(buffers_, name); }
  std::vector<Buffer>& all() { return buffers_; }
  /// The contents as they are now.
  ContentsPtr current(Buffer& buffer);

 private:
  void put(Buffer& buffer, const ContentsPtr& contents);
  void upload(Buffer& buffer);
  std::unique_ptr<Memory> allocate_for(const Buffer& buffer, bool guards);
  ContentsPtr contents_in(Memory& memory, const Buffer& buffer, const std::string& state);

  Device& device_;
  Timeline& timeline_;
  const Request& request_;
  PoisonLedger& ledger_;
  std::vector<Buffer> buffers_;
  uint64_t changes_ = 0;
  bool noisy_ = false;  ///< Whether any launch has taken noisy data, which is then taken to reach all outputs.
};

}  // namespace clrun
