#include "base/files.hpp"
#include "job/read/reader.hpp"

namespace clrun {
namespace {

Define read_define(const Json& json) {
  const std::string_view macro = std::string_view(json.name).substr(0, json.name.find('('));
  if (!is_identifier(macro)) json.name_location.refuse("\"{}\" cannot be the name of a macro", json.name);
  if (json.kind == Json::Kind::null) return {json.name, "1", json.location, std::nullopt};
  if (json.kind == Json::Kind::boolean) return {json.name, json.number.text(), json.location, std::nullopt};
  if (json.kind != Json::Kind::number && json.kind != Json::Kind::string)
    json.refuse_kind("a number, a string or null");
  if ((json.name + json.text).find('\n') != std::string::npos || json.text.ends_with('\\'))
    json.location.refuse("a define must be one line");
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

/// Include folders are taken out of the options, because clrun expands includes itself.
void read_options(const Json& json, BuildSpec& program) {
  const std::string folder = folder_of(json.location.file->path);
  Strings words;
  for (const Json& item : json.one_or_many()) {
    const bool one_folder = json.kind == Json::Kind::list && item.string().starts_with("-I") && item.text.size() > 2;
    for (const std::string& word : one_folder ? Strings{item.text} : words_of(item.string())) words.push_back(word);
  }
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (word == "-I" || word == "-D") {
      if (++i == words.size()) json.location.refuse("the options end with a bare {}", word);
      word += words[i];
    }
    if (word.starts_with("-I")) {
      std::erase(word, '"');
      program.include_folders.push_back(path_from(folder, std::string(trim(word.substr(2)))));
    } else {
      program.options.push_back(word);
    }
  }
}

}  // namespace

BuildSpec read_program(const Json& object, BuildSpec outer) {
  BuildSpec program = std::move(outer);
  const auto items_of = [&](std::string_view key) {
    return object.find(key) == nullptr ? std::span<const Json>() : object.at(key).one_or_many();
  };
  if (object.find("source") != nullptr || object.find("code") != nullptr) {
    program.sources.clear();
    program.code.clear();
  }
  for (const Json& source : items_of("source")) program.sources.push_back(read_path(source));
  for (const Json& line : items_of("code")) program.code.push_back({line.string(), line.inside()});
  for (const Json& folder : items_of("include")) program.include_folders.push_back(read_path(folder).path);
  if (const Json* options = object.find("options")) read_options(*options, program);
  if (const Json* defines = object.find("defines")) {
    std::erase_if(program.defines, [&](const Define& outer_one) { return defines->find(outer_one.name) != nullptr; });
    for (const Json& define : defines->members()) program.defines.push_back(read_define(define));
  }
  return program;
}

}  // namespace clrun
