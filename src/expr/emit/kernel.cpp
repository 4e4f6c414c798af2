#include "expr/emit/kernel.hpp"

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/data/poison.hpp"
#include "expr/run/routine.hpp"

namespace clrun {
namespace {

constexpr std::string_view preamble = R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#define BELOW_ONE_half (1 - 0x1p-24)
#define BELOW_ONE_float (1 - 0x1p-24)
#define BELOW_ONE_double (1 - 0x1p-53)
typedef long WIDE_char, WIDE_uchar, WIDE_short, WIDE_ushort, WIDE_int, WIDE_uint, WIDE_long;
typedef ulong WIDE_ulong;
double lesser(double a, double b) { return a == b ? as_double(as_long(a) | as_long(b)) : b < a || a != a ? b : a; }
double greater(double a, double b) { return a == b ? as_double(as_long(a) & as_long(b)) : b > a || a != a ? b : a; }
long truncated(double x) { return x != x ? 0 : x >= 0x1p63 ? LONG_MAX : x <= -0x1p63 ? LONG_MIN : (long)x; }
long bits_of_half(double x) {
  const long payload = as_long(x) >> 42 & 0x3FF;
  if (x != x) return (as_long(x) >> 48 & 0x8000) | 0x7C00 | (payload == 0 ? 0x200 : payload);
  ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}
long bits_of_float(double x) { return as_uint((float)x); }
long bits_of_double(double x) { return as_long(x); }
double half_of_bits(long x) {
  const ushort bits = (ushort)x;
  if ((bits & 0x7FFF) > 0x7C00) return as_double((ulong)bits >> 15 << 63 | 0x7FFUL << 52 | (bits & 0x3FFUL) << 42);
  return vload_half(0, (const half*)&bits);
}
double float_of_bits(long x) { return as_float((uint)x); }
double double_of_bits(long x) { return as_double(x); }
double to_float(double x) { return (float)x; }
double to_half(double x) { return half_of_bits(bits_of_half(x)); }
double bfloat16_of_bits(long x) { return float_of_bits(x << 16); }
double to_bfloat16(double x) {
  int last_place = max(ilogb(x), -126) - 7;
  return isfinite(x) && x != 0 ? to_float(ldexp(rint(ldexp(x, -last_place)), last_place)) : x;
}
double to_double(double x) { return x; }
ulong mixed(ulong key, ulong counter) {
  ulong bits = key + (counter + 1) * 0x9E3779B97F4A7C15UL;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9UL;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBUL;
  return bits ^ bits >> 31;
}
)";

/// A kernel's parameters may take 1024 bytes.
constexpr size_t most_inputs = 120;

struct OnlyOnHost {};

/// GPUs are several times faster on ints than on longs.
bool is_narrow(Ref node) { return !node->real && node->range.within(INT32_MIN + 1, INT32_MAX - 1); }
std::string_view type_of(Ref node) { return node->real ? "double" : is_narrow(node) ? "int" : "long"; }

std::string literal(Cell value, bool real) {
  return fmt::format(fmt::runtime(real ? "as_double({:#x}UL)" : "as_long({:#x}UL)"), static_cast<uint64_t>(value));
}

/// A plain operator or function, where the row gives no text.
std::string plain_text(const Builtin& builtin, const Strings& operands) {
  return is_identifier(builtin.name) ? fmt::format("{}({})", builtin.name, join(operands))
                                     : join(operands, fmt::format(" {} ", builtin.name));
}

/// Among the operands of a node that may fault.
const std::string& guard_in(const Strings& operands) { return operands.back(); }

class KernelWriter {
 public:
  explicit KernelWriter(Faults faults) : faults_(faults) {}

  StoreKernel write(const Store& store, const Type& element) {
    const Refs& variables = store.space.variables;
    const std::string_view counting = store.space.volume() < UINT32_MAX ? "uint" : "ulong";
    line("if (get_global_id(0) >= {}UL) return;", store.space.size());
    line("{} rest = get_global_id(0);", counting);
    Strings coordinates(variables.size());
    for (size_t axis = variables.size(); axis-- > 0;) {
      const size_t extent = store.space.shape()[axis];
      coordinates[axis] = define(
          variables[axis], fmt::format("{} + (long)(rest % {}U)", literal(variables[axis]->range.low, false), extent));
      line("rest /= {}U;", extent);
    }
    const Strings outputs = write(schedule(variables, store.nodes()), coordinates, {});
    line("if ({} == 0) return;", outputs[Store::where_at]);
    if (store.values.empty()) line("*failed = 1;");
    for (size_t i = 0; i < store.values.size(); ++i) {
      const auto first_leaf = static_cast<size_t>(store.leaf->range.low) + i;
      line("*(global {}*)({}) = {};", info(element.leaves()[first_leaf].scalar).name,
           address("out", element, outputs[Store::index_at], outputs[Store::leaf_at], store.leaf->range, i),
           outputs[Store::values_from + i]);
    }
    std::string parameters = "(global char* out, global int* failed";
    for (size_t i = 0; i < kernel_.inputs.size(); ++i)
      parameters += fmt::format(", global const char* restrict in{}", i);
    kernel_.text = fmt::format("{}) {{\n{}}}\n", parameters, body_);
    return kernel_;
  }

