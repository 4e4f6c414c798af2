#pragma once

#include "source/tree/rewriter.hpp"

namespace clrun::widened {

/// Makes the plain copy in double. Types and literals are changed token by token, and the tree tells where that is not
/// enough, or would change what the program means.
class Widener : public Rewriter {
 public:
  using Rewriter::Rewriter;

  std::string copy();

 protected:
  using Kind = Node::Kind;

  std::string expression(const Node& node) override;
  virtual std::string constant(const Node& node);
  /// The value that a vstore_half() is given.
  virtual std::string stored_half(const Node& value) { return expression(value); }

 private:
  [[noreturn]] void refuse_at(const Node& node, std::string_view what) const;
  void require_same_meaning(const Node& node) const;
  std::string call(const Node& node);
  std::string half_access(const Node& node);
  std::string image_access(const Node& node);
  std::string argument(const Node& node);
  std::string mask(const Node& node);
};

}  // namespace clrun::widened
