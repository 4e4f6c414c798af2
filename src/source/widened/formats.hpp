#pragma once

#include <optional>

#include "core/data/scalar.hpp"
#include "source/text/c_tokens.hpp"
#include "source/tree/tree.hpp"

// The floats in types and literals.
namespace clrun::widened {

/// Of a real or a vector of reals.
std::optional<Scalar> format_of(const tree::Type& type);
inline bool is_real(const tree::Node& node) { return format_of(*node.type).has_value(); }

/// "4" for a vector of four, and nothing for a scalar.
std::string lanes_of(const tree::Type& type);

/// Whether memory of one type can be seen as the other when both have doubles.
bool widen_alike(const tree::Type& one, const tree::Type& other);

struct RealLiteral {
  std::string digits;  ///< Without its suffix.
  Scalar format;

  [[nodiscard]] bool is_long() const;
};
std::optional<RealLiteral> real_literal(const std::string& token);

/// A text with what `text_for` gives in place of each token.
std::string with_tokens(std::string_view text, const std::function<std::string(const std::string&)>& text_for);

}  // namespace clrun::widened
