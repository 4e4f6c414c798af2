#include "source/checked/shadows.hpp"

#include <array>
#include <bit>

namespace clrun::checked {
namespace {

uint64_t packed(const std::vector<size_t>& lanes) {
  uint64_t digits = 0;
  for (size_t i = 0; i < lanes.size(); ++i) digits |= uint64_t{lanes[i]} << 4 * i;
  return digits;
}

}  // namespace

bool has_shadow(const tree::Type& type) {
  return type.is_array() ? has_shadow(*type.element)
                         : type.kind != tree::Type::Kind::other && type.kind != tree::Type::Kind::nothing;
}

std::string_view shadow_type_for(const tree::Type& type) {
  return type.is_pointer() ? "ClrunOrigin" : type.is_aggregate() ? "__private uchar*" : "uint";
}

std::string_view space_word(tree::Space space) {
  static constexpr std::array words{"clrun_private", "clrun_global", "clrun_local", "clrun_constant", "clrun_generic"};
  return words.at(static_cast<size_t>(space));
}

std::vector<size_t> lanes_named(std::string_view name, size_t count) {
  std::vector<size_t> lanes;
  const size_t half = (count + 1) / 2;
  if (contains({"lo", "hi", "even", "odd"}, name)) {
    for (size_t i = 0; i < half; ++i)
      lanes.push_back(name == "lo" ? i : name == "hi" ? half + i : 2 * i + (name == "odd" ? 1 : 0));
  } else if (name[0] == 's' || name[0] == 'S') {
    for (const char digit : lowercase(name.substr(1)))
      lanes.push_back(std::string_view("0123456789abcdef").find(digit));
  } else {
    for (const char letter : name) lanes.push_back(std::string_view("xyzwrgba").find(letter) % 4);
  }
  return lanes;
}

std::string either(const std::string& a, const std::string& b) {
  return a.empty() || a == b ? b : b.empty() ? a : fmt::format("clrun_either({}, {})", a, b);
}

std::string if_whole(const std::string& shadow) {
  return shadow.empty() ? "" : fmt::format("clrun_if_whole({})", shadow);
}

std::string only(const std::string& shadow, const std::string& lanes) {
  return shadow.empty() ? "" : fmt::format("clrun_only({}, {})", shadow, lanes);
}

std::string fitted(const std::string& shadow, size_t from, size_t to) {
  return shadow.empty() || from == to ? shadow : fmt::format("clrun_spread({}, {})", shadow, all_lanes(to));
}

std::string picked(const std::string& shadow, const std::vector<size_t>& lanes) {
  return shadow.empty() || lanes.empty()
             ? shadow
             : fmt::format("clrun_pick({}, {:#x}UL, {})", shadow, packed(lanes), lanes.size());
}

std::string put_into(const std::string& whole, const std::string& shadow, const std::vector<size_t>& lanes) {
  if (lanes.empty() || (whole.empty() && shadow.empty())) return shadow;
  return fmt::format("clrun_put({}, {}, {:#x}UL, {})", or_zero(whole), or_zero(shadow), packed(lanes), lanes.size());
}

std::string followed_by(const tree::Type& type, const std::string& code, const std::string& statements) {
  if (statements.empty()) return code;
  return fmt::format("({{ {} = {}; {} clrun_v; }})", tree::declaration_of(type, "clrun_v"), code, statements);
}

std::string noting(const std::string& bytes, const tree::Type& type, const std::string& shadow) {
  if (type.is_pointer()) return fmt::format("clrun_note_origin(clrun, {}, {});", bytes, or_zero(shadow));
  if (type.is_aggregate()) return fmt::format("clrun_fill({}, {}, {}, 0);", bytes, type.size, or_zero(shadow));
  return fmt::format("clrun_fill_lanes({}, {}, {}, {});", bytes, type.size, type.scalar().size, or_zero(shadow));
}

unsigned form_of(const tree::Type& type, unsigned lanes, uint64_t alignment, tree::Space space, bool is_tolerant) {
  const auto logarithm = [](uint64_t size, int most) {
    return static_cast<unsigned>(std::min(std::countr_zero(size), most));
  };
  const bool is_real = type.scalar().kind == tree::Type::Kind::real;
  return lanes | logarithm(type.scalar().size, 3) << 16 | logarithm(alignment, 7) << 18 |
         static_cast<unsigned>(space) << 21 | (is_tolerant ? 1U << 24 : 0) | (is_real ? 1U << 25 : 0);
}

}  // namespace clrun::checked
