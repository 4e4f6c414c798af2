#include "cli/draft.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "protocol/encoding.hpp"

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

/// Whether an integer's name suggests that it says how large the data is.
bool is_extent(const Parameter& parameter) {
  const std::string name = lowercase(parameter.name);
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  return !holds_data(parameter) && is_scalar(parameter) && !is_real(parameter) &&
         (contains({"n", "m", "k", "w", "h", "nx", "ny", "nz", "ni", "nj", "nk", "lda", "ldb", "ldc"}, name) ||
          std::ranges::any_of(std::array{"count", "size", "len", "num", "width", "height", "depth", "rows", "col",
                                         "dim", "stride", "pitch"},
                              has));
}

class Draft {
 public:
  Draft(const Signature& kernel, const Guess& guess) : kernel_(kernel), guess_(guess) {
    const auto extent = std::ranges::find_if(kernel.parameters, is_extent);
    size_ = extent != kernel.parameters.end() ? extent->name
                                              : (find_named(kernel.parameters, "n") == nullptr ? "n" : "problem_size");
    params_.push_back(fmt::format("\"{}\": {}", size_, guess.extent));
    for (const Parameter& parameter : kernel.parameters) {
      if (holds_data(parameter) && !parameter.read_only) output_ = &parameter;
    }
    for (const Parameter& parameter : kernel.parameters) add(parameter);
  }

  [[nodiscard]] std::string text(const std::string& source) const {
    const auto block = [](std::string_view key, const Strings& members) {
      return members.empty() ? "" : fmt::format("  \"{}\": {{\n    {}\n  }},\n", key, join(members, ",\n    "));
    };
    const std::string target = output_ != nullptr ? output_->name : "y";
    const auto input = std::ranges::find_if(
        kernel_.parameters, [&](const Parameter& parameter) { return holds_data(parameter) && &parameter != output_; });
    return fmt::format(R"(// A first job for {0}
// The sizes and the data are guesses. Make them right, then write the check.
{{
  "source": {1},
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
                       kernel_.text(), json_quoted(source), kernel_.name, join(params_), block("structs", structs_),
                       block("buffers", buffers_), block("args", arguments_), extents(quoted(size_), guess_.dimensions),
                       guess_.uses_groups ? fmt::format("  \"local\": {},\n",
                                                        extents(std::to_string(group_extent()), guess_.dimensions))
                                          : "",
                       target, input != kernel_.parameters.end() ? input->name : target);
  }

 private:
  static std::string quoted(std::string_view text) { return fmt::format("\"{}\"", text); }
  static std::string extents(const std::string& each, size_t count) {
    return count == 1 ? each : fmt::format("[{}]", join(Strings(count, each)));
  }
  [[nodiscard]] size_t group_extent() const { return std::array<size_t, 3>{64, 16, 4}.at(guess_.dimensions - 1); }

  void argument(const Parameter& parameter, std::string_view value) {
    arguments_.push_back(fmt::format("\"{}\": {}", parameter.name, value));
  }

  void add(const Parameter& parameter) {
    if (holds_data(parameter)) return add_buffer(parameter);
    if (parameter.type == "sampler_t")
      return argument(parameter, R"({ "sampler": { "address": "clamp_to_edge", "filter": "nearest" } })");
    if (parameter.space == "local")
      return argument(parameter, fmt::format(R"({{ "local": {} }})", guess_.spare_dimensions > 0 ? 1024 : 256));
    if (parameter.number_type.empty()) {
      structs_.push_back(
          fmt::format(R"("{}_bytes": {{ "bytes": "uchar[{}]" }} /* list the fields of {} here, and drop "cast" */)",
                      parameter.name, parameter.size, parameter.type));
      return argument(parameter,
                      fmt::format(R"({{ "type": "{}_bytes", "value": {{}}, "cast": true }})", parameter.name));
    }
    if (parameter.name == size_) return;
    const std::string_view whole = lowercase(parameter.name).find("off") != std::string::npos ? "0" : "1";
    params_.push_back(
        fmt::format("\"{}\": {}", parameter.name,
                    is_extent(parameter) ? quoted(size_) : std::string(is_real(parameter) ? "1.0" : whole)));
  }

  void add_buffer(const Parameter& parameter) {
    const bool only_buffer = std::ranges::count_if(kernel_.parameters, holds_data) == 1;
    const bool is_output =
        &parameter == output_ && (parameter.is_image() || (guess_.spare_dimensions == 0 && !only_buffer));
    if (parameter.is_image()) {
      buffers_.push_back(fmt::format(
          R"("{}": {{ "type": "float4", "shape": {}, "image": {{ "order": "RGBA", "format": "float" }}{} }})",
          parameter.name, extents(quoted(size_), static_cast<size_t>(parameter.type[5] - '0')),
          is_output ? "" : R"(, "random": true)"));
      return;
    }
    const auto extent_params = static_cast<size_t>(std::ranges::count_if(kernel_.parameters, is_extent));
    const size_t rank = std::max(guess_.dimensions, std::min<size_t>(extent_params, 2)) + guess_.spare_dimensions;
    std::string shape = extents(quoted(size_), parameter.space == "constant" ? std::min<size_t>(rank, 2) : rank);
    std::string contents = is_real(parameter)
                               ? R"(, "random": [-1, 1])"
                               : fmt::format(R"(, "random": [0, {}])", std::min<size_t>(guess_.extent, 128) - 1);
    if (parameter.number_type.empty()) {
      shape = quoted(fmt::format("{} * {}", join(Strings(rank, size_), " * "), std::max<size_t>(parameter.size, 8)));
      contents = R"(, "fill": 0)";
      argument(
          parameter,
          fmt::format(R"({{ "buffer": "{}", "cast": true }} /* describe {} under "structs" to reach its fields */)",
                      parameter.name, parameter.base_type()));
    }
    buffers_.push_back(fmt::format(R"("{}": {{ "type": "{}", "shape": {}{} }})", parameter.name,
                                   parameter.number_type.empty() ? "uchar" : parameter.number_type, shape,
                                   is_output ? "" : contents));
  }

  const Signature& kernel_;
  const Guess& guess_;
  std::string size_;  ///< The param that all extents come from.
  const Parameter* output_ = nullptr;
  Strings params_, structs_, buffers_, arguments_;
};

}  // namespace

std::string write_draft(const std::string& source, const Signature& kernel, const Guess& guess) {
  return Draft(kernel, guess).text(source);
}

}  // namespace clrun
