#pragma once

#include <map>

#include "source/text/c_tokens.hpp"
#include "source/tree/read_program.hpp"

namespace clrun {

/// Makes a copy of a program from its tree, as OpenCL C. Each hook gives the text for one node. As they are here, they
/// change nothing, but that the functions which are not reached are left out.
class Rewriter {
 public:
  explicit Rewriter(const ReadProgram& program);
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  std::string rewrite();

 protected:
  using Node = tree::Node;

  /// A definition, or a declaration of what has one. Its text starts at `start`, with its attributes.
  virtual std::string function(const Node& node, size_t start);
  /// With its semicolon.
  virtual std::string statement(const Node& node);
  virtual std::string expression(const Node& node);

  /// The text of a node, with what `text_for` gives in place of each part.
  [[nodiscard]] std::string with_parts(const Node& node, const std::function<std::string(const Node&)>& text_for) const;
  [[nodiscard]] std::string between(size_t from, size_t to) const { return program_.text.substr(from, to - from); }
  /// Of a statement, after its semicolon.
  [[nodiscard]] size_t end_of(const Node& statement) const;
  /// The #pragma lines among some text.
  [[nodiscard]] std::string pragmas_between(size_t from, size_t to) const;
  /// The brackets around a function's parameters, among the `tokens` of its text from `start` on.
  static std::pair<size_t, size_t> parameter_list(const Node& function, size_t start, const CTokens& tokens);
  /// Of the function that a call names.
  [[nodiscard]] const Node& definition_of(const Node& call) const;

  const ReadProgram& program_;
  std::map<size_t, const Node*> definitions_;  ///< Of the functions that are reached, by Node::declaration.
};

}  // namespace clrun
