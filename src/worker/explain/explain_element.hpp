#pragma once

#include "worker/explain/subject.hpp"
#include "worker/explain/tracing.hpp"

namespace clrun {

/// An explanation, and the launch that its item is of.
struct Explained {
  Explanation explanation;
  size_t launch = 0;
};

/// Who has written an element and how, or why none has.
Explained explain_element(const Tracing& tracing, const Subject& subject, const Layouts& layouts);

}  // namespace clrun
