#pragma once

#include <string>
#include <string_view>

// Values as bytes, for another process of the same clrun or for its cache. They change freely: what does not
// unpack is an Error, and for a cache a miss.
namespace clrun {

// For the types that are named in a CLRUN_PACKS, as at the end of wire.cpp.
template <class Value>
std::string pack(const Value& value);
template <class Value>
Value unpack(std::string_view bytes);

}  // namespace clrun
