#include "cli/init/draft.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/protocol/encoding.hpp"

namespace clrun {
namespace {

bool is_real(const Parameter& parameter) {
  return std::ranges::any_of(std::array{"half", "float", "double"},
                             [&](const char* type) { return parameter.number_type.starts_with(type); });
}

bool is_scalar(const Parameter& parameter) {
  return !parameter.number_type.empty() && parameter.number_type.back() > '9';
}

bool holds_data(const Parameter& parameter) {
  return parameter.is_image() || (parameter.is_pointer() && parameter.space != "local");
}

/// Whether a name suggests that an integer says how large the data is.
bool names_an_extent(std::string_view written) {
  const std::string name = lowercase(written);
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  return contains({"n", "m", "k", "w", "h", "nx", "ny", "nz", "ni", "nj", "nk", "lda", "ldb", "ldc"}, name) ||
         std::ranges::any_of(std::array{"count", "no_of", "size", "len", "num", "width", "height", "depth", "rows",
                                        "col", "dim", "stride", "pitch"},
                             has);
}

bool is_extent(const Parameter& parameter) {
  return !holds_data(parameter) && parameter.space != "local" && is_scalar(parameter) && !is_real(parameter) &&
         names_an_extent(parameter.name);
}

Type innermost(Type type) {
  while (type.kind() == Type::Kind::array) type = Type(type.element());
  return type;
}

/// An object with a member for each field of a struct, at any depth.
std::string by_field(const Type& type, const std::function<std::string(const std::string&, Scalar)>& value) {
  return fmt::format("{{ {} }}", join(type.fields(), ", ", [&](const Field& field) {
                       const Type own = innermost(field.type);
                       return fmt::format("\"{}\": {}", field.name,
                                          own.is_numeric() ? value(field.name, own.scalar()) : by_field(own, value));
                     }));
}

std::string one_or_list(const Strings& items) {
  return items.size() == 1 ? items[0] : fmt::format("[{}]", join(items));
}

class Draft {
 public:
  Draft(const Signature& kernel, const Guess& guess) : kernel_(kernel), guess_(guess) {
    const auto extent = std::ranges::find_if(kernel.parameters, is_extent);
    size_ = extent != kernel.parameters.end() ? extent->name
                                              : (find_named(kernel.parameters, "n") == nullptr ? "n" : "problem_size");
    params_.push_back(fmt::format("\"{}\": {}", size_, guess.extent));
    for (const Parameter& parameter : kernel.parameters) {
      if (!holds_data(parameter) || parameter.read_only) continue;
      if (output_ == nullptr || is_seen_written(parameter) || !is_seen_written(*output_)) output_ = &parameter;
    }
    for (const Parameter& parameter : kernel.parameters) add(parameter);
  }

  [[nodiscard]] std::string text(const std::string& program) const {
    const auto block = [](std::string_view key, const Strings& members) {
      return members.empty() ? "" : fmt::format("  \"{}\": {{\n    {}\n  }},\n", key, join(members, ",\n    "));
    };
    const std::string target = output_ != nullptr ? output_->name : "y";
    const auto input = std::ranges::find_if(
        kernel_.parameters, [&](const Parameter& parameter) { return holds_data(parameter) && &parameter != output_; });
    return fmt::format(R"(// A first job for {0}
// The sizes and the data are guesses. Make them right, then write the check.
{{
  {1},
  "kernel": "{2}",
  // Numbers with names, which --set overrides.
  "params": {{ {3} }},
{4}  // A buffer with no initialiser is an output: it starts poisoned, so that what is never written shows.
{5}  // A parameter that is not listed under "args" takes the buffer or param of its own name.
{6}  "global": {7},
{8}  "expect": [
    // The check goes here. It reads like the assignment that the kernel should have made:
    // "{9}[i] = 2 * {10}[i]"
  ]
}}
)",
                       kernel_.text(), program, kernel_.name, join(params_), block("structs", structs_),
                       block("buffers", buffers_), block("args", arguments_),
                       extents(json_quoted(size_), guess_.dimensions), local_size(), target,
                       input != kernel_.parameters.end() ? input->name : target);
  }

