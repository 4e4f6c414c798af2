#pragma once

#include <map>
#include <string>

#include "core/data/poison.hpp"

namespace clrun {

/// The poison of every state of a buffer that one run of a case has read. A second run meets the same states in the
/// same order, and consults the first's to tell an integer that was never written from one that equals the marker.
class PoisonLedger {
 public:
  explicit PoisonLedger(Marker marker = Marker::first, std::shared_ptr<const PoisonLedger> first_run = nullptr)
      : marker_(marker), first_run_(std::move(first_run)) {}

  [[nodiscard]] Marker marker() const { return marker_; }
  [[nodiscard]] bool has_suspects() const;

  /// Any buffer may have changed: what is read from now on is another state.
  void note_change() { ++changes_; }
  /// For what `name` holds now, which began as `count` copies of `element`.
  std::shared_ptr<Poison> poison_of(const std::string& name, const Array& element, size_t count);

 private:
  Marker marker_;
  std::shared_ptr<const PoisonLedger> first_run_;
  uint64_t changes_ = 0;
  std::map<std::pair<std::string, uint64_t>, std::shared_ptr<Poison>> states_;
};

}  // namespace clrun
