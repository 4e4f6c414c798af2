#pragma once

#include "worker/sanitize/findings.hpp"

namespace clrun {

/// Oclgrind objects to storing any bytes that are not initialised, and two harmless stores hold some:
///
///     bodies[i] = body;   the fourth lane of a 3-vector in it
///     y[i].x = 1;         the other lanes, which are loaded and stored again
///
/// Such findings are dropped, unless a value that some kernel has left in a buffer is indeed not initialised. Any other
/// use of such a value is a finding of its own.
void drop_false_findings(const Setup& setup, Execution& execution, const FindingWriter& writer,
                         std::vector<OclgrindMessage>& messages);

}  // namespace clrun
