#include "source/widened/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "source/widened/widened_copy.hpp"

namespace clrun::widened {
namespace {

/// For each scalar in a type, how many times larger it gets.
void add_growths(const tree::Type& type, std::set<uint64_t>& growths) {
  if (type.is_array()) return add_growths(*type.element, growths);
  for (const tree::Field& field : type.fields) add_growths(*field.type, growths);
  if (type.kind != tree::Type::Kind::record) growths.insert(format_of(type) ? sizeof(double) / type.scalar().size : 1);
}

}  // namespace

std::optional<Scalar> format_of(const tree::Type& type) {
  return type.scalar().kind == tree::Type::Kind::real ? scalar_of('f', type.scalar().size) : std::nullopt;
}

std::string lanes_of(const tree::Type& type) { return type.lanes() == 1 ? "" : std::to_string(type.lanes()); }

bool widen_alike(const tree::Type& one, const tree::Type& other) {
  if (one.is_array() || other.is_array())
    return widen_alike(one.is_array() ? *one.element : one, other.is_array() ? *other.element : other);
  if (one.name == other.name && one.size == other.size) return true;
  std::set<uint64_t> growths;
  add_growths(one, growths);
  add_growths(other, growths);
  return growths.size() <= 1;
}

bool is_long(double constant, Scalar format) {
  const int short_digits = format == Scalar::f16 ? 3 : 5;
  const bool is_short = std::strtod(fmt::format("{:.{}g}", constant, short_digits).c_str(), nullptr) == constant;
  return !is_short && std::isfinite(constant) && resolution_of(constant) < 0x1p-8 &&
         round_to(constant, Scalar::bf16) != constant;
}

bool RealLiteral::is_long() const { return widened::is_long(std::strtod(digits.c_str(), nullptr), format); }

std::optional<RealLiteral> real_literal(const std::string& token) {
  const std::string text = lowercase(token);
  const bool is_number = text.size() > 1 && (std::isdigit(static_cast<unsigned char>(text[0])) != 0 || text[0] == '.');
  if (!is_number || text.find_first_of(text.starts_with("0x") ? "p" : ".e") == std::string::npos) return std::nullopt;
  if (text.back() != 'f' && text.back() != 'h') return RealLiteral{token, Scalar::f64};
  return RealLiteral{token.substr(0, token.size() - 1), text.back() == 'h' ? Scalar::f16 : Scalar::f32};
}

std::string with_tokens(std::string_view text, const std::function<std::string(const std::string&)>& text_for) {
  std::string changed;
  size_t done = 0;
  for (const CToken& token : tokenize_c(text).code) {
    changed.append(text.substr(done, token.from - done)).append(text_for(token.text));
    done = token.to;
  }
  return changed.append(text.substr(done));
}

}  // namespace clrun::widened
