#pragma once

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace clrun {

/// A store to the element that is explained.
struct ElementWriter {
  uint64_t launch = 0;  ///< From 1, among all launches of the case.
  std::string kernel;
  std::vector<size_t> item;  ///< Its global id.
  FilePlace place;
  std::string value;  ///< Empty for an atomic.
};

/// One visit of a work-item to a line of the source.
struct PathLine {
  FilePlace place;  ///< It has no file if this stands for what is left out.
  std::string code;
  Strings notes;           ///< What happens there, such as "i = 3".
  bool is_marked = false;  ///< It is the store or the test that was asked about, or a bad access.
};

/// The answer to one --explain.
struct Explanation {
  std::string subject;
  Strings summary;
  std::vector<ElementWriter> writers;  ///< The first few.
  std::vector<size_t> item;            ///< Whose path this is.
  std::vector<PathLine> path;
  Strings reference;  ///< What that has read, and how the kernel's reads differ.
  Strings contents;   ///< Of a local array, at each barrier.
};

}  // namespace clrun
