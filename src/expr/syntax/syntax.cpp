#include "expr/syntax/syntax.hpp"

#include <span>

namespace clrun {

Error Site::error(Status status, std::string_view cause) const {
  const Error head(status, location().place(), cause);
  return origin->text.empty() ? head : head.followed_by(excerpt(origin->text, offset));
}

const Syntax* find_name(const Syntax& syntax, std::string_view name) {
  if (syntax.is(Syntax::Kind::name, name)) return &syntax;
  for (const Syntax& child : syntax.children) {
    if (const Syntax* use = find_name(child, name)) return use;
    // What follows a range or a binding of the name means that.
    for (const Syntax& binder : child.kind == Syntax::Kind::list ? std::span(child.children) : std::span(&child, 1)) {
      if (binder.is(Syntax::Kind::range, name) || binder.is(Syntax::Kind::binding, name)) return nullptr;
    }
  }
  return nullptr;
}

Syntax text_syntax(std::string text, const Location& location) {
  return {Syntax::Kind::text, {std::make_shared<const Origin>(Origin{text, location}), 0}, std::move(text), {}, {}};
}

Syntax constant_syntax(Number number, const Location& location) {
  Syntax syntax;
  syntax.site.origin = std::make_shared<const Origin>(Origin{"", location});
  syntax.number = number;
  return syntax;
}

}  // namespace clrun
