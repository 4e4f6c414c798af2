#pragma once

#include <fmt/format.h>

#include "source/tree/tree.hpp"

// Pieces of a checked copy's text. Beside each value goes its shadow:
//
//     a number    a uint that tells which lanes are unset; see values.cl
//     a pointer   the object that it came from
//     a struct    a pointer to a byte for each of its own
//     a sampler   its bits
namespace clrun::checked {

struct Value {
  std::string code;
  /// An expression with no side effects, to be evaluated after `code`. Empty stands for 0: set, or not known.
  std::string shadow = {};
};

inline std::string or_zero(const std::string& shadow) { return shadow.empty() ? "0" : shadow; }

/// Images and events have none.
bool has_shadow(const tree::Type& type);
std::string_view shadow_type_for(const tree::Type& type);
/// The constant for a space in the hooks.
std::string_view space_word(tree::Space space);

/// A bit for each lane.
inline unsigned all_lanes(size_t count) { return (1U << count) - 1; }
/// The lanes that "xy", "s3a" or "hi" name in a vector of `count`.
std::vector<size_t> lanes_named(std::string_view name, size_t count);

// Shadows of numbers.
std::string either(const std::string& a, const std::string& b);
/// For what may drop the bytes that are unset, of a value that has others.
std::string if_whole(const std::string& shadow);
std::string only(const std::string& shadow, const std::string& lanes);
/// For a value of `to` lanes that is made of all `from` lanes of another, unless they are as many.
std::string fitted(const std::string& shadow, size_t from, size_t to);
std::string picked(const std::string& shadow, const std::vector<size_t>& lanes);
std::string put_into(const std::string& whole, const std::string& shadow, const std::vector<size_t>& lanes);

/// The value of `code`, which `statements` see as clrun_v.
std::string followed_by(const tree::Type& type, const std::string& code, const std::string& statements);
/// A statement that puts a shadow into the bytes of a struct or of a variable in memory.
std::string noting(const std::string& bytes, const tree::Type& type, const std::string& shadow);

/// The constant that describes an access to the hooks; see memory.cl. `lanes` are bits.
unsigned form_of(const tree::Type& type, unsigned lanes, uint64_t alignment, tree::Space space,
                 bool is_tolerant = false);

}  // namespace clrun::checked
