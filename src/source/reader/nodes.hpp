#pragma once

#include <clang-c/Index.h>

#include "source/tree/tree.hpp"

namespace clrun::tree {

/// The declarations of a unit's main file, which is `query.text`.
Tree tree_of(CXTranslationUnit unit, const Query& query);

}  // namespace clrun::tree
