#pragma once

#include <cstring>

#include "worker/device/program.hpp"

// Drivers leave typedefs unresolved and say nothing of structs, so a program is asked itself: by a kernel that is
// appended to it and writes out what the compiler knows.
namespace clrun {

/// Constant expressions in OpenCL C, which are answered all or not at all. Besides the program's names they may use:
///
///     CLRUN_VALUE(T)        a value of a type, which is never read
///     CLRUN_NUMBER(value)   the code of its scalar or vector type, or 0; see number_type_of()
///     CLRUN_CLASS(value)    where that is 0, its __builtin_classify_type
///     CLRUN_SAME(A, B)      whether two types are one
///     CLRUN_IMAGE(T, I)     whether a type is an image type with any access
using Question = Strings;

struct Answer {
  std::vector<uint64_t> values;  ///< Empty if the question does not compile.
  std::string complaint;         ///< The compiler's, if so.
};

constexpr const char* probe_name = "clrun_probe";

/// The text to append. It ends with a line for each question and one more. `types` are names that a later part of the
/// program may have made macros of.
std::string probe_text(const std::vector<Question>& questions, const Strings& types, bool has_long);

/// Launches a kernel whose only parameter is a buffer of `count` values, and returns what it has left there.
template <class Value>
std::vector<Value> output_of(Device& device, Kernel kernel, size_t count, const NdRange& range = {{1}, {1}, {}}) {
  const size_t bytes = count * sizeof(Value);
  const std::unique_ptr<Memory> out = allocate(device, Layout(Type(Scalar::u8), {bytes}), {}, false);
  kernel.set_memory(0, out.get());
  kernel.launch(range);
  std::vector<Value> values(count);
  std::memcpy(values.data(), out->read(0, bytes).data.get(), bytes);
  return values;
}

/// Launches the probe of a program that was built with it.
std::vector<Answer> run_probe(Device& device, Program& program, const std::vector<Question>& questions);

std::optional<Type> number_type_of(uint64_t code);

}  // namespace clrun
