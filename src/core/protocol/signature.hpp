#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clrun {

/// PoCL puts this before any name that a built-in function has too, such as step or length.
constexpr std::string_view renaming_prefix = "_cl_";

constexpr std::string_view as_written(std::string_view name) {
  return name.substr(name.starts_with(renaming_prefix) ? renaming_prefix.size() : 0);
}

/// A kernel's parameter, as the driver describes it.
struct Parameter {
  std::string name;
  std::string type;   ///< With typedefs unresolved: "float4*", "real", "float[144]*", "image2d_t".
  std::string space;  ///< "global", "constant", "local" or "private".
  bool read_only = false;
  /// Filled in only for Task::describe_program: the scalar or vector behind base_type(), if it is one, and its size.
  std::string number_type;
  size_t size = 0;

  [[nodiscard]] bool is_pointer() const { return type.ends_with('*'); }
  [[nodiscard]] bool is_image() const { return type.starts_with("image") && type.ends_with("_t"); }
  /// The type without pointer and array extents.
  [[nodiscard]] std::string base_type() const;
  [[nodiscard]] std::string text() const;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  std::vector<size_t> required_group;  ///< Also only for Task::describe_program.

  [[nodiscard]] std::string text() const;
};

}  // namespace clrun
