#pragma once

#include "worker/reference/expectation.hpp"

namespace clrun {

/// Makes a check that reads a reference. A failure within an estimate stands only once that has been widened as far as
/// the reference's own behaviour justifies, and a pass only if the values are not ones that must be exact. Each check
/// starts from the first estimate, so its result does not depend on those before it.
CheckResult judge(Expectation& reference, const Inquiry& inquiry, const std::function<CheckResult()>& check);

}  // namespace clrun
