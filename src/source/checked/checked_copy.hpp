#pragma once

#include "source/tree/read_program.hpp"

// A copy of a kernel that looks for faults in itself. The .cl files of this folder are the hooks that it calls.
namespace clrun::checked {

/// A place in the program at which a hook is called.
struct Site {
  size_t offset = 0;
  std::string text;  ///< Of the expression, or a variable's name.
  const tree::Node* node = nullptr;
};

/// A variable in memory, or what a parameter of the kernel stands for.
struct Object {
  std::string name;
  const tree::Type* type = nullptr;  ///< For a pointer parameter, what it points to.
  tree::Space space = tree::Space::own;
  std::optional<size_t> parameter;
};

struct CopyOptions {
  bool is_bounds_only = false;  ///< It looks for no races and no unset values.
  bool inlines_hooks = false;   ///< It is then faster, and takes longer to build.
  bool traces = false;          ///< It is the base of a traced copy, which must see every access and its value.

  auto operator<=>(const CopyOptions&) const = default;  // NOLINT(*-use-nullptr): clang-tidy 14 misreads this
};

/// It points into the ReadProgram that it was made from.
struct Copy {
  /// The kernel has three more parameters: a ClrunState, the slots of the groups, and the cells of global memory.
  std::string text;
  std::vector<Site> sites;           ///< By their numbers; the first is none.
  std::map<size_t, Object> objects;  ///< By their ids.
  size_t cell_words = 0;
  bool sees_groups = false;  ///< If not, it does the same in work-groups of any shape.
  bool has_atomics = false;
  bool may_wait = false;           ///< A group may wait for another, or take its work.
  std::string unseen_access;       ///< A built-in function that takes a pointer and has no hook, if it calls any.
  bool has_unseen_stores = false;  ///< Values may then seem unset that are not.
};

/// `program` must have been read for that kernel alone. What cannot be copied is an Error that says why.
Copy copy_of(const ReadProgram& program, const std::string& kernel, const CopyOptions& options);

/// The text of state.hpp and the hooks.
std::string_view hooks_text();

}  // namespace clrun::checked
