#pragma once

#include "source/mutants/fault.hpp"
#include "core/protocol/mutation.hpp"

namespace clrun {

/// What is done at the place of a fault.
struct Plant {
  enum class Purpose : uint8_t {
    fault,
    signal_if_reached,
    signal_if_altered,
  };

  const PlantableFault* fault;
  Purpose purpose = Purpose::fault;

  [[nodiscard]] bool can_be_switched() const { return purpose != Purpose::fault || !fault->needs_own_build; }
};

/// The source with a fault as it is shown to the user.
Planting planted_plainly(const PlantableFault& fault);

/// With a choice of n, the n-th plant takes effect, and with 0 none:
///
///     a + b   becomes   (clrun_chosen(1) ? (a - b) : (a + b))
Planting planted_with_switch(const std::vector<Plant>& plants);

}  // namespace clrun
