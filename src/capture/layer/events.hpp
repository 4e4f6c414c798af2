#pragma once

#include "capture/layer/driver.hpp"

namespace clrun::layer {

/// What waits for a kept launch must also wait until its results are copied. So the program gets the event of that
/// copy, which from now on answers for the launch's. This takes over the reference to `launch`.
void let_stand_in(cl_event copy, cl_event launch);

/// Whether commands may be waiting for something that the program has yet to do.
bool has_open_user_events();

void watch_events(cl_icd_dispatch& calls);

}  // namespace clrun::layer
