#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/location.hpp"
#include "core/data/number.hpp"

namespace clrun {

/// The text of an expression, and where in a job it starts.
struct Origin {
  std::string text;
  Location location;
};

/// A place in an expression.
struct Site {
  std::shared_ptr<const Origin> origin;
  size_t offset = 0;

  [[nodiscard]] Location location() const { return {origin->location.file, origin->location.offset + offset}; }
  /// "file:line:column: cause", then the expression with a caret under this place.
  [[nodiscard]] Error error(Status status, std::string_view cause) const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    throw error(Status::invalid, fmt::format(format, std::forward<Args>(args)...));
  }

  /// Runs code that knows no places, and adds this one to what it throws.
  template <class Action>
  decltype(auto) blame(const Action& action) const {
    try {
      return action();
    } catch (const Error& placeless) {
      throw error(placeless.status(), placeless.what());
    }
  }
};

/// An expression as it was written.
struct Syntax {
  enum class Kind {
    number,
    name,         ///< text
    parentheses,  ///< (inner)
    unary,        ///< text operand
    binary,       ///< left text right
    conditional,  ///< condition ? then : otherwise
    call,         ///< text(arguments...), where leading arguments may be ranges
    subscript,    ///< base[subscripts...]
    member,       ///< base.text
    range,        ///< text in first..end
    binding,      ///< text = value
    let,          ///< let binding; body
    loop,         ///< loop(list of bindings; condition; list of bindings; result)
    list,
    assignment,  ///< left = right
    text,        ///< The value of a text param, which is no expression.
  };

  Kind kind = Kind::number;
  Site site;
  std::string text;
  Number number;
  std::vector<Syntax> children;
  size_t depth = 1;

  [[nodiscard]] const Syntax& operator[](size_t child) const { return children[child]; }
  [[nodiscard]] bool is(Kind wanted, std::string_view wanted_text) const {
    return kind == wanted && text == wanted_text;
  }
};

/// The first use of `name` in an expression that does not bind it itself, or null.
const Syntax* find_name(const Syntax& syntax, std::string_view name);

/// A number that was given as one, not as text.
Syntax constant_syntax(Number number, const Location& location);

Syntax text_syntax(std::string text, const Location& location);

Syntax parse_expression(std::string text, const Location& location);
/// An expression, or an assignment; `==` at the root is read as `=`.
Syntax parse_claim(std::string text, const Location& location);
/// "i in 0..N, j in 0..i", as a list of ranges.
Syntax parse_ranges(std::string text, const Location& location);

}  // namespace clrun
