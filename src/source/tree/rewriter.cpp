#include "source/tree/rewriter.hpp"

#include <algorithm>

namespace clrun {

Rewriter::Rewriter(const ReadProgram& program) : program_(program) {
  for (const Node& node : program.tree.declarations) {
    if (node.kind == Node::Kind::function && node.body() != nullptr) definitions_[node.declaration] = &node;
  }
}

std::string Rewriter::rewrite() {
  const std::string& text = program_.text;
  Strings reached;
  for (const auto& [place, node] : definitions_) reached.push_back(node->name);
  std::string copy;
  size_t done = 0;
  size_t last_end = 0;
  for (const Node& node : program_.tree.declarations) {
    if (node.kind == Node::Kind::function && node.from >= last_end) {
      // Clang may leave a function's attributes out of its extent, so it starts where the last declaration has ended.
      const size_t semicolon = text.rfind(';', node.from);
      const size_t start = semicolon != std::string::npos && semicolon >= last_end ? semicolon + 1 : last_end;
      const bool is_definition = text[node.to - 1] == '}';
      const bool is_kept = is_definition ? node.body() != nullptr : contains(reached, node.name);
      const size_t end = is_definition ? node.to : text.find(';', node.to);
      copy += between(done, start) +
              (is_kept ? function(node, start) + between(node.to, end) : pragmas_between(start, end));
      done = end;
    }
    last_end = std::max({last_end, node.to, done});
  }
  return copy + text.substr(done);
}

std::string Rewriter::function(const Node& node, size_t start) {
  return node.body() == nullptr ? between(start, node.to) : between(start, node.body()->from) + statement(*node.body());
}

std::string Rewriter::statement(const Node& node) {
  if (node.is_expression()) return expression(node) + ";";
  std::string text;
  size_t done = node.from;
  for (const Node& part : node.parts) {
    if (part.kind == Node::Kind::empty) continue;
    const bool is_last = &part == &node.parts.back();
    const bool is_statement =
        node.kind == Node::Kind::block || part.kind == Node::Kind::declarations ||
        (node.kind == Node::Kind::branch    ? &part != node.parts.data()
         : node.kind == Node::Kind::do_loop ? !is_last
                                            : is_last && node.kind >= Node::Kind::for_loop &&
                                                  node.kind != Node::Kind::jump && node.kind != Node::Kind::assembly);
    text += between(done, std::max(done, part.from)) + (is_statement ? statement(part) : expression(part));
    done = is_statement ? end_of(part) : part.to;
  }
  return text + between(done, end_of(node));
}

std::string Rewriter::expression(const Node& node) {
  return with_parts(
      node, [this](const Node& part) { return part.kind == Node::Kind::block ? statement(part) : expression(part); });
}

std::string Rewriter::with_parts(const Node& node, const std::function<std::string(const Node&)>& text_for) const {
  std::string text;
  size_t done = node.from;
  for (const Node& part : node.parts) {
    if (part.from < done || part.to > node.to)
      refuse("it has a construct that clrun cannot copy: {:.40}", program_.text_of(node));
    text += between(done, part.from);
    text += text_for(part);
    done = part.to;
  }
  return text + between(done, node.to);
}

size_t Rewriter::end_of(const Node& statement) const {
  using Kind = Node::Kind;
  const Kind kind = statement.kind;
  if (kind == Kind::block || kind == Kind::declarations || program_.text[statement.to - 1] == ';') return statement.to;
  const bool ends_in_statement =
      (kind >= Kind::branch && kind <= Kind::label && kind != Kind::do_loop) || kind == Kind::attributed;
  return ends_in_statement ? end_of(statement.parts.back()) : program_.text.find(';', statement.to) + 1;
}

std::string Rewriter::pragmas_between(size_t from, size_t to) const {
  std::string lines;
  for (const std::string_view line :
       split(std::string_view(program_.text).substr(from, to - std::min(from, to)), '\n')) {
    if (trim(line).starts_with('#')) lines += fmt::format("\n{}\n", line);
  }
  return lines;
}

std::pair<size_t, size_t> Rewriter::parameter_list(const Node& function, size_t start, const CTokens& tokens) {
  const auto name = std::ranges::find(tokens, function.declaration - start, &CToken::from);
  const auto open = static_cast<size_t>(std::ranges::find(name, tokens.end(), "(", &CToken::text) - tokens.begin());
  const size_t close = open < tokens.size() ? closing_bracket(tokens, open) : open;
  if (close >= tokens.size()) refuse("clrun cannot copy the declaration of {}", function.name);
  return {open, close};
}

const tree::Node& Rewriter::definition_of(const Node& call) const {
  const auto found = definitions_.find(call.declaration);
  if (found == definitions_.end()) refuse("it calls {}, which has no body here", call.name);
  return *found->second;
}

}  // namespace clrun
