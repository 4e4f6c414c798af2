#pragma once

#include "core/protocol/request.hpp"
#include "source/mutants/fault.hpp"

namespace clrun {

/// What is done at the place of a fault.
struct Injection {
  enum class Purpose : uint8_t {
    fault,
    signal_if_reached,
    signal_if_altered,
  };

  const SourceFault* fault;
  Purpose purpose = Purpose::fault;

  [[nodiscard]] bool can_be_switched() const { return purpose != Purpose::fault || !fault->needs_own_build; }
};

/// The source with a fault as it is shown to the user.
MutantEdits edits_for(const SourceFault& fault);

/// With a choice of n, the n-th injection takes effect, and with 0 none:
///
///     a + b   becomes   (clrun_chosen(1) ? (a - b) : (a + b))
MutantEdits edits_with_switch(const std::vector<Injection>& injections);

}  // namespace clrun
