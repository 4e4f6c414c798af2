#pragma once

#include "run/program/user_program.hpp"

// What the names of types mean inside a program. Drivers leave typedefs unresolved, so the program itself is asked.
namespace clrun {

/// The scalar or vector type behind a name; nothing for a struct or any other type.
std::optional<Type> numeric_type(UserProgram& program, const std::string& name);

/// Like numeric_type(), and for a typedef of an array, the type of its innermost elements.
std::optional<Type> innermost_type(UserProgram& program, const std::string& name);

size_t size_of_type(UserProgram& program, const std::string& name);

/// Refuses a struct of the job whose size, or the place or type of any field, differs from those of the program's
/// `name`.
void require_same_struct(UserProgram& program, const std::string& name, const Type& type);

}  // namespace clrun
