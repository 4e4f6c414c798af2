#include <charconv>

#include "core/base/files.hpp"
#include "job/compiler_options.hpp"
#include "job/read/reader.hpp"

namespace clrun {
namespace {

std::string_view macro_of(std::string_view define) { return define.substr(0, define.find_first_of("(=")); }

Define read_define(const Json& json, const Job& job) {
  const std::string_view macro = macro_of(json.name);
  if (!is_identifier(macro)) json.name_location.refuse("\"{}\" cannot be the name of a macro", json.name);
  if (json.kind == Json::Kind::null) return {json.name, "1", json.location, std::nullopt};
  if (json.kind == Json::Kind::boolean) return {json.name, json.number.text(), json.location, std::nullopt};
  if (json.kind != Json::Kind::number && json.kind != Json::Kind::string)
    json.refuse_kind("a number, a string or null");
  if ((json.name + json.text).find('\n') != std::string::npos || json.text.ends_with('\\'))
    json.location.refuse("a define must be one line");
  if (const Param* param = job.params.find(json.text); param != nullptr && param->is_text())
    return {json.name, param->value.text, json.location, std::nullopt};
  Define define{json.name, json.text, json.location, std::nullopt};
  try {
    Syntax expression = parse_expression(json.text, json.inside());
    const Syntax& core = expression.kind == Syntax::Kind::unary ? expression[0] : expression;
    if (core.kind != Syntax::Kind::number && macro == json.name) define.expression = std::move(expression);
  } catch (const Error&) {
    // It is not an expression, so it is the kernel's business.
  }
  return define;
}

/// Include folders are taken out of the options, since their paths start at the job and may hold spaces.
void read_options(const Json& json, BuildSpec& program) {
  std::string text;
  for (const Json& item : json.one_or_many()) {
    std::string part = item.string();
    if (json.kind == Json::Kind::list && part.starts_with("-I") && part.size() > 2) {
      std::erase(part, '"');
      part = fmt::format("-I\"{}\"", trim(part.substr(2)));
    }
    text += " " + part;
  }
  for (const std::string& word : json.location.blame([&] { return compiler_words_in(text); })) {
    if (word.starts_with("-I")) {
      program.include_folders.push_back(
          path_from(folder_of(json.location.file->path), word.substr(2), json.location.disk()));
    } else {
      program.options.push_back(word);
    }
  }
}

void read_constants(const Json& json, BuildSpec& program) {
  if (!program.is_spirv())
    json.name_location.refuse(R"("constants" specialise a SPIR-V module; for OpenCL C, write "defines")");
  for (const Json& member : json.members()) {
    uint32_t id = 0;
    const char* const end = member.name.data() + member.name.size();
    if (const auto read = std::from_chars(member.name.data(), end, id); read.ec != std::errc{} || read.ptr != end)
      member.name_location.refuse(R"(a constant goes by its SpecId, as in "0": 16)");
    std::erase_if(program.constants, [&](const SpecConstant& outer) { return outer.id == id; });
    program.constants.push_back({id, read_expression(member)});
  }
}

BuildSpec read_linked(const Json& json, const Job& job) {
  if (json.kind != Json::Kind::object) json.refuse_kind(R"(an object, such as {"source": "util.cl"})");
  json.allow({"source", "defines", "include", "options"});
  BuildSpec unit = read_program(json, {}, job);
  if (unit.is_empty() || unit.is_compiled()) json.location.refuse(R"(what is linked needs a "source" in OpenCL C)");
  return unit;
}

/// The command line has the last word: its macros replace the job's, and its options come after them.
void add_compiler_word(const std::string& word, BuildSpec& program) {
  const std::string rest = word.substr(std::min<size_t>(2, word.size()));
  if (word.starts_with("-I")) {
    std::erase(program.include_folders, rest);
    program.include_folders.push_back(rest);
  } else if (word.starts_with("-D")) {
    std::erase_if(program.defines, [&](const Define& define) { return macro_of(define.name) == macro_of(rest); });
    std::erase_if(program.options, [&](const std::string& option) {
      return option.starts_with("-D") && macro_of(option) == macro_of(word);
    });
    const size_t equals = rest.find('=');
    program.defines.push_back(
        {rest.substr(0, equals), equals == std::string::npos ? "1" : rest.substr(equals + 1), {}, std::nullopt});
  } else {
    if (word.starts_with("-cl-std="))
      std::erase_if(program.options, [](const std::string& option) { return option.starts_with("-cl-std="); });
    program.options.push_back(word);
  }
}

}  // namespace

BuildSpec read_program(const Json& object, BuildSpec outer, const Job& job) {
  BuildSpec program = std::move(outer);
  const auto items_of = [&](std::string_view key) {
    return object.find(key) == nullptr ? std::span<const Json>() : object.at(key).one_or_many();
  };
  if (object.find("source") != nullptr || object.find("code") != nullptr) {
    program.sources.clear();
    program.code.clear();
    program.constants.clear();
    program.built_for.clear();
    program.linked.clear();
  }
  for (const Json& source : items_of("source")) program.sources.push_back(read_path(source));
  for (const Json& line : items_of("code")) program.code.push_back({line.string(), line.inside()});
  if (program.is_compiled() && program.sources.size() + program.code.size() + items_of("link").size() > 1) {
    program.sources[0].location.refuse("{} is a whole program, so no other source or code can join it",
                                       program.is_spirv() ? "a SPIR-V module" : "a binary");
  }
  if (const Json* driver = object.find("built_for")) program.built_for = driver->string();
  if (object.find("link") != nullptr) program.linked.clear();
  for (const Json& unit : items_of("link")) program.linked.push_back(read_linked(unit, job));
  for (const Json& folder : items_of("include")) program.include_folders.push_back(read_path(folder).path);
  if (const Json* options = object.find("options")) read_options(*options, program);
  if (const Json* constants = object.find("constants")) read_constants(*constants, program);
  if (const Json* defines = object.find("defines")) {
    std::erase_if(program.defines, [&](const Define& outer_one) { return defines->find(outer_one.name) != nullptr; });
    for (const Json& define : defines->members()) program.defines.push_back(read_define(define, job));
  }
  for (const std::string& word : job.compiler_words) add_compiler_word(word, program);
  return program;
}

}  // namespace clrun
