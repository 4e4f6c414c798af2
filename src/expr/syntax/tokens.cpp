#include "expr/syntax/tokens.hpp"

#include <algorithm>
#include <charconv>

#include "core/base/text.hpp"

namespace clrun {
namespace {

constexpr std::array<std::string_view, 10> pairs{"..", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "**"};
constexpr std::string_view singles = "+-*/%&|^~!<>=?:;,.()[]";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_hex(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

size_t number_length(std::string_view text) {
  const std::string_view exponents = is_hex(text) ? "pP" : "eE";
  size_t length = 1;
  for (; length < text.size() && !text.substr(length).starts_with(".."); ++length) {
    const char c = text[length];
    const bool exponent_sign = (c == '+' || c == '-') && exponents.find(text[length - 1]) != std::string_view::npos;
    if (!is_name_character(c) && c != '.' && !exponent_sign) break;
  }
  return length;
}

Number real_literal(std::string_view text, bool hex) {
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value,
                                              hex ? std::chars_format::hex : std::chars_format::general);
  const std::string_view suffix(end, text.data() + text.size());
  if (problem == std::errc::result_out_of_range) refuse("this number is outside the range of double");
  if (problem != std::errc{} || (!suffix.empty() && suffix != "f" && suffix != "h")) refuse("this is not a number");
  return suffix.empty() ? Number::real(value) : Number::real(value).fitted(suffix == "f" ? Scalar::f32 : Scalar::f16);
}

Number integer_literal(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  const std::string_view suffix(end, digits.data() + digits.size());
  if (problem == std::errc::result_out_of_range) refuse("this number does not fit in 64 bits");
  if (problem != std::errc{} || suffix.size() > 3 || suffix.find_first_not_of("ul") != std::string_view::npos) {
    refuse("this is not a number{}",
           base == 8 && digits.size() > 1 && is_digit(digits[1]) ? "; a leading 0 means octal" : "");
  }
  // The first of C's types that the spelling allows and the value fits.
  const bool marked_unsigned = suffix.find('u') != std::string_view::npos;
  const bool marked_long = suffix.find('l') != std::string_view::npos;
  const auto cell = static_cast<Cell>(value);
  if (!marked_long && !marked_unsigned && value <= INT32_MAX) return {Scalar::i32, cell};
  if (!marked_long && (marked_unsigned || base != 10) && value <= UINT32_MAX) return {Scalar::u32, cell};
  return {marked_unsigned || cell < 0 ? Scalar::u64 : Scalar::i64, cell};
}

Number literal(std::string_view spelling) {
  const std::string lower = lowercase(spelling);
  const std::string_view text = lower;
  const bool hex = is_hex(text);
  if (text.find_first_of(hex ? ".p" : ".ef") != std::string_view::npos)
    return real_literal(text.substr(hex ? 2 : 0), hex);
  if (hex || text.starts_with("0b")) return integer_literal(text.substr(2), hex ? 16 : 2);
  return integer_literal(text, text.starts_with('0') ? 8 : 10);
}

Token token_at(std::string_view rest, size_t offset) {
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    const std::string_view text = rest.substr(0, number_length(rest));
    return {Token::Kind::number, text, offset, literal(text)};
  }
  if (is_name_character(rest[0]))
    return {Token::Kind::name, {rest.begin(), std::ranges::find_if_not(rest, is_name_character)}, offset, {}};
  if (std::ranges::find(pairs, rest.substr(0, 2)) != pairs.end())
    return {Token::Kind::symbol, rest.substr(0, 2), offset, {}};
  if (singles.find(rest[0]) == std::string_view::npos) refuse("this character has no meaning in an expression");
  return {Token::Kind::symbol, rest.substr(0, 1), offset, {}};
}

}  // namespace

std::vector<Token> tokens_of(const std::shared_ptr<const Origin>& origin) {
  const std::string_view text = origin->text;
  std::vector<Token> tokens;
  for (size_t offset = 0; (offset = text.find_first_not_of(" \t\r\n", offset)) != std::string_view::npos;
       offset += tokens.back().text.size()) {
    tokens.push_back(Site{origin, offset}.blame([&] { return token_at(text.substr(offset), offset); }));
  }
  tokens.push_back({Token::Kind::end, "", text.size(), {}});
  return tokens;
}

}  // namespace clrun
