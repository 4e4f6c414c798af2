#pragma once

#include "job/job.hpp"

namespace clrun {

/// The text that a driver is given for a program, and where each line of it came from.
struct Source {
  struct Line {
    size_t file;  ///< An index into `names`.
    size_t number;
    size_t first_column = 1;
  };

  std::string text;
  std::vector<Line> lines;
  Strings names;
  /// Set if an #include names its file through a macro, which only the driver can follow.
  bool has_unseen_includes = false;

  /// Where a line and a column of `text` came from. Both count from 1.
  [[nodiscard]] FilePlace place_of(size_t line, size_t column) const;
};

/// Joins defines, files and code, and expands their includes. Drivers differ in how they find headers, name them in a
/// log and notice that they have changed; with the text expanded here, none of that matters.
Source assemble_source(const BuildSpec& program, const std::string& defines, const std::string& job_path);

}  // namespace clrun
