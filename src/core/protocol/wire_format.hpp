#pragma once

#include <cstdint>
#include <tuple>
#include <variant>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/subprocess.hpp"
#include "core/protocol/errands.hpp"
#include "core/protocol/request.hpp"
#include "core/protocol/wire.hpp"
#include "core/protocol/worker_link.hpp"

// For a file that makes types packable: list each struct's members, and then name the types.
// With a member that is missing from its list, this does not compile.
#define CLRUN_MEMBERS(Type, ...)        \
  inline auto members_of(Type& whole) { \
    auto& [__VA_ARGS__] = whole;        \
    return std::tie(__VA_ARGS__);       \
  }

#define CLRUN_PACKS(Type)                 \
  template std::string pack(const Type&); \
  template Type unpack(std::string_view);

#define CLRUN_PACKED_IN_WIRE_CPP(Type)           \
  extern template std::string pack(const Type&); \
  extern template Type unpack(std::string_view);

namespace clrun {

using PlainValue = std::variant<uint64_t, double, std::string>;

/// As MessagePack, which keeps any bytes and any double.
std::string pack_plain(const std::vector<PlainValue>& values);
std::vector<PlainValue> unpack_plain(std::string_view bytes);

template <class Value>
using PlainFor = std::conditional_t<std::is_floating_point_v<Value>, double,
                                    std::conditional_t<std::is_scalar_v<Value>, uint64_t, std::string>>;

/// Gives `visit` each number and text in a value, to read or to set. The length of a list comes before its items.
template <class Value>
void flatten(Value& value, const auto& visit) {
  if constexpr (std::is_scalar_v<Value> || std::is_same_v<Value, std::string>) {
    visit(value);
  } else if constexpr (requires { value.has_value(); }) {
    bool has_value = value.has_value();
    visit(has_value);
    if (has_value) flatten(value ? *value : value.emplace(), visit);
  } else if constexpr (requires { value.size(); }) {
    size_t size = value.size();
    visit(size);
    for (size_t i = 0; i < size; ++i) flatten(i < value.size() ? value[i] : value.emplace_back(), visit);
  } else if constexpr (requires { value.second; }) {
    flatten(value.first, visit);
    flatten(value.second, visit);
  } else {
    std::apply([&](auto&... member) { (flatten(member, visit), ...); }, members_of(value));
  }
}

template <class Value>
std::string pack(const Value& value) {
  std::vector<PlainValue> list;
  // One list of members serves both ways.
  flatten(const_cast<Value&>(value), [&]<class Own>(Own& own) { list.emplace_back(static_cast<PlainFor<Own>>(own)); });
  return pack_plain(list);
}

template <class Value>
Value unpack(std::string_view bytes) {
  try {
    std::vector<PlainValue> list = unpack_plain(bytes);
    size_t next = 0;
    Value value;
    flatten(value,
            [&]<class Own>(Own& own) { own = static_cast<Own>(std::get<PlainFor<Own>>(std::move(list.at(next++)))); });
    invariant(next == list.size(), "nothing follows it");
    return value;
  } catch (const std::exception& error) {
    raise(Status::error, "a message between clrun's processes is damaged: {}", error.what());
  }
}

// Layers that have packable types of their own use these too.
CLRUN_PACKED_IN_WIRE_CPP(Request)
CLRUN_PACKED_IN_WIRE_CPP(Reply)
CLRUN_PACKED_IN_WIRE_CPP(Forewarning)
CLRUN_PACKED_IN_WIRE_CPP(DiskCall)
CLRUN_PACKED_IN_WIRE_CPP(DiskAnswer)
CLRUN_PACKED_IN_WIRE_CPP(DeviceInfo)
CLRUN_PACKED_IN_WIRE_CPP(std::vector<Signature>)
CLRUN_PACKED_IN_WIRE_CPP(LookUp)
CLRUN_PACKED_IN_WIRE_CPP(Parcel)
CLRUN_PACKED_IN_WIRE_CPP(ErrandNote)
CLRUN_PACKED_IN_WIRE_CPP(Completed)

}  // namespace clrun
