#include "expr/run/fault.hpp"

#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"

namespace clrun {

void WorkLimit::spend(size_t operations) {
  throw_if_interrupted();
  if ((left_ -= static_cast<int64_t>(operations)) < 0) throw Exceeded{};
}

void Fault::add_variable(Ref variable, Cell value) {
  if (variable->label.empty()) return;
  variables.insert(variables.begin(), fmt::format("{} = {}", variable->label,
                                                  Number{variable->real ? Scalar::f64 : Scalar::i64, value}.text()));
}

FaultError Fault::error() const {
  return FaultError(
      node->site.error(status, variables.empty() ? cause : fmt::format("{}, at {}", cause, join(variables))));
}

}  // namespace clrun
