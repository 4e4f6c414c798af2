#pragma once

#include "report/result.hpp"

// A profile in plain words and rows, for the console and the page.
namespace clrun {

/// What goes above a kernel's source, each part with its label.
Settings profile_facts(const Result& result, const KernelProfile& kernel);

/// The titles of the columns that are not empty, and then the cells for each line.
std::vector<Strings> profile_cells(const KernelProfile& kernel);

}  // namespace clrun