 private:
  static std::string extents(const std::string& each, size_t count) { return one_or_list(Strings(count, each)); }

  [[nodiscard]] bool is_seen_written(const Parameter& parameter) const {
    return parameter.is_image() || contains(guess_.assigned, parameter.name);
  }

  [[nodiscard]] std::string local_size() const {
    if (kernel_.required_group.empty() && !guess_.uses_groups) return "";
    Strings sizes(guess_.dimensions, std::array{"64", "16", "4"}.at(guess_.dimensions - 1));
    for (size_t axis = 0; axis < std::min(sizes.size(), kernel_.required_group.size()); ++axis)
      sizes[axis] = std::to_string(kernel_.required_group[axis]);
    return fmt::format("  \"local\": {},{}\n", one_or_list(sizes),
                       kernel_.required_group.empty() ? "" : " // as the kernel requires");
  }

  [[nodiscard]] const std::optional<Type>& type_from_source(const Parameter& parameter) const {
    return guess_.types.at(static_cast<size_t>(&parameter - kernel_.parameters.data()));
  }

  /// Those that it holds come first.
  void add_struct(const Type& type) {
    if (type.is_numeric() || contains(struct_names_, type.name())) return;
    for (const Field& field : type.fields()) add_struct(innermost(field.type));
    struct_names_.push_back(type.name());
    structs_.push_back(fmt::format("\"{}\": {{ {} }}", type.name(), join(type.fields(), ", ", [](const Field& field) {
                                     return fmt::format(R"("{}": "{}")", field.name, field.type.name());
                                   })));
  }

  [[nodiscard]] std::string first_value(const std::string& name, bool is_real) const {
    if (is_real) return "1.0";
    // An offset, or a stride in bytes such as nb01, of 1 would misalign a pointer.
    const bool counts_bytes = lowercase(name).find("off") != std::string::npos || name.starts_with("nb");
    return names_an_extent(name) ? json_quoted(size_) : counts_bytes ? "0" : "1";
  }

  /// Integers may be indices, so they stay within the buffers.
  [[nodiscard]] size_t largest_integer() const { return std::min<size_t>(guess_.extent, 128) - 1; }

  void argument(const Parameter& parameter, std::string_view value) {
    arguments_.push_back(fmt::format("\"{}\": {}", parameter.name, value));
  }

  void add(const Parameter& parameter) {
    if (holds_data(parameter)) return add_buffer(parameter);
    if (parameter.type == "sampler_t")
      return argument(parameter, R"({ "sampler": { "address": "clamp_to_edge", "filter": "nearest" } })");
    if (parameter.space == "local")
      return argument(parameter, fmt::format(R"({{ "local": {} }})", guess_.spare_dimensions > 0 ? 1024 : 256));
    if (const std::optional<Type>& type = type_from_source(parameter)) {
      add_struct(*type);
      const auto value = [&](const std::string& name, Scalar scalar) {
        return info(scalar).size == 1 ? "1" : first_value(name, is_float(scalar));
      };
      return argument(parameter,
                      fmt::format(R"({{ "type": "{}", "value": {} }})", type->name(), by_field(*type, value)));
    }
    if (parameter.number_type.empty()) {
      structs_.push_back(
          fmt::format(R"("{}_bytes": {{ "bytes": "uchar[{}]" }} /* list the fields of {} here, and drop "cast" */)",
                      parameter.name, parameter.size, parameter.type));
      return argument(parameter,
                      fmt::format(R"({{ "type": "{}_bytes", "value": {{}}, "cast": true }})", parameter.name));
    }
    if (parameter.name == size_) return;
    params_.push_back(fmt::format(
        "\"{}\": {}", parameter.name,
        is_scalar(parameter) || is_real(parameter) ? first_value(parameter.name, is_real(parameter)) : "1"));
  }

  void add_image(const Parameter& parameter, bool is_output) {
    const bool is_array = parameter.type.find("_array") != std::string::npos;
    const char* format = is_float(guess_.pixel_type)      ? "float"
                         : is_unsigned(guess_.pixel_type) ? "unsigned_int32"
                                                          : "signed_int32";
    buffers_.push_back(
        fmt::format(R"("{}": {{ "type": "{}4", "shape": {}, "image": {{ "order": "RGBA", "format": "{}"{} }}{} }})",
                    parameter.name, info(guess_.pixel_type).name,
                    extents(json_quoted(size_), static_cast<size_t>(parameter.type[5] - '0') + (is_array ? 1 : 0)),
                    format, is_array ? R"(, "array": true)" : "", is_output ? "" : R"(, "random": true)"));
  }

