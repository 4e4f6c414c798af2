#include "worker/fill/poison_ledger.hpp"

#include <algorithm>

namespace clrun {

bool PoisonLedger::has_suspects() const {
  return std::ranges::any_of(states_, [](const auto& state) { return state.second->has_suspects(); });
}

std::shared_ptr<Poison> PoisonLedger::poison_of(const std::string& name, const Array& element, size_t count) {
  // A long loop would otherwise leave an entry for each turn.
  std::erase_if(states_,
                [](const auto& state) { return state.second.use_count() == 1 && !state.second->has_suspects(); });
  const std::pair key{name, changes_};
  std::shared_ptr<Poison>& poison = states_[key];
  if (!poison) {
    const bool was_seen = first_run_ && first_run_->states_.contains(key);
    poison = std::make_shared<Poison>(element, count, marker_, was_seen ? first_run_->states_.at(key) : nullptr);
  }
  return poison;
}

}  // namespace clrun
