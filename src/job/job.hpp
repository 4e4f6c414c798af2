#pragma once

#include <map>
#include <optional>
#include <variant>

#include "core/base/device_limits.hpp"
#include "core/data/formats.hpp"
#include "core/data/placement.hpp"
#include "core/data/sampler.hpp"
#include "expr/lower/scope.hpp"
#include "expr/syntax/check_syntax.hpp"

// A job as it was written: names are resolved and expressions parsed, but nothing is evaluated.
namespace clrun {

/// An expression, or a list or an object of such: the contents of an element, a buffer or an argument.
struct Data {
  enum class Kind { value, list, object };
  Kind kind = Kind::value;
  Location location;
  std::string name;  ///< Its key in an object.
  Syntax value;
  std::vector<Data> items;
};

/// A path from the working folder, and where the job gave it.
struct Path {
  std::string path;
  Location location;
};

namespace init {
struct Poison {};
struct Uniform {
  std::optional<Syntax> min, max;
};
struct Normal {
  std::optional<Syntax> mean, stddev;
};
struct Pick {
  std::vector<Syntax> from;
};
struct Fill {
  Data data;
};
struct Range {
  std::optional<Syntax> start, step;
};
struct Values {
  Data data;
};
struct Formula {
  Data data;
};
using File = DataFile;
}  // namespace init

struct Initialiser {
  std::variant<init::Poison, init::Uniform, init::Normal, init::Pick, init::Fill, init::Range, init::Values,
               init::Formula, init::File>
      how;
  Location location;
};

/// How a buffer is compared with the reference's, by the job's "rules".
struct Comparing {
  enum class As : uint8_t { usual, fixed_point, unordered };

  bool is_ruled = false;
  As as = As::usual;
  Check tolerance;  ///< It has no claim.
};

struct BufferSpec {
  std::string name;
  Location location;
  std::optional<Type> type;
  std::vector<Syntax> shape;  ///< Empty if the initialiser supplies it.
  Initialiser initialiser;
  Placement placement;
  std::optional<Path> save;
  bool is_scratch = false;  ///< What kernels leave in it is no result.
  std::string shares;       ///< For an image with no memory of its own, the buffer that it lies in.
  Comparing comparing = {};
};

struct Define {
  std::string name;
  std::string spelling;
  Location location;
  std::optional<Syntax> expression;  ///< Set if the spelling may be an expression over params.
};

/// Kernel text in the job itself.
struct CodeLines {
  std::string text;
  Location location;
};

/// A value for a specialisation constant of SPIR-V.
struct SpecConstant {
  uint32_t id = 0;
  Syntax value;
};

struct BuildSpec {
  std::vector<Path> sources;
  std::vector<CodeLines> code;
  std::vector<Define> defines;
  Strings include_folders;
  Strings options;
  std::vector<SpecConstant> constants;
  std::string built_for;          ///< The only driver that takes a binary, if that is known.
  std::vector<BuildSpec> linked;  ///< Each is compiled by itself.
  /// If it is set, every header and folder is looked for where this says, as for another revision.
  std::function<std::string(const std::string& path)> relocate;

  [[nodiscard]] bool is_spirv() const;
  /// SPIR-V, or a driver's binary.
  [[nodiscard]] bool is_compiled() const;
  [[nodiscard]] bool is_empty() const { return sources.empty() && code.empty(); }
};

namespace arg {
struct Buffer {
  std::string name;
  bool cast = false;
  std::optional<Syntax> offset = std::nullopt, count = std::nullopt;  ///< Either makes it a sub-buffer.
};
struct Value {
  Data data;
  std::optional<Type> type;
  bool cast = false;
};
struct Local {
  Syntax count;
  std::optional<Type> type;
};
struct Null {};
}  // namespace arg

struct Argument {
  std::string name;  ///< The parameter that it is for; empty if that goes by position.
  Location location;
  std::variant<arg::Buffer, arg::Value, arg::Local, Sampler, arg::Null> what;
  bool is_inherited = false;  ///< See step::Launch.
};

struct Step;
using Steps = std::vector<Step>;

namespace step {
struct Launch {
  BuildSpec program;
  std::string kernel;  ///< Empty for the program's only one.
  Location kernel_location;
  std::vector<Argument> arguments;
  bool by_position = false;
  bool keeps_order = false;  ///< They are named, but a program has given them in this order.
  Location arguments_location;
  std::vector<Syntax> global, local, offset;
  bool largest_local = false;
  /// What a reference has taken over from the job's launch. It holds only as far as it suits the reference's kernel.
  bool kernel_is_inherited = false, local_is_inherited = false;
};
struct Set {
  std::string buffer;
  Initialiser initialiser;
};
struct Swap {
  std::string first, second;
};
struct For {
  Syntax ranges;
  Steps steps;
};
struct While {
  Syntax condition;
  std::optional<Syntax> limit;
  Steps steps;
};
struct Group {
  Steps steps;
};
struct Expect {
  std::vector<Check> checks;
};
}  // namespace step

struct Step {
  Location location;
  std::optional<Syntax> condition;
  std::variant<step::Launch, step::Set, step::Swap, step::For, step::While, step::Group, step::Expect> action;
};

namespace reference {
struct Kernels {
  Steps steps;
};
struct Function {
  Path file;
  std::string name;

