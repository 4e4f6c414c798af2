#include "core/protocol/wire_format.hpp"

#include "core/protocol/json_value.hpp"

namespace clrun {

std::string pack_plain(const std::vector<PlainValue>& values) {
  JsonValue list = JsonValue::array();
  for (const PlainValue& value : values) std::visit([&](const auto& own) { list.push_back(own); }, value);
  std::string bytes;
  JsonValue::to_msgpack(list, bytes);
  return bytes;
}

std::vector<PlainValue> unpack_plain(std::string_view bytes) {
  std::vector<PlainValue> values;
  for (const JsonValue& item : JsonValue::from_msgpack(bytes.data(), bytes.data() + bytes.size())) {
    values.push_back(item.is_string()         ? PlainValue(item.get<std::string>())
                     : item.is_number_float() ? PlainValue(item.get<double>())
                                              : PlainValue(item.get<uint64_t>()));
  }
  return values;
}

}  // namespace clrun
