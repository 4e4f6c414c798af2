#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <tuple>

// A record as bytes, for the same build of clrun to read. The layer does without the JSON library, to stay small. A
// record is plain data, a string, a vector, or a struct that ties its members in fields().

namespace clrun::spool {

template <class Value>
void encode(const Value& value, std::string& bytes) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { value.size(); }) {
    encode(value.size(), bytes);
    for (const auto& item : value) encode(item, bytes);
  } else {
    std::apply([&](const auto&... field) { (encode(field, bytes), ...); }, const_cast<Value&>(value).fields());
  }
}

/// Takes what it reads off `bytes`.
template <class Value>
void decode(std::string_view& bytes, Value& value) {
  const auto require = [&](size_t size) {
    if (size > bytes.size()) throw std::length_error("a record of the capture is cut short");
  };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    require(sizeof value);
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
  } else if constexpr (requires { value.size(); }) {
    size_t size = 0;
    decode(bytes, size);
    require(size);
    value.resize(size);
    for (auto& item : value) decode(bytes, item);
  } else {
    std::apply([&](auto&... field) { (decode(bytes, field), ...); }, value.fields());
  }
}

}  // namespace clrun::spool
