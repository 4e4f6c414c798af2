#pragma once

#include "job/read/json.hpp"

namespace clrun {

using TextFiles = std::vector<std::shared_ptr<const TextFile>>;

/// A job's JSON, laid over that of the files which it extends. Every value keeps its place, and so its paths start at
/// the file that wrote it. A file that is not yet among `bases` is read, and added.
Json parse_with_bases(const std::shared_ptr<const TextFile>& file, TextFiles& bases);

}  // namespace clrun
