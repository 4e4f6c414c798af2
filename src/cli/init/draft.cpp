#include "cli/init/draft.hpp"

#include <algorithm>
#include <array>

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
JsonValue by_field(const Type& type, const std::function<JsonValue(const std::string&, Scalar)>& value) {
  JsonValue members;
  for (const Field& field : type.fields()) {
    const Type own = innermost(field.type);
    members[field.name] = own.is_numeric() ? value(field.name, own.scalar()) : by_field(own, value);
  }
  return members;
}

/// With a comment, which is why a draft is not one JsonValue.
std::string member(const std::string& name, const JsonValue& value, const std::string& comment = "") {
  return fmt::format("{}: {}{}", json_line(name), job_text(value, 2), comment.empty() ? "" : " /* " + comment + " */");
}

class JobDraft {
 public:
  JobDraft(const Signature& kernel, const Guess& guess) : kernel_(kernel), guess_(guess) {
    const auto extent = std::ranges::find_if(kernel.parameters, is_extent);
    size_ = extent != kernel.parameters.end() ? extent->name
                                              : (find_named(kernel.parameters, "n") == nullptr ? "n" : "problem_size");
    params_[size_] = guess.extent;
    for (const Parameter& parameter : kernel.parameters) {
      if (!holds_data(parameter) || parameter.read_only) continue;
      if (output_ == nullptr || is_seen_written(parameter) || !is_seen_written(*output_)) output_ = &parameter;
    }
    for (const Parameter& parameter : kernel.parameters) add(parameter);
  }

