#pragma once

namespace clrun {

/// The main function of a worker process: answers requests until its parent goes away.
[[noreturn]] void serve();

}  // namespace clrun
