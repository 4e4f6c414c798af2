#pragma once

#include "worker/reference/external_reference.hpp"

namespace clrun {

/// How far the buffers of "random": true integers may range under --edges. Those of 8 and 16 bits take their whole
/// type, and wider ones what the reference is seen to bear. All stop short of what would make the reference invalid,
/// which is tried on the host before any kernel gets the data.
IntegerRanges widest_integers(const Setup& setup, ExternalReference* reference);

}  // namespace clrun
