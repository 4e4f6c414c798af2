#pragma once

#include "worker/build/user_program.hpp"

// What the names of types mean inside a program.
namespace clrun {

/// What is worth asking about a source's types before it is known which parameter has each. `structs` are the job's.
std::vector<Question> expected_questions(const Source& source, const Named<StructSpec>& structs);

/// What binding a kernel's arguments will ask. `given` has the type that each parameter is to be compared with, if any.
std::vector<Question> questions_for(const Signature& kernel, const std::vector<std::optional<Type>>& given);

/// A kernel with its images and samplers under OpenCL's own names.
Signature resolved_signature(UserProgram& program, Signature kernel);

/// The scalar or vector type behind a name; nothing for a struct or any other type.
std::optional<Type> numeric_type(UserProgram& program, const std::string& name);

/// Like numeric_type(), and for a typedef of an array, the type of its innermost elements.
std::optional<Type> innermost_type(UserProgram& program, const std::string& name);

size_t size_of_type(UserProgram& program, const std::string& name);

/// If the program's `name` has the fields of a job's struct in their order, but with less padding, adds how it and each
/// struct in it is laid out.
void add_packings(UserProgram& program, const std::string& name, const Type& type,
                  std::map<std::string, Packing>& packings);

/// Refuses a struct of the job whose size, or the place or type of any field, differs from those of the program's
/// `name`.
void require_same_struct(UserProgram& program, const std::string& name, const Type& type);

}  // namespace clrun