 private:
  using Instruction = Routine::Instruction;

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    body_ += fmt::format(format, std::forward<Args>(args)...) + "\n";
  }

  std::string define(Ref node, const std::string& value, std::string_view qualifier = "const ") {
    line("{}{} v{} = {};", qualifier, type_of(node), names_, value);
    return fmt::format("v{}", names_++);
  }

  void fault_if(const std::string& guard, const std::string& condition) {
    if (faults_ == Faults::stop) line("if ({} != 0 && ({})) *failed = 1;", guard, condition);
  }

  /// Returns the names of its outputs. `outer` are those of the enclosing routine's registers.
  Strings write(const Routine& routine, const Strings& inputs, const Strings& outer) {
    Strings registers = inputs;
    registers.resize(routine.registers);
    for (const Routine::Import& import : routine.imports) registers[import.inner] = outer[import.outer];
    for (const Instruction& instruction : routine.code) registers[instruction.result] = write(instruction, registers);
    Strings outputs;
    for (const size_t output : routine.outputs) outputs.push_back(registers[output]);
    return outputs;
  }

  std::string write(const Instruction& instruction, const Strings& registers) {
    const Ref node = instruction.node;
    Strings in;
    for (const size_t operand : instruction.operands) in.push_back(registers[operand]);
    switch (node->op) {
      case Op::constant: return define(node, literal(node->value, node->real));
      case Op::apply:
        return define(node, is_plain_on_ints(node) ? plain_text(*node->builtin, in)
                                                   : applied(*node->builtin, in, node->args, node->type));
      case Op::load: return load(node, in);
      case Op::check_index:
        fault_if(guard_in(in), fmt::format("{0} < 0 || {0} >= {1}", in[0], in[1]));
        return define(node, fmt::format("{0} >= 0 && {0} < {1} ? {0} : 0", in[0], in[1]));
      case Op::check_divisor: fault_if(guard_in(in), in[0] + " == 0"); return in[0];
      case Op::reduce: return reduce(instruction, in, registers);
      case Op::loop: return loop(instruction, in, registers);
      default: throw OnlyOnHost{};
    }
  }

  /// Ranges show that nothing overflows.
  static bool is_plain_on_ints(Ref node) {
    const bool divides = node->is(Role::divide) || node->is(Role::remainder);
    return is_narrow(node) && std::ranges::all_of(node->args, is_narrow) &&
           (node->is(Role::add) || node->is(Role::subtract) || node->is(Role::multiply) ||
            (divides && node->right()->range.low > 0));
  }

