#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "capture/layer/driver.hpp"

namespace clrun::layer {

/// What is known of each object of one kind that the program holds. Its references are counted here, since a driver
/// gives the handle of an object that is gone to the next.
template <class Handle, class Facts>
class Tracked {
 public:
  /// Returns the handle. A null one, from a call that has failed, is passed over.
  Handle add(Handle handle, Facts facts) {
    const std::scoped_lock lock(mutex_);
    if (handle != nullptr) entries_[handle] = {1, std::make_shared<Facts>(std::move(facts))};
    return handle;
  }

  /// Null if it is not known.
  std::shared_ptr<Facts> find(Handle handle) {
    const std::scoped_lock lock(mutex_);
    const auto entry = entries_.find(handle);
    return entry == entries_.end() ? nullptr : entry->second.facts;
  }

  void retain(Handle handle) {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = entries_.find(handle); entry != entries_.end()) ++entry->second.references;
  }

  /// Returns the facts if that was the last reference.
  std::shared_ptr<Facts> release(Handle handle) {
    const std::scoped_lock lock(mutex_);
    const auto entry = entries_.find(handle);
    if (entry == entries_.end() || --entry->second.references > 0) return nullptr;
    return entries_.extract(entry).mapped().facts;
  }

 private:
  struct Entry {
    size_t references;
    std::shared_ptr<Facts> facts;
  };

  std::mutex mutex_;
  std::unordered_map<Handle, Entry> entries_;
};

/// The one table for a kind of object.
template <class Handle, class Facts>
Tracked<Handle, Facts>& tracked() {
  static auto* const table = new Tracked<Handle, Facts>;
  return *table;
}

template <class Handle, class Facts, auto retain, auto release>
void count_references(cl_icd_dispatch& calls) {
  calls.*retain = [](Handle handle) {
    tracked<Handle, Facts>().retain(handle);
    return (driver.*retain)(handle);
  };
  calls.*release = [](Handle handle) {
    tracked<Handle, Facts>().release(handle);
    return (driver.*release)(handle);
  };
}

}  // namespace clrun::layer
