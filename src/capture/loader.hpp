#pragma once

#include "core/base/text.hpp"

namespace clrun {

/// A layer needs a loader that runs it, and CUDA's does not.
struct LoaderChoice {
  Strings variables;     ///< That give the program such a loader, with the drivers that it would have had.
  std::string obstacle;  ///< The loader that it keeps, if that runs no layers.
};

/// For the program of that name. What the variables name is put in `folder`.
LoaderChoice choose_loader(const std::string& program, const std::string& folder);

}  // namespace clrun