  std::string applied(const Builtin& builtin, Strings operands, const Refs& nodes, Scalar type) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (is_narrow(nodes[i])) operands[i] = fmt::format("((long){})", operands[i]);
    }
    if (!builtin.opencl) return plain_text(builtin, operands);
    if (builtin.opencl->empty()) throw OnlyOnHost{};
    kernel_.definitions.push_back(builtin.opencl_definitions);
    const std::vector<std::string_view> pieces = split(*builtin.opencl, '$');
    std::string text(pieces[0]);
    for (const std::string_view piece : std::span(pieces).subspan(1))
      text.append(piece[0] == 'T' ? info(type).name : operands.at(static_cast<size_t>(piece[0] - '0')))
          .append(piece.substr(1));
    return text;
  }

  /// Of the value `later` places after `leaf`, which lies within `leaves`.
  static std::string address(std::string_view base, const Type& element, const std::string& index,
                             const std::string& leaf, Interval leaves, size_t later) {
    const auto offset = [&](Cell number) {
      return static_cast<Cell>(element.leaves()[static_cast<size_t>(number) + later].offset);
    };
    const Cell step = leaves.size() > 1 ? offset(leaves.low + 1) - offset(leaves.low) : 0;
    for (Cell number = leaves.low; number <= leaves.high; ++number) {
      if (offset(number) != offset(leaves.low) + step * (number - leaves.low)) throw OnlyOnHost{};
    }
    return fmt::format("{} + ((long){} * {} + {} * {} + {})", base, index, element.size(), leaf, step,
                       offset(leaves.low) - step * leaves.low);
  }

  std::string load(Ref node, const Strings& in) {
    std::vector<ContentsPtr>& inputs = kernel_.inputs;
    const auto number = static_cast<size_t>(std::ranges::find(inputs, node->contents) - inputs.begin());
    if (number == inputs.size()) inputs.push_back(node->contents);
    if (number == most_inputs || (node->has(records_coverage) && faults_ == Faults::stop)) throw OnlyOnHost{};
    const std::string at =
        address(fmt::format("in{}", number), node->contents->layout.type(), in[0], in[1], node->leaf()->range, 0);
    std::string value =
        define(node, node->real && info(node->type).size == 2
                         ? fmt::format("{}_of_bits(*(global const ushort*)({}))", info(node->type).name, at)
                         : fmt::format("*(global const {}*)({})", info(node->type).name, at));
    // Whatever may be poison is left for the host to look at.
    if (node->has(faults_on_poison)) {
      const Cell poison = node->contents->poison->cell(static_cast<size_t>(node->leaf()->range.low));
      fault_if(guard_in(in), fmt::format("{0} != {0} || {0} == {1}", value, literal(poison, node->real)));
    }
    return value;
  }

  std::string reduce(const Instruction& instruction, const Strings& in, const Strings& registers) {
    const Ref node = instruction.node;
    const Reduction over = Reduction::of(node);
    std::string total = define(node, literal(identity_of(*node->builtin), node->real), "");
    const std::string variable = fmt::format("v{}", names_++);
    const bool counts_in_ints = is_narrow(over.variable) && is_narrow(over.first) && is_narrow(over.end);
    const auto& [first, end, guard] = std::tie(in[0], in[1], in[2]);
    line("if ({0} != 0) for ({1} k{2} = {3}; k{2} < {4}; ++k{2}) {{", guard, counts_in_ints ? "int" : "long", variable,
         first, end);
    const std::string term = write(instruction.inner[0], {define(over.variable, "k" + variable)}, registers)[0];
    line("{} = {};\n}}", total, applied(*node->builtin, {total, term}, {node, over.body}, Scalar::i64));
    return total;
  }

  std::string loop(const Instruction& instruction, const Strings& starts, const Strings& registers) {
    const Loop loop = Loop::of(instruction.node);
    Strings variables;
    for (size_t i = 0; i < starts.size(); ++i) variables.push_back(define(loop.variables[i], starts[i], ""));
    // One loop that does not end is enough to know.
    if (faults_ == Faults::stop) line("if (*(volatile global int*)failed != 0) return;");
    line("for (int turns = 0;; ++turns) {{");
    Strings turn = write(instruction.inner[0], variables, registers);
    fault_if(turn[0], fmt::format("turns == {}", limits::loop_turns));
    line("if ({} == 0 || turns == {}) break;", turn[0], limits::loop_turns);
    // An update may be another variable, and all change at once.
    for (size_t i = 0; i < starts.size(); ++i) turn[1 + i] = define(loop.variables[i], turn[1 + i]);
    for (size_t i = 0; i < starts.size(); ++i) line("{} = {};", variables[i], turn[1 + i]);
    line("}}");
    return define(instruction.node, write(instruction.inner[1], variables, registers)[0]);
  }

  Faults faults_;
  StoreKernel kernel_;
  std::string body_;
  size_t names_ = 0;
};

}  // namespace

std::optional<StoreKernel> kernel_for(const Store& store, const Type& element, Faults faults) {
  try {
    return KernelWriter(faults).write(store, element);
  } catch (const OnlyOnHost&) {
    return std::nullopt;
  }
}

std::string program_of(const std::vector<StoreKernel>& kernels) {
  std::string text(preamble);
  std::vector<std::string_view> defined;
  for (size_t number = 0; number < kernels.size(); ++number) {
    for (const std::string_view definitions : kernels[number].definitions) {
      if (std::ranges::count(defined, definitions) == 0) text += defined.emplace_back(definitions);
    }
    text += fmt::format("kernel void stage{}{}", number, kernels[number].text);
  }
  return text;
}

}  // namespace clrun