  /// Where it is compiled and run: the folder of the job that names it, from the root.
  [[nodiscard]] std::string working_folder() const;
};
struct C : Function {
  Strings options;
  std::optional<std::vector<Argument>> arguments;  ///< If not, those of the job's one launch.
};
struct Python : Function {
  /// Whether it is a function of the program that has called clrun. Its file is then an empty one in memory.
  [[nodiscard]] bool is_callers() const { return file.location.disk().facts_of(file.path).is_in_memory; }
};
struct Files {
  struct Stored {
    std::string name;  ///< Of the buffer.
    DataFile file;
    Location location;
  };
  std::vector<Stored> stored;
};
}  // namespace reference

/// Something other than an expression that gives the right results.
struct ReferenceSpec {
  Location location;
  std::variant<reference::Kernels, reference::C, reference::Python, reference::Files> form;
};

struct Param {
  std::string name;
  Syntax value;

  [[nodiscard]] bool is_text() const { return value.kind == Syntax::Kind::text; }
};

/// The values that "sweep" or "tune" gives a param, or the two ends that "fuzz" gives it.
struct Axis {
  std::string name;
  std::vector<Syntax> values;
};

struct StructSpec {
  std::string name;
  Type type;
};

/// Findings of the sanitizer that a job accepts. What is empty or 0 matches any.
struct AllowedFinding {
  std::string kind;
  std::string buffer;
  std::string file;  ///< Its name, after as many of its folders as were given.
  size_t line = 0;
};

/// What --capture adds to a job.
struct Captured {
  BuildSpec program;  ///< As it was when it gave the stored results. A capture of release 1.1 has none.
  std::optional<std::vector<Argument>> arguments = std::nullopt;  ///< Unless that takes the job's.
  bool stands_in = false;  ///< The job runs it, since it has been taken away from the repository's files.
};

/// What a job is read from.
struct JobInput {
  std::shared_ptr<const TextFile> file;
  /// The files that it extends. Reading it adds those that are not here yet.
  std::vector<std::shared_ptr<const TextFile>> bases;
  /// What the command line adds to each of its programs; see compiler_words_in().
  Strings compiler_words;
  /// By name, the structs that a device has been found to lay out more tightly than usual.
  std::map<std::string, Packing> packings = {};
};

struct Job : JobInput {
  /// Set if it has text params, with whose values it reads differently; see with_texts().
  struct Variants;
  std::shared_ptr<Variants> variants;

  BuildSpec program;
  Named<Param> params;
  Named<Function> functions;
  Named<StructSpec> structs;
  Named<BufferSpec> buffers;
  Steps steps;
  std::vector<Check> checks;
  std::optional<ReferenceSpec> reference;
  std::vector<Axis> sweep, tune, fuzz;
  std::vector<Syntax> constraints;
  std::optional<Syntax> bytes, flops, seed, timeout;
  Strings requirements;  ///< Of the device.
  DeviceLimits limits;
  bool requires_python = false;
  std::vector<AllowedFinding> allowed_findings;
  std::string incomplete;  ///< Why it must not pass, if so.
  Strings ignored;         ///< The buffers that its rules leave out.
  std::optional<Captured> captured;
};

Job parse_job(JobInput input);
Job read_job(const std::string& path, Strings compiler_words = {});

/// The job as it reads when its text params have the values among `overrides`, or else their own. Null if it has none.
std::shared_ptr<const Job> with_texts(const Job& job, const std::vector<Param>& overrides);

/// Calls `visit` for every step, nested ones too, in the order in which they are written.
void for_each_step(const Steps& steps, const std::function<void(const Step&)>& visit);

/// The launches among some steps, in the order in which they are written.
std::vector<const step::Launch*> launches_among(const Steps& steps);
std::vector<step::Launch*> launches_among(Steps& steps);

/// Those among its steps, and then those at its end.
std::vector<const Check*> checks_of(const Job& job);

/// The options among those of its programs that trade accuracy, NaNs or signed zeros for speed.
Strings fast_math_options_of(const Job& job);
bool is_fast_math_option(std::string_view option);
/// Whether some options let functions be rough.
bool relaxes_math(const Strings& options);

/// Null unless its reference is files.
const reference::Files* stored_results_of(const Job& job);

/// The folder of its file, as a shell reads it.
std::string folder_text(const Job& job);
/// How a captured job is renewed, as the end of a sentence.
std::string renewal_text(const Job& job);

/// A rule for the job's kernel and a buffer, if any, with one more key, as it is written.
std::string rule_text(const Job& job, const std::string& buffer, std::string_view key, std::string_view value);

/// The job file, and the bases, source, data and reference files that it names.
Strings files_named_by(const Job& job);

}  // namespace clrun