  void add_buffer(const Parameter& parameter) {
    const bool only_buffer = std::ranges::count_if(kernel_.parameters, holds_data) == 1;
    const bool is_output =
        &parameter == output_ && !contains(guess_.read, parameter.name) && guess_.spare_dimensions == 0 && !only_buffer;
    if (parameter.is_image()) return add_image(parameter, !parameter.read_only);
    const auto extent_params = static_cast<size_t>(std::ranges::count_if(kernel_.parameters, is_extent));
    const size_t rank = std::max(guess_.dimensions, std::min<size_t>(extent_params, 2)) + guess_.spare_dimensions;
    std::string shape = extents(json_quoted(size_), parameter.space == "constant" ? std::min<size_t>(rank, 2) : rank);
    const std::optional<Type> type =
        type_from_source(parameter) ? type_from_source(parameter) : Type::named(parameter.number_type);
    std::string contents = type && is_float(type->scalar()) ? R"(, "random": [-1, 1])"
                                                            : fmt::format(R"(, "random": [0, {}])", largest_integer());
    if (type && !type->is_numeric()) {
      add_struct(*type);
      contents = ",\n      \"expr\": " + by_field(*type, [&](const std::string& /*name*/, Scalar scalar) {
                   return is_float(scalar) ? json_quoted("rand(-1, 1)")
                                           : json_quoted(fmt::format("randint(0, {})", largest_integer()));
                 });
    } else if (!type) {
      shape =
          json_quoted(fmt::format("{} * {}", join(Strings(rank, size_), " * "), std::max<size_t>(parameter.size, 8)));
      contents = R"(, "fill": 0)";
      argument(
          parameter,
          fmt::format(R"({{ "buffer": "{}", "cast": true }} /* describe {} under "structs" to reach its fields */)",
                      parameter.name, parameter.base_type()));
    }
    buffers_.push_back(fmt::format(R"("{}": {{ "type": "{}", "shape": {}{} }})", parameter.name,
                                   type ? type->name() : "uchar", shape, is_output ? "" : contents));
  }

  const Signature& kernel_;
  const Guess& guess_;
  std::string size_;  ///< The param that all extents come from.
  const Parameter* output_ = nullptr;
  Strings params_, struct_names_, structs_, buffers_, arguments_;
};

}  // namespace

std::string write_program(const Strings& sources, const Strings& compiler_words,
                          const std::function<std::string(const std::string&)>& path) {
  Strings files;
  Strings folders;
  Strings options;
  std::vector<std::pair<std::string, std::string>> defines;
  for (const std::string& source : sources) files.push_back(json_quoted(path(source)));
  for (const std::string& word : compiler_words) {
    if (word.starts_with("-I")) {
      folders.push_back(json_quoted(path(word.substr(2))));
    } else if (word.starts_with("-D")) {
      const size_t equals = word.find('=');
      const std::string name = json_quoted(word.substr(2, equals - 2));
      std::erase_if(defines, [&](const auto& earlier) { return earlier.first == name; });
      defines.emplace_back(name, equals == std::string::npos ? "null" : json_quoted(word.substr(equals + 1)));
    } else {
      options.push_back(word);
    }
  }
  Strings members{"\"source\": " + one_or_list(files)};
  if (!folders.empty()) members.push_back("\"include\": " + one_or_list(folders));
  if (!defines.empty())
    members.push_back(fmt::format("\"defines\": {{ {} }}", join(defines, ", ", [](const auto& define) {
                                    return define.first + ": " + define.second;
                                  })));
  if (!options.empty()) members.push_back("\"options\": " + json_quoted(join(options, " ")));
  return join(members, ",\n  ");
}

std::string write_draft(const std::string& program, const Signature& kernel, const Guess& guess) {
  return Draft(kernel, guess).text(program);
}

}  // namespace clrun
