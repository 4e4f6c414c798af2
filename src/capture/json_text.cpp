#include "capture/json_text.hpp"

#include <cmath>

#include "core/data/array.hpp"

namespace clrun {
namespace {

std::string json_number(const Number& number) {
  const double value = number.as_real();
  if (!std::isfinite(value)) return json_quoted(number.text());
  if (!is_float(number.type)) return number.text();
  // The shortest digits of a float are read as a double first, and so are rounded twice.
  const std::string digits = number.text();
  const bool reads_back = round_to(std::strtod(digits.c_str(), nullptr), number.type) == value;
  return !reads_back || digits.find_first_of(".e") == std::string::npos ? number.literal() : digits;
}

}  // namespace

std::string json_member(std::string_view name, std::string_view value) {
  return fmt::format("{}: {}", json_quoted(name), value);
}

std::string json_object(const Strings& members) {
  constexpr size_t longest_line = 150;
  const std::string line = join(members);
  return line.size() <= longest_line && line.find('\n') == std::string::npos ? fmt::format("{{ {} }}", line)
                                                                             : json_block(members);
}

std::string json_block(const Strings& members) {
  const std::string lines = join(members, ",\n");
  return fmt::format("{{\n{}\n}}",
                     join(split(lines, '\n'), "\n", [](std::string_view line) { return fmt::format("  {}", line); }));
}

std::string json_list(const Strings& items) { return items.size() == 1 ? items[0] : fmt::format("[{}]", join(items)); }

std::string json_extents(const std::vector<size_t>& extents) {
  Strings items;
  for (const size_t extent : extents) items.push_back(std::to_string(extent));
  return json_list(items);
}

std::string json_value(const Type& type, std::string_view bytes) {
  if (type.kind() == Type::Kind::scalar)
    return json_number(Layout(type, {1}).read(reinterpret_cast<const std::byte*>(bytes.data()), 0));
  Strings items;
  for (const Field& field : type.fields())
    items.push_back(json_member(field.name, json_value(field.type, bytes.substr(field.offset))));
  if (type.kind() == Type::Kind::structure) return json_object(items);
  for (size_t i = 0; i < type.length(); ++i)
    items.push_back(json_value(type.element(), bytes.substr(i * type.element().size())));
  return fmt::format("[{}]", join(items));
}

}  // namespace clrun
