#pragma once

namespace clrun {

/// The main function of the process that ssh starts on a host. It is the parent of a worker there, so it keeps the
/// deadlines and can tell a crash from a lost connection. Once the connection is lost or silent, both end.
void relay();

}  // namespace clrun