  [[nodiscard]] std::string text(const JsonValue& program) const {
    Strings program_members;
    for (const auto& [key, value] : program.items()) program_members.push_back(member(key, value));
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
  "params": {3},
{4}  // A buffer with no initialiser is an output: it starts poisoned, so that what is never written shows.
{5}  // A parameter that is not listed under "args" takes the buffer or param of its own name.
{6}  "global": {7},
{8}  "expect": [
    // The check goes here. It reads like the assignment that the kernel should have made:
    // "{9}[i] = 2 * {10}[i]"
  ]
}}
)",
                       kernel_.text(), join(program_members, ",\n  "), kernel_.name, job_text(params_, 1),
                       block("structs", structs_), block("buffers", buffers_), block("args", arguments_),
                       job_text(extents(guess_.dimensions), 1), local_size(), target,
                       input != kernel_.parameters.end() ? input->name : target);
  }

 private:
  [[nodiscard]] JsonValue extents(size_t count) const { return one_or_list(Strings(count, size_)); }

  [[nodiscard]] bool is_seen_written(const Parameter& parameter) const {
    return parameter.is_image() || contains(guess_.assigned, parameter.name);
  }

  [[nodiscard]] std::string local_size() const {
    if (kernel_.required_group.empty() && !guess_.uses_groups) return "";
    std::vector<size_t> sizes(guess_.dimensions, std::array<size_t, 3>{64, 16, 4}.at(guess_.dimensions - 1));
    for (size_t axis = 0; axis < std::min(sizes.size(), kernel_.required_group.size()); ++axis)
      sizes[axis] = kernel_.required_group[axis];
    return fmt::format("  \"local\": {},{}\n", job_text(one_or_list(sizes), 1),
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
    JsonValue fields;
    for (const Field& field : type.fields()) fields[field.name] = field.type.name();
    structs_.push_back(member(type.name(), fields));
  }

  [[nodiscard]] JsonValue first_value(const std::string& name, bool is_real) const {
    if (is_real) return 1.0;
    // An offset, or a stride in bytes such as nb01, of 1 would misalign a pointer.
    const bool counts_bytes = lowercase(name).find("off") != std::string::npos || name.starts_with("nb");
    return names_an_extent(name) ? JsonValue(size_) : JsonValue(counts_bytes ? 0 : 1);
  }

  /// Integers may be indices, so they stay within the buffers.
  [[nodiscard]] size_t largest_integer() const { return std::min<size_t>(guess_.extent, 128) - 1; }

  void argument(const Parameter& parameter, const JsonValue& value, const std::string& comment = "") {
    arguments_.push_back(member(parameter.name, value, comment));
  }

  void add(const Parameter& parameter) {
    if (holds_data(parameter)) return add_buffer(parameter);
    if (parameter.type == "sampler_t")
      return argument(parameter, {{"sampler", {{"address", "clamp_to_edge"}, {"filter", "nearest"}}}});
    if (parameter.space == "local") return argument(parameter, {{"local", guess_.spare_dimensions > 0 ? 1024 : 256}});
    if (const std::optional<Type>& type = type_from_source(parameter)) {
      add_struct(*type);
      const auto value = [&](const std::string& name, Scalar scalar) {
        return info(scalar).size == 1 ? JsonValue(1) : first_value(name, is_float(scalar));
      };
      return argument(parameter, {{"type", type->name()}, {"value", by_field(*type, value)}});
    }
    if (parameter.number_type.empty()) {
      const std::string bytes = parameter.name + "_bytes";
      structs_.push_back(member(bytes, {{"bytes", fmt::format("uchar[{}]", parameter.size)}},
                                fmt::format(R"(list the fields of {} here, and drop "cast")", parameter.type)));
      return argument(parameter, {{"type", bytes}, {"value", JsonValue::object()}, {"cast", true}});
    }
    if (parameter.name == size_) return;
    params_[parameter.name] =
        is_scalar(parameter) || is_real(parameter) ? first_value(parameter.name, is_real(parameter)) : JsonValue(1);
  }

  void add_image(const Parameter& parameter, bool is_output) {
    const bool is_array = parameter.type.find("_array") != std::string::npos;
    const char* format = is_float(guess_.pixel_type)      ? "float"
                         : is_unsigned(guess_.pixel_type) ? "unsigned_int32"
                                                          : "signed_int32";
    JsonValue image{{"type", fmt::format("{}4", info(guess_.pixel_type).name)},
                    {"shape", extents(static_cast<size_t>(parameter.type[5] - '0') + (is_array ? 1 : 0))},
                    {"image", {{"order", "RGBA"}, {"format", format}}}};
    if (is_array) image["image"]["array"] = true;
    if (!is_output) image["random"] = true;
    buffers_.push_back(member(parameter.name, image));
  }

  void add_buffer(const Parameter& parameter) {
    const bool only_buffer = std::ranges::count_if(kernel_.parameters, holds_data) == 1;
    const bool is_output =
        &parameter == output_ && !contains(guess_.read, parameter.name) && guess_.spare_dimensions == 0 && !only_buffer;
    if (parameter.is_image()) return add_image(parameter, !parameter.read_only);
    const auto extent_params = static_cast<size_t>(std::ranges::count_if(kernel_.parameters, is_extent));
    const size_t rank = std::max(guess_.dimensions, std::min<size_t>(extent_params, 2)) + guess_.spare_dimensions;

    const std::optional<Type> type =
        type_from_source(parameter) ? type_from_source(parameter) : Type::named(parameter.number_type);
    JsonValue buffer{{"type", type ? type->name() : "uchar"},
                     {"shape", extents(parameter.space == "constant" ? std::min<size_t>(rank, 2) : rank)}};
    JsonValue contents{
        {"random", type && is_float(type->scalar()) ? JsonValue{-1, 1} : JsonValue{0, largest_integer()}}};
    if (type && !type->is_numeric()) {
      add_struct(*type);
      const auto draw = [&](const std::string& /*name*/, Scalar scalar) {
        return is_float(scalar) ? "rand(-1, 1)" : fmt::format("randint(0, {})", largest_integer());
      };
      contents = {{"expr", by_field(*type, draw)}};
    } else if (!type) {
      buffer["shape"] = fmt::format("{} * {}", join(Strings(rank, size_), " * "), std::max<size_t>(parameter.size, 8));
      contents = {{"fill", 0}};
      argument(parameter, {{"buffer", parameter.name}, {"cast", true}},
               fmt::format(R"(describe {} under "structs" to reach its fields)", parameter.base_type()));
    }
    if (!is_output) buffer.update(contents);
    buffers_.push_back(member(parameter.name, buffer));
  }

  const Signature& kernel_;
  const Guess& guess_;
  std::string size_;  ///< The param that all extents come from.
  const Parameter* output_ = nullptr;
  JsonValue params_;
  Strings struct_names_, structs_, buffers_, arguments_;
};

}  // namespace

JsonValue write_program(const Strings& sources, const Strings& compiler_words,
                        const std::function<std::string(const std::string&)>& path) {
  Strings files;
  Strings folders;
  Strings options;
  JsonValue defines;
  for (const std::string& source : sources) files.push_back(path(source));
  for (const std::string& word : compiler_words) {
    if (word.starts_with("-I")) {
      folders.push_back(path(word.substr(2)));
    } else if (word.starts_with("-D")) {
      const size_t equals = word.find('=');
      defines[word.substr(2, equals - 2)] =
          equals == std::string::npos ? JsonValue() : JsonValue(word.substr(equals + 1));
    } else {
      options.push_back(word);
    }
  }
  JsonValue members{{"source", one_or_list(files)}};
  if (!folders.empty()) members["include"] = one_or_list(folders);
  if (!defines.empty()) members["defines"] = defines;
  if (!options.empty()) members["options"] = join(options, " ");
  return members;
}

std::string write_draft(const JsonValue& program, const Signature& kernel, const Guess& guess) {
  return JobDraft(kernel, guess).text(program);
}

}  // namespace clrun
