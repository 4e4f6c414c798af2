#include "source/clang/parsed_source.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "job/compiler_options.hpp"
#include "source/text/defines.hpp"

namespace clrun {
namespace {

/// What OpenCL C gets from a header, which a libclang may be installed without. Only types matter, and what is
/// constant.
std::string built_in_declarations() {
  std::string text = R"(typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned int uint;
typedef unsigned long ulong, size_t, uintptr_t; typedef long ptrdiff_t, intptr_t; typedef uint cl_mem_fence_flags;
typedef enum { memory_order_relaxed, memory_order_acquire = 2, memory_order_release, memory_order_acq_rel,
  memory_order_seq_cst } memory_order;
typedef enum { memory_scope_work_item, memory_scope_work_group, memory_scope_device, memory_scope_all_svm_devices,
  memory_scope_all_devices = 3, memory_scope_sub_group } memory_scope;
#define __opencl_c_named_address_space_builtins 1
#define __opencl_subgroup_builtins 1
#if __OPENCL_C_VERSION__ == 200
#define __opencl_c_atomic_order_acq_rel 1
#define __opencl_c_atomic_order_seq_cst 1
#define __opencl_c_atomic_scope_device 1
#define __opencl_c_generic_address_space 1
#define __opencl_c_images 1
#define __opencl_c_read_write_images 1
#define __opencl_c_work_group_collective_functions 1
#endif
int printf(constant const char* format, ...);
#define ATOMIC_VAR_INIT(x) (x)
#define NULL 0
#define INFINITY __builtin_inff()
#define HUGE_VALF INFINITY
#define HUGE_VAL __builtin_inf()
#define NAN __builtin_nanf("")
#define MAXFLOAT __FLT_MAX__
)";
  const auto define = [&](std::string_view name, std::string_view value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  for (const ScalarInfo& scalar : scalars) {
    for (const std::string_view lanes : {"", "2", "3", "4", "8", "16"}) {
      const std::string type = fmt::format("{}{}", scalar.name, lanes);
      if (scalar.scalar == Scalar::bf16) break;
      if (!lanes.empty())
        text += fmt::format("typedef {} {} __attribute__((ext_vector_type({})));\n", scalar.name, type, lanes);
      define("as_" + type + "(x)", "__builtin_astype((x), " + type + ")");
    }
  }
  for (const std::string& name : words_of("FLT_MAX FLT_MIN FLT_EPSILON FLT_MANT_DIG DBL_MAX DBL_MIN DBL_EPSILON "
                                          "DBL_MANT_DIG CHAR_BIT SCHAR_MAX SHRT_MAX INT_MAX LONG_MAX"))
    define(name, "__" + name + "__");
  define("CHAR_MAX", "127");
  for (const std::string& type : words_of("CHAR SCHAR SHRT INT LONG")) {
    define(type + "_MIN", "(-" + type + "_MAX - 1)");
    define("U" + type + "_MAX", "(" + type + "_MAX * 2U + 1)");
  }
  for (const std::string& name : words_of("E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2")) {
    define("M_" + name, "1.5");
    define("M_" + name + "_F", "1.5f");
  }
  for (const std::string& name :
       words_of("LOCAL_MEM_FENCE GLOBAL_MEM_FENCE IMAGE_MEM_FENCE NORMALIZED_COORDS_TRUE NORMALIZED_COORDS_FALSE "
                "ADDRESS_NONE ADDRESS_CLAMP ADDRESS_CLAMP_TO_EDGE ADDRESS_REPEAT ADDRESS_MIRRORED_REPEAT "
                "FILTER_NEAREST FILTER_LINEAR"))
    define("CLK_" + name, "2");
  for (const std::string& version : words_of("1_0 1_1 1_2 2_0 3_0"))
    define("CL_VERSION_" + version, fmt::format("{}{}0", version[0], version[2]));
  return text;
}

const std::string& prelude() {
  static const std::string text = built_in_declarations();
  return text;
}

Strings options_for(const BuildSpec& program, const Handover& handover, const DeviceInfo& device) {
  Strings options{"-x", "cl",      "--target=spir64",          "-cl-no-stdinc", "-nostdinc", "-ferror-limit=0",
                  "-w", "-Xclang", "-fdeclare-opencl-builtins"};
  for (const char* extension : {"cl_khr_fp16", "cl_khr_subgroups", "cl_intel_subgroups"})
    options.push_back(fmt::format("-U{}", extension));
  for (const std::string& extension : device.extensions) options.push_back("-D" + extension);
  for (const std::string& feature : language_version_in(program.options) >= 300 ? device.features : Strings())
    options.push_back("-D" + feature);
  if (const size_t point = device.version.find('.'); point != std::string::npos)
    options.push_back(fmt::format("-D__OPENCL_VERSION__={}{}0", device.version[point - 1], device.version[point + 1]));
  std::ranges::copy_if(program.options, std::back_inserter(options), [](const std::string& option) {
    return option.starts_with("-cl-std=") || option.starts_with("-D") || option == "-cl-fast-relaxed-math" ||
           option == "-cl-single-precision-constant";
  });
  append(options, handover.options);
  return options;
}

}  // namespace

ParsedSource::ParsedSource(const Job& job, const BuildSpec& program, const Constants& constants,
                           const DeviceInfo& device)
    : source_(assemble_source(program, define_lines(job, program, constants), {*job.file, {}})) {
  const Handover handover(source_);
  paths_ = handover.paths;
  unit_ = libclang::parse(prelude() + handover.text, options_for(program, handover, device));
}

std::vector<libclang::Cursor> ParsedSource::declarations() const {
  return unit_ ? unit_->root.children() : std::vector<libclang::Cursor>();
}

std::string ParsedSource::first_error() const {
  for (const auto& [position, message] : unit_ ? unit_->errors() : std::vector<libclang::Complaint>()) {
    const std::optional<Line> line = line_at(position);
    if (!line) continue;
    const FilePlace start = starts_of(line->text).at(line->number);
    return fmt::format("{}:{}: {}", start.file, start.line, message);
  }
  return "";
}

std::optional<ParsedSource::Line> ParsedSource::line_at(const libclang::Position& position) const {
  if (position.file != libclang::main_file) {
    const Source::File* file = paths_.file_called(source_, position.file);
    if (file == nullptr) return std::nullopt;
    // libclang counts a byte-order mark.
    const bool has_mark = position.line == 1 && !file->stand_in &&
                          read_file(file->path, limits::source_bytes).starts_with("\xEF\xBB\xBF");
    return Line{&file->text, position.line - 1, position.column - (has_mark ? 3 : 0)};
  }
  static const auto lines_before = static_cast<size_t>(std::ranges::count(prelude(), '\n'));
  const size_t index = position.line - 1 - lines_before;
  for (const Source::Piece& piece : source_.pieces) {
    if (index - piece.first_line < piece.lines) return Line{&piece.text, index - piece.first_line, position.column};
  }
  return std::nullopt;
}

std::vector<FilePlace> ParsedSource::starts_of(const std::string* text) const {
  std::vector<FilePlace> starts;
  for (const Source::Piece& piece : source_.pieces) {
    while (&piece.text == text && starts.size() < piece.lines)
      starts.push_back(source_.lines[piece.first_line + starts.size()].start);
  }
  for (const Source::File& file : source_.files) {
    for (size_t lines = &file.text == text ? split(*text, '\n').size() : 0; lines > 0; --lines)
      starts.push_back({file.name, starts.size() + 1});
  }
  return starts;
}

}  // namespace clrun
