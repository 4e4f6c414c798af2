#include <algorithm>

#include "core/base/limits.hpp"
#include "core/data/type.hpp"
#include "expr/syntax/syntax.hpp"
#include "expr/syntax/tokens.hpp"

namespace clrun {
namespace {

using Kind = Syntax::Kind;

constexpr int equality = 6;
constexpr int relation = 7;

/// How tightly a binary operator binds, or 0 for any other text.
int precedence_of(std::string_view symbol) {
  constexpr std::array<std::pair<std::string_view, int>, 18> table{{{"||", 1},
                                                                    {"&&", 2},
                                                                    {"|", 3},
                                                                    {"^", 4},
                                                                    {"&", 5},
                                                                    {"==", equality},
                                                                    {"!=", equality},
                                                                    {"<", relation},
                                                                    {"<=", relation},
                                                                    {">", relation},
                                                                    {">=", relation},
                                                                    {"<<", 8},
                                                                    {">>", 8},
                                                                    {"+", 9},
                                                                    {"-", 9},
                                                                    {"*", 10},
                                                                    {"/", 10},
                                                                    {"%", 10}}};
  const auto* row = std::ranges::find(table, symbol, &std::pair<std::string_view, int>::first);
  return row == table.end() ? 0 : row->second;
}

[[noreturn]] void refuse_depth(const Site& site) {
  site.refuse("the expression nests deeper than {}, the limit", limits::expression_depth);
}

void adopt(Syntax& parent, Syntax child) {
  parent.depth = std::max(parent.depth, child.depth + 1);
  if (parent.depth > limits::expression_depth) refuse_depth(child.site);
  parent.children.push_back(std::move(child));
}

template <class... Children>
Syntax with(Syntax parent, Children... children) {
  (adopt(parent, std::move(children)), ...);
  return parent;
}

class Parser {
 public:
  Parser(std::string text, const Location& location)
      : origin_(std::make_shared<const Origin>(Origin{std::move(text), location})), tokens_(tokens_of(origin_)) {}

  Syntax whole(Syntax (Parser::*rule)()) {
    Syntax syntax = (this->*rule)();
    if (peek().kind != Token::Kind::end) unexpected("an operator or the end");
    return syntax;
  }

  Syntax expression() { return at_let() ? let(&Parser::expression) : conditional(); }

  Syntax claim() {
    if (at_let()) return let(&Parser::claim);
    Syntax left = conditional();
    if (peek().text == "=") {
      Syntax assignment = take(Kind::assignment);
      return with(std::move(assignment), std::move(left), expression());
    }
    if (left.is(Kind::binary, "==")) left.kind = Kind::assignment;
    return left;
  }

  Syntax ranges() { return list_of(&Parser::range); }

 private:
  /// Counts the parser's own depth, which grows before any tree does.
  class Descent {
   public:
    explicit Descent(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > 2 * limits::expression_depth) refuse_depth(parser.site());
    }
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --depth_; }

   private:
    size_t& depth_;
  };

