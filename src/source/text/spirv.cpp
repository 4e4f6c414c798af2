#include "source/text/spirv.hpp"

#include <cstring>
#include <span>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/data/cells.hpp"
#include "expr/evaluate.hpp"

namespace clrun {
namespace {

constexpr uint32_t spirv_magic = 0x07230203;
constexpr size_t header_words = 5;

/// What clrun needs to know of a module. The numbers are the specification's.
class Module {
 public:
  explicit Module(std::string_view bytes) : words_(bytes.size() / 4) {
    if (words_.size() >= header_words) std::memcpy(words_.data(), bytes.data(), 4 * words_.size());
    if (words_.size() < header_words || words_[0] != spirv_magic) refuse("it is not a SPIR-V module");
    for (size_t at = header_words, length = 0; at < words_.size() || bytes.size() % 4 != 0; at += length) {
      length = at < words_.size() ? words_[at] >> 16U : 0;
      if (length == 0 || length > words_.size() - at) refuse("the module is cut short or damaged at byte {}", 4 * at);
      std::array<uint32_t, 3> operands{};
      std::ranges::copy(std::span(words_).subspan(at + 1, std::min(length - 1, operands.size())), operands.begin());
      note(words_[at] & 0xFFFFU, operands);
    }
    if (!has_kernel_) refuse("the module has no OpenCL kernel; is it a shader for Vulkan or OpenGL?");
  }

  [[nodiscard]] std::string version() const {
    return fmt::format("{}.{}", words_[1] >> 16U & 0xFFU, words_[1] >> 8U & 0xFFU);
  }

  /// A bool counts as a uchar, and any integer as unsigned.
  [[nodiscard]] Scalar type_of_constant(uint32_t id) const {
    const auto constant = constants_.find(id);
    if (constant == constants_.end() || !types_.contains(constant->second)) {
      refuse("the module has no specialisation constant {}; it has {}", id,
             constants_.empty() ? "none"
                                : join(constants_, ", ", [](const auto& each) { return std::to_string(each.first); }));
    }
    return types_.at(constant->second);
  }

  bool has_variables = false;

 private:
  enum Opcode : uint8_t {
    entry_point = 15,
    type_bool = 20,
    type_int = 21,
    type_float = 22,
    spec_true = 48,
    spec_false = 49,
    spec_constant = 50,
    variable = 59,
    decorate = 71,
  };
  static constexpr uint32_t kernel_model = 6;
  static constexpr uint32_t spec_id_decoration = 1;
  static constexpr uint32_t global_storage = 5;

  void note(uint32_t opcode, const std::array<uint32_t, 3>& operands) {
    const auto [first, second, third] = operands;
    has_kernel_ |= opcode == entry_point && first == kernel_model;
    has_variables |= opcode == variable && third == global_storage;
    if (opcode == decorate && second == spec_id_decoration) constants_[third] = first;
    if (opcode == type_bool) types_[first] = Scalar::u8;
    if (opcode == type_int || opcode == type_float) {
      if (const auto scalar = scalar_of(opcode == type_int ? 'u' : 'f', second / 8)) types_[first] = *scalar;
    }
    if (opcode >= spec_true && opcode <= spec_constant && types_.contains(first)) types_[second] = types_[first];
  }

  std::vector<uint32_t> words_;
  std::map<uint32_t, uint32_t> constants_;  ///< The result that each SpecId is on.
  std::map<uint32_t, Scalar> types_;        ///< Of types and of constants.
  bool has_kernel_ = false;
};

std::string bytes_of(const Syntax& value, Scalar type, const Scope& scope) {
  if (!is_float(type) && evaluate(value, scope).as_real() < 0) type = *scalar_of('i', info(type).size);
  std::string bytes(info(type).size, '\0');
  store_cell(type, evaluate_as(value, scope, type).cell, reinterpret_cast<std::byte*>(bytes.data()));
  return bytes;
}

}  // namespace

Scalar spirv_constant_type(std::string_view module, uint32_t id) { return Module(module).type_of_constant(id); }

bool spirv_has_variables(std::string_view module) { return Module(module).has_variables; }

Source read_compiled(const BuildSpec& program, const Scope& scope) {
  const Path& file = program.sources.at(0);
  Source source;
  source.disk = &file.location.disk();
  source.text = file.location.blame([&] { return read_file(file.path, limits::source_bytes, file.location.disk()); });
  source.files.push_back({file.path, path_from_root(file.path, file.location.disk()), "", std::nullopt});
  Source::Compiled& compiled = source.compiled.emplace(Source::Compiled{});
  if (!program.is_spirv()) return source;
  const Module module = [&] {
    try {
      return Module(source.text);
    } catch (const Error& error) {
      file.location.refuse("{}: {}", file.path, error.what());
    }
  }();
  compiled = {module.version(), module.has_variables, {}};
  for (const SpecConstant& constant : program.constants) {
    const Scalar type = constant.value.site.blame([&] { return module.type_of_constant(constant.id); });
    compiled.constants[constant.id] = bytes_of(constant.value, type, scope);
  }
  return source;
}

}  // namespace clrun
