#include "job/read/reader.hpp"

#include <charconv>

#include "core/base/files.hpp"

namespace clrun {

Strings joined(std::initializer_list<Strings> lists) {
  Strings all;
  for (const Strings& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Syntax read_expression(const Json& json) {
  if (json.kind == Json::Kind::number || json.kind == Json::Kind::boolean)
    return constant_syntax(json.number, json.location);
  if (json.kind != Json::Kind::string) json.refuse_kind("a number or an expression");
  return parse_expression(json.text, json.inside());
}

std::optional<Syntax> read_optional(const Json& object, std::string_view key) {
  const Json* member = object.find(key);
  return member == nullptr ? std::nullopt : std::optional(read_expression(*member));
}

std::vector<Syntax> read_expressions(const Json& json, size_t most) {
  const std::span<const Json> items = json.one_or_many();
  if (items.empty()) json.location.refuse("\"{}\" is an empty list", json.name);
  if (items.size() > most) json.location.refuse("\"{}\" has {} items; it may have {}", json.name, items.size(), most);
  std::vector<Syntax> expressions;
  for (const Json& item : items) expressions.push_back(read_expression(item));
  return expressions;
}

Data read_data_tree(const Json& json) {
  Data data{Data::Kind::value, json.location, json.name, {}, {}};
  if (json.kind == Json::Kind::list || json.kind == Json::Kind::object) {
    data.kind = json.kind == Json::Kind::list ? Data::Kind::list : Data::Kind::object;
    data.items.reserve(json.items.size());
    for (const Json& item : json.items) data.items.push_back(read_data_tree(item));
  } else {
    data.value = read_expression(json);
  }
  return data;
}

Path read_path(const Json& json) {
  if (json.string().empty() || json.text.find('\0') != std::string::npos) json.location.refuse("this is not a path");
  return {path_from(folder_of(json.location.file->path), json.text, json.location.disk()), json.location};
}

Type read_type(const Json& json, const Job& job, bool arrays) {
  std::string_view name = trim(json.string());
  std::vector<size_t> lengths;
  for (size_t bracket = 0; arrays && name.ends_with(']') && (bracket = name.rfind('[')) != std::string_view::npos;
       name = trim(name.substr(0, bracket))) {
    size_t& length = lengths.emplace_back();
    if (std::from_chars(&name[bracket + 1], &name.back(), length).ptr != &name.back() || length == 0 ||
        lengths.size() > 8) {
      json.location.refuse("an array's length must be a number above 0, as in \"int[8]\"");
    }
  }
  std::optional<Type> type = Type::named(name.starts_with("unsigned ") ? "u" + std::string(name.substr(9)) : name);
  if (const StructSpec* own = job.structs.find(name)) type = own->type;
  if (!type) {
    json.location.refuse("unknown type \"{}\"{}{}", name,
                         suggestion(name, joined({names_of(job.structs), names_of(scalars)})),
                         arrays ? " (a struct must stand before those that use it)" : "");
  }
  for (const size_t length : lengths) type = json.location.blame([&] { return Type::array(*type, length); });
  return *type;
}

std::string read_buffer_name(const Json& json, const Job& job) {
  if (!job.buffers.contains(json.string()))
    json.location.refuse("there is no buffer '{}'{}", json.text, suggestion(json.text, names_of(job.buffers)));
  return json.text;
}

void require_identifier(const Json& member) {
  if (!is_identifier(member.name))
    member.name_location.refuse("\"{}\" cannot be a name; use letters, digits and _, and start with a letter",
                                member.name);
}

}  // namespace clrun
