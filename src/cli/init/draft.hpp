#pragma once

#include <functional>

#include "core/base/text.hpp"
#include "core/data/type.hpp"
#include "core/protocol/json_value.hpp"
#include "core/protocol/signature.hpp"

namespace clrun {

/// What a signature does not say about how a kernel is launched.
struct Guess {
  size_t dimensions = 1;  ///< Of its range.
  bool uses_groups = false;
  size_t extent = 64;           ///< Of each dimension.
  size_t spare_dimensions = 0;  ///< That buffers get beyond those of the range.
  Strings assigned;             ///< The pointers whose elements the kernel is seen to assign to.
  Strings read;                 ///< And those whose elements it is seen to use.
  Scalar pixel_type = Scalar::f32;
  std::vector<std::optional<Type>> types;  ///< See read_parameter_types().
};

/// The members of a job that give its program. `path` turns a path from the working folder into the job's.
JsonValue write_program(const Strings& sources, const Strings& compiler_words,
                        const std::function<std::string(const std::string&)>& path);

/// The text of a commented job that launches a kernel of such a program.
std::string write_draft(const JsonValue& program, const Signature& kernel, const Guess& guess);

}  // namespace clrun
