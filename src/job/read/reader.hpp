#pragma once

#include "job/job.hpp"
#include "job/read/json.hpp"

// What the parts of the job reader share. Each refuses what it cannot read, with the place.
namespace clrun {

/// The keys that each kind of object may have. The schema is tested against these.
namespace keys {
inline const Strings program{"source", "code", "defines", "include", "options", "constants", "built_for", "link"};
inline const Strings launch{"kernel", "args", "global", "local", "offset"};
inline const Strings job{"$schema",     "version",  "extends",   "description", "params", "functions",
                         "structs",     "buffers",  "steps",     "expect",      "sweep",  "tune",
                         "constraints", "fuzz",     "work",      "requires",    "limits", "seed",
                         "timeout",     "sanitize", "reference", "incomplete",  "rules",  "captured"};
inline const Strings reference{"steps", "c", "python", "files", "description"};
inline const Strings initialiser{"random", "fill", "range", "values", "expr", "file"};
inline const Strings buffer{"type", "shape", "access", "memory", "image", "save", "part", "scratch"};
inline const Strings step{"if", "description", "set", "swap", "for", "while", "limit", "steps", "expect", "part"};
inline const Strings check{"that", "for",       "where",   "repeat", "ulp",     "abs",
                           "rel",  "precision", "partial", "weak",   "outliers"};
inline const Strings rule{"kernel", "buffer", "compare", "ulp", "abs", "rel", "outliers", "allow"};
inline const Strings captured{"args", "own", "unrepeatable"};
}  // namespace keys

Strings joined(std::initializer_list<Strings> lists);

Syntax read_expression(const Json& json);
std::optional<Syntax> read_optional(const Json& object, std::string_view key);
/// One expression or a list of 1 to `most`.
std::vector<Syntax> read_expressions(const Json& json, size_t most);
Data read_data_tree(const Json& json);
Path read_path(const Json& json);
/// A scalar, vector or struct type; with `arrays`, also "int[8]".
Type read_type(const Json& json, const Job& job, bool arrays = false);
/// The name of one of the job's buffers.
std::string read_buffer_name(const Json& json, const Job& job);
/// Refuses a member whose key could not be written in an expression.
void require_identifier(const Json& member);

/// The row of `table` that a string names, in any letter case.
template <class Table>
const auto& read_choice(const Json& json, const Table& table) {
  for (const auto& row : table) {
    if (lowercase(row.name) == lowercase(json.string())) return row;
  }
  json.location.refuse("\"{}\" cannot be \"{}\"{}", json.name, json.text, suggestion(json.text, names_of(table)));
}

/// The program keys of `object`, laid over those of `outer`, and what the command line adds laid over both.
BuildSpec read_program(const Json& object, BuildSpec outer, const Job& job);
DataFile read_data_file(const Json& json);
Initialiser read_initialiser(const Json& object);
BufferSpec read_buffer(const Json& json, const Job& job);
std::vector<Check> read_checks(const Json& json);
/// The keys of a check that state its tolerance.
Check read_tolerance(const Json& object);
std::vector<Argument> read_arguments(const Json& json, const Job& job);
step::Launch read_launch(const Json& object, BuildSpec program, const Job& job);
/// Makes a job's launch that of its reference, whose launch keys are in `object`.
void lay_launch_over(step::Launch& launch, const Json& object, const Job& job);
ReferenceSpec read_reference(const Json& json, const Job& job);
std::vector<AllowedFinding> read_allowed_findings(const Json& json, const Job& job);
std::string read_kind_of_finding(const Json& json);
/// Gives the buffers and the sanitizer of a job what its "rules" say, once all else has been read.
void apply_rules(const Json& root, Job& job);
/// If the job is to run the captured program, this puts that in the place of its own.
std::optional<Captured> read_captured(Json& root);
/// Reads what of that needs the buffers and the steps.
void finish_captured(const Json& root, Job& job);
Steps read_steps(const Json& json, const Job& job, const Strings& loop_variables = {});

}  // namespace clrun
