#include "worker/build/probe.hpp"

namespace clrun {
namespace {

constexpr uint64_t codes_per_scalar = 32;

constexpr const char* macros = R"(#pragma clang diagnostic ignored "-Weverything"
#ifdef __cplusplus
#define CLRUN_SAME(A, B) __is_same(A, B)
#define CLRUN_HOLDS(value, T) _Generic(value, T: 1, default: 0)
#else
#define CLRUN_SAME(A, B) __builtin_types_compatible_p(A, B)
#define CLRUN_HOLDS(value, T) CLRUN_SAME(__typeof__(value), T)
#endif
#define CLRUN_VALUE(T) (*(T*)0)
#define CLRUN_KIND(v, T, code) (CLRUN_HOLDS(v, T) * (code + 1) + CLRUN_HOLDS(v, T##2) * (code + 2) + \
  CLRUN_HOLDS(v, T##3) * (code + 3) + CLRUN_HOLDS(v, T##4) * (code + 4) + CLRUN_HOLDS(v, T##8) * (code + 8) + \
  CLRUN_HOLDS(v, T##16) * (code + 16))
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CLRUN_half CLRUN_KIND
#else
#define CLRUN_half(v, T, code) 0
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CLRUN_double CLRUN_KIND
#else
#define CLRUN_double(v, T, code) 0
#endif
#define CLRUN_CLASS(v) __builtin_choose_expr(CLRUN_NUMBER(v) != 0, 0, __builtin_classify_type(v))
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_read_write_images)
#define CLRUN_IMAGE(T, I) (CLRUN_SAME(T, __read_only I) || CLRUN_SAME(T, __write_only I) || CLRUN_SAME(T, __read_write I))
#else
#define CLRUN_IMAGE(T, I) (CLRUN_SAME(T, __read_only I) || CLRUN_SAME(T, __write_only I))
#endif
)";

/// A program may have made a macro of a type's name, as in #define double float.
std::string number_macro(bool has_long) {
  std::string lines;
  std::string sum = "0";
  for (const ScalarInfo& scalar : scalars) {
    if (scalar.scalar == Scalar::bf16 || (!has_long && scalar.size == 8 && !is_float(scalar.scalar))) continue;
    for (const char* lanes : {"", "2", "3", "4", "8", "16"}) lines += fmt::format("#undef {}{}\n", scalar.name, lanes);
    const bool is_optional = scalar.scalar == Scalar::f16 || scalar.scalar == Scalar::f64;
    sum += fmt::format(" + CLRUN_{}(v, {}, {})", is_optional ? scalar.name : "KIND", scalar.name,
                       codes_per_scalar * static_cast<uint64_t>(scalar.scalar));
  }
  return fmt::format("{}#define CLRUN_NUMBER(v) ({})\n", lines, sum);
}

}  // namespace

std::string probe_text(const std::vector<Question>& questions, const Strings& types, bool has_long) {
  std::string text;
  for (const std::string& type : types) text += fmt::format("#undef {}\n", words_of(type).back());
  text += fmt::format("{}{}__kernel void {}(__global unsigned* clrun_out) {{\n", macros, number_macro(has_long),
                      probe_name);
  for (const Question& question : questions) {
    for (const std::string& expression : question) text += fmt::format("*clrun_out++ = {}; ", expression);
    text += '\n';
  }
  return text + "}\n";
}

std::vector<Answer> run_probe(Device& device, Program& program, const std::vector<Question>& questions) {
  size_t count = 0;
  for (const Question& question : questions) count += question.size();
  const std::vector<uint32_t> written = output_of<uint32_t>(device, program.kernel(probe_name), count);
  const uint32_t* next = written.data();
  std::vector<Answer> answers;
  for (const Question& question : questions) {
    answers.emplace_back().values.assign(next, next + question.size());
    next += question.size();
  }
  return answers;
}

std::optional<Type> number_type_of(uint64_t code) {
  if (code == 0) return std::nullopt;
  return Type::vector(scalars.at(code / codes_per_scalar).scalar, code % codes_per_scalar);
}

}  // namespace clrun
