#include "core/protocol/profile.hpp"

namespace clrun {

Traffic& Traffic::operator+=(const Traffic& other) {
  requests += other.requests;
  cost += other.cost;
  least_cost += other.least_cost;
  return *this;
}

Counts& Counts::operator+=(const Counts& other) {
  global_loads += other.global_loads;
  global_stores += other.global_stores;
  local_loads += other.local_loads;
  local_stores += other.local_stores;
  constant_loads += other.constant_loads;
  global_atomics += other.global_atomics;
  local_atomics += other.local_atomics;
  flops += other.flops;
  integer_operations += other.integer_operations;
  return *this;
}

}  // namespace clrun
