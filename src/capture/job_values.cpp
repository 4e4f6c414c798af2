#include "capture/job_values.hpp"

#include <cmath>

#include "core/data/array.hpp"

namespace clrun {
namespace {

JsonValue json_number(const Number& number) {
  const double value = number.as_real();
  if (!std::isfinite(value)) return number.text();
  if (!is_float(number.type)) return JsonValue::parse(number.text());
  // The shortest digits of a float are read as a double first, and so are rounded twice.
  const double shortest = std::strtod(number.text().c_str(), nullptr);
  return round_to(shortest, number.type) == value ? shortest : value;
}

}  // namespace

JsonValue json_value(const Type& type, std::string_view bytes) {
  if (type.kind() == Type::Kind::scalar)
    return json_number(Layout(type, {1}).read(reinterpret_cast<const std::byte*>(bytes.data()), 0));
  JsonValue items;
  for (const Field& field : type.fields()) items[field.name] = json_value(field.type, bytes.substr(field.offset));
  for (size_t i = 0; type.kind() != Type::Kind::structure && i < type.length(); ++i)
    items.push_back(json_value(type.element(), bytes.substr(i * type.element().size())));
  return items;
}

}  // namespace clrun