  [[nodiscard]] const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] Site site() const { return {origin_, peek().offset}; }
  [[nodiscard]] bool at_let() const { return peek().text == "let" && peek(1).kind == Token::Kind::name; }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (peek().text == "**") site().refuse("there is no ** operator; write pow(a, b)");
    if (peek().kind == Token::Kind::end) site().refuse("the expression ends where {} should follow", wanted);
    site().refuse("expected {}, found '{}'", wanted, peek().text);
  }

  bool skip(std::string_view symbol) {
    const bool found = peek().text == symbol;
    next_ += found ? 1 : 0;
    return found;
  }

  void require(std::string_view symbol) {
    if (!skip(symbol)) unexpected(fmt::format("'{}'", symbol));
  }

  /// A childless node made of the next token.
  Syntax take(Kind kind) {
    Syntax syntax{kind, site(), std::string(peek().text), peek().number, {}};
    ++next_;
    return syntax;
  }

  Syntax take_name(Kind kind) {
    if (peek().kind != Token::Kind::name) unexpected("a name");
    return take(kind);
  }

  Syntax list_of(Syntax (Parser::*rule)()) {
    Syntax list{Kind::list, site(), "", {}, {}};
    do adopt(list, (this->*rule)());
    while (skip(","));
    return list;
  }

  Syntax binding() {
    Syntax name = take_name(Kind::binding);
    require("=");
    return with(std::move(name), conditional());
  }

  Syntax range() {
    Syntax name = take_name(Kind::range);
    require("in");
    adopt(name, conditional());
    require("..");
    return with(std::move(name), conditional());
  }

  Syntax let(Syntax (Parser::*body_rule)()) {
    const Descent descent(*this);
    const Syntax keyword = take(Kind::let);
    const Syntax bindings = list_of(&Parser::binding);
    require(";");
    const auto enclose = [&](Syntax body) {
      for (size_t i = bindings.children.size(); i-- > 0;) body = with(keyword, bindings[i], std::move(body));
      return body;
    };
    Syntax body = (this->*body_rule)();
    if (body.kind != Kind::assignment) return enclose(std::move(body));
    // Each side reads its own contents, so each gets its own copy of the bindings.
    for (Syntax& side : body.children) side = enclose(std::move(side));
    return body;
  }

  Syntax conditional() {
    const Descent descent(*this);
    Syntax condition = binary(1);
    if (peek().text != "?") return condition;
    Syntax choice = with(take(Kind::conditional), std::move(condition));
    adopt(choice, expression());
    require(":");
    return with(std::move(choice), expression());
  }

  Syntax binary(int loosest) {
    Syntax left = unary();
    for (int level = 0; (level = precedence_of(peek().text)) >= loosest;) {
      if ((level == equality || level == relation) && left.kind == Kind::binary && precedence_of(left.text) == level) {
        site().refuse("comparisons do not chain; write a {} b && b {} c", left.text, peek().text);
      }
      Syntax operation = with(take(Kind::binary), std::move(left));
      left = with(std::move(operation), binary(level + 1));
    }
    return left;
  }

  Syntax unary() {
    const Descent descent(*this);
    if (peek().text.size() == 1 && peek().text.find_first_of("+-!~") == 0) {
      Syntax operation = take(Kind::unary);
      return with(std::move(operation), unary());
    }
    return at_cast() ? cast() : postfix(primary());
  }

  [[nodiscard]] bool at_cast() const {
    return peek().text == "(" && peek(2).text == ")" && Type::named(peek(1).text) &&
           (peek(3).kind == Token::Kind::name || peek(3).kind == Token::Kind::number || peek(3).text == "(");
  }

  /// C's "(int)x", read as the call "int(x)".
  Syntax cast() {
    require("(");
    Syntax type = take(Kind::call);
    require(")");
    return peek().text == "(" ? arguments(std::move(type)) : with(std::move(type), unary());
  }

  Syntax postfix(Syntax base) {
    for (;;) {
      if (peek().text == "[") {
        Syntax bracket = take(Kind::subscript);
        if (base.kind != Kind::subscript) base = with(std::move(bracket), std::move(base));
        do adopt(base, expression());
        while (skip(","));
        require("]");
      } else if (skip(".")) {
        base = with(take_name(Kind::member), std::move(base));
      } else {
        return base;
      }
    }
  }

  Syntax primary() {
    if (peek().kind == Token::Kind::number) return take(Kind::number);
    if (peek().text == "(") {
      Syntax group = take(Kind::parentheses);
      adopt(group, expression());
      require(")");
      return group;
    }
    if (peek().kind != Token::Kind::name) unexpected("a value");
    if (peek(1).text != "(") return take(Kind::name);
    return peek().text == "loop" ? loop() : arguments(take(Kind::call));
  }

  Syntax arguments(Syntax call) {
    require("(");
    if (skip(")")) return call;
    do adopt(call, peek().kind == Token::Kind::name && peek(1).text == "in" ? range() : expression());
    while (skip(","));
    require(")");
    return call;
  }

  Syntax loop() {
    Syntax loop = take(Kind::loop);
    require("(");
    adopt(loop, list_of(&Parser::binding));
    require(";");
    adopt(loop, conditional());
    require(";");
    adopt(loop, list_of(&Parser::binding));
    require(";");
    adopt(loop, expression());
    require(")");
    return loop;
  }

  std::shared_ptr<const Origin> origin_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
  size_t depth_ = 0;
};

}  // namespace

Syntax parse_expression(std::string text, const Location& location) {
  return Parser(std::move(text), location).whole(&Parser::expression);
}

Syntax parse_claim(std::string text, const Location& location) {
  return Parser(std::move(text), location).whole(&Parser::claim);
}

Syntax parse_ranges(std::string text, const Location& location) {
  return Parser(std::move(text), location).whole(&Parser::ranges);
}

}  // namespace clrun
