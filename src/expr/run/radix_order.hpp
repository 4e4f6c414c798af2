#pragma once

#include "expr/plan/stage.hpp"

namespace clrun {

/// Carries out an Order into `places`.
void order_by_keys(const stage::Order& order, std::span<Cell> places);

}  // namespace clrun
