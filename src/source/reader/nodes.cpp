#include "source/reader/nodes.hpp"

#include <algorithm>
#include <set>

#include "source/reader/types.hpp"

namespace clrun::tree {
namespace {

using Kind = Node::Kind;

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  const auto collect = [](CXCursor child, CXCursor /*parent*/, void* all) {
    static_cast<std::vector<CXCursor>*>(all)->push_back(child);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(cursor, collect, &children);
  return children;
}

size_t offset_of(CXSourceLocation location) {
  unsigned offset = 0;
  clang_getExpansionLocation(location, nullptr, nullptr, nullptr, &offset);
  return offset;
}

/// 0 for what the user has not declared.
size_t declaration_at(CXCursor cursor) {
  const CXSourceLocation location = clang_getCursorLocation(cursor);
  if (clang_Location_isFromMainFile(location) == 0) return 0;
  // Clang declares a built-in function where it is first called.
  const bool is_built_in = cursor.kind == CXCursor_FunctionDecl &&
                           offset_of(clang_getRangeStart(clang_getCursorExtent(cursor))) == offset_of(location);
  return is_built_in ? 0 : offset_of(location);
}

Kind kind_of(CXCursorKind kind) {
  switch (kind) {
    case CXCursor_VarDecl:
    case CXCursor_ParmDecl: return Kind::variable;
    case CXCursor_DeclStmt: return Kind::declarations;
    case CXCursor_CompoundStmt: return Kind::block;
    case CXCursor_IfStmt: return Kind::branch;
    case CXCursor_ForStmt: return Kind::for_loop;
    case CXCursor_WhileStmt: return Kind::while_loop;
    case CXCursor_DoStmt: return Kind::do_loop;
    case CXCursor_SwitchStmt: return Kind::selection;
    case CXCursor_LabelStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt: return Kind::label;
    case CXCursor_ReturnStmt:
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
    case CXCursor_GotoStmt: return Kind::jump;
    case CXCursor_UnexposedStmt: return Kind::attributed;
    case CXCursor_GCCAsmStmt: return Kind::assembly;
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_StringLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_UnaryExpr: return Kind::constant;
    case CXCursor_DeclRefExpr: return Kind::reference;
    case CXCursor_ParenExpr: return Kind::parentheses;
    case CXCursor_UnexposedExpr: return Kind::conversion;
    case CXCursor_CStyleCastExpr: return Kind::cast;
    case CXCursor_UnaryOperator: return Kind::prefix;
    case CXCursor_BinaryOperator: return Kind::binary;
    case CXCursor_CompoundAssignOperator: return Kind::assignment;
    case CXCursor_ConditionalOperator: return Kind::choice;
    case CXCursor_ArraySubscriptExpr: return Kind::subscript;
    case CXCursor_MemberRefExpr: return Kind::member;
    case CXCursor_CallExpr: return Kind::call;
    case CXCursor_InitListExpr: return Kind::list;
    case CXCursor_CompoundLiteralExpr: return Kind::literal;
    case CXCursor_StmtExpr: return Kind::statements;
    case CXCursor_NullStmt: return Kind::nothing;
    default: return Kind::other;
  }
}

class NodeReader {
 public:
  NodeReader(const std::string& text, Tree& tree) : text_(text), types_(tree.types) {}

  /// With no parts.
  Node outline(CXCursor cursor) {
    Node node;
    node.kind = kind_of(cursor.kind);
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    node.from = offset_of(clang_getRangeStart(extent));
    node.to = offset_of(clang_getRangeEnd(extent));
    node.type_index = types_.index_of(clang_getCursorType(cursor));
    return node;
  }

  Node function(CXCursor cursor) {
    Node node = outline(cursor);
    node.kind = Kind::function;
    node.name = text_of(clang_getCursorSpelling(cursor));
    node.declaration = declaration_at(cursor);
    node.type_index = types_.index_of(clang_getCursorResultType(cursor));
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); ++i)
      node.parts.push_back(read(clang_Cursor_getArgument(cursor, static_cast<unsigned>(i))));
    return node;
  }

  Node read(CXCursor cursor) {
    Node node = outline(cursor);
    if (node.kind == Kind::variable) return variable(cursor, std::move(node));
    if (node.kind == Kind::reference) return reference(cursor, std::move(node));
    const std::vector<CXCursor> children = children_of(cursor);
    // Only one of the standard macros can be a single word and have parts.
    const bool is_macro =
        node.is_expression() && node.kind != Kind::conversion && is_identifier(between(node.from, node.to));
    if (is_macro) node.kind = Kind::constant;
    if (node.kind == Kind::constant) return evaluated(cursor, std::move(node));
    for (const CXCursor& child : children) {
      if (clang_isExpression(child.kind) != 0 || clang_isStatement(child.kind) != 0 || child.kind == CXCursor_VarDecl)
        node.parts.push_back(read(child));
    }
    if (cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt) {
      node.name = cursor.kind == CXCursor_CaseStmt ? "case" : "default";
      node.value = evaluated(children.at(0), {}).value;
    }
    // A size within the type, or the value of a case, comes first.
    if ((node.kind == Kind::cast || node.kind == Kind::literal || node.kind == Kind::label) && node.parts.size() > 1)
      node.parts.erase(node.parts.begin(), node.parts.end() - 1);
    mend_end(node);
    complete(cursor, children, node);
    return is_foldable(node) ? evaluated(cursor, std::move(node)) : node;
  }

 private:
  [[nodiscard]] std::string between(size_t from, size_t to) const {
    return from < to ? std::string(trim(std::string_view(text_).substr(from, to - from))) : "";
  }

  /// For Clang, (float4)(x) ends before its last bracket, and so does all that ends with it.
  void mend_end(Node& node) const {
    if (node.parts.empty()) return;
    node.to = std::max(node.to, node.parts.back().to);
    const std::string start = node.kind == Kind::cast && node.to == node[0].to ? between(node.from, node[0].from) : "";
    if (std::ranges::count(start, '(') > std::ranges::count(start, ')')) node.to = text_.find(')', node.to) + 1;
  }

  Node variable(CXCursor cursor, Node node) {
    node.name = text_of(clang_getCursorSpelling(cursor));
    node.declaration = declaration_at(cursor);
    if (cursor.kind == CXCursor_ParmDecl) decay(node);
    if (const CXCursor value = clang_Cursor_getVarDeclInitializer(cursor); clang_isExpression(value.kind) != 0)
      node.parts.push_back(read(value));
    mend_end(node);
    return node;
  }

  Node reference(CXCursor cursor, Node node) {
    const CXCursor declared = clang_getCursorReferenced(cursor);
    node.name = text_of(clang_getCursorSpelling(cursor));
    node.declaration = declaration_at(declared);
    if (declared.kind == CXCursor_ParmDecl) decay(node);
    if (declared.kind != CXCursor_EnumConstantDecl) return node;
    node.kind = Kind::constant;
    return evaluated(cursor, std::move(node));
  }

  void decay(Node& node) {
    if (types_[node.type_index].is_array()) node.type_index = types_.decayed(node.type_index);
  }

  [[nodiscard]] bool is_foldable(const Node& node) const {
    const Type& type = types_[node.type_index];
    const bool computes = node.kind >= Kind::parentheses && node.kind <= Kind::choice && node.kind != Kind::assignment;
    // It is left for the sanitizer to find.
    if (type.is_signed && node.kind == Kind::binary && contains({"+", "-", "*"}, node.name)) {
      const double a = node[0].value;
      const double b = node[1].value;
      const double exact = node.name == "+" ? a + b : node.name == "-" ? a - b : a * b;
      if (type.size == 4 && (exact > INT32_MAX || exact < INT32_MIN)) return false;
    }
    return computes && (type.kind == Type::Kind::integer || type.kind == Type::Kind::real) &&
           std::ranges::all_of(node.parts, [&](const Node& part) {
             // A const variable may give the length of an array, so what it is made from must stay a constant.
             const Type& own = types_[part.type_index];
             return part.has_value ||
                    (node.kind == Kind::conversion && part.kind == Kind::reference && own.is_const && !own.is_volatile);
           });
  }

  static Node evaluated(CXCursor cursor, Node node) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    const CXEvalResultKind kind = result != nullptr ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
    if (kind == CXEval_Int) node.value = static_cast<double>(clang_EvalResult_getAsLongLong(result));
    if (kind == CXEval_Float) node.value = clang_EvalResult_getAsDouble(result);
    if (result != nullptr) clang_EvalResult_dispose(result);
    node.has_value = kind == CXEval_Int || kind == CXEval_Float;
    if (!node.has_value) return node;
    // A literal keeps the type that it was written with.
    if (node.kind == Kind::conversion && node[0].has_value) return node;
    node.kind = Kind::constant;
    node.parts.clear();
    return node;
  }

  /// Fills in what libclang tells only through the text.
  void complete(CXCursor cursor, const std::vector<CXCursor>& children, Node& node) {
    switch (node.kind) {
      case Kind::for_loop: return place_parts_of_for(node);
      case Kind::jump:
        node.name = text_.substr(node.from, text_.find_first_not_of("abceginkortu", node.from) - node.from);
        if (node.name == "goto")
          node.declaration = offset_of(clang_getCursorLocation(clang_getCursorReferenced(children.at(0))));
        return;
      case Kind::conversion: return tell_unexposed_apart(cursor, children, node);
      case Kind::prefix:
        if (node[0].from == node.from) node.kind = Kind::postfix;
        node.name = node.kind == Kind::prefix ? between(node.from, node[0].from) : between(node[0].to, node.to);
        if (node.name != "*") decay(node);
        return;
      case Kind::binary:
      case Kind::assignment:
        node.name = between(node[0].to, node[1].from);
        if (node.name == "=") node.kind = Kind::assignment;
        return decay(node);
      case Kind::parentheses: node.type_index = node[0].type_index; return;
      case Kind::choice: return decay(node);
      case Kind::member:
        node.name = text_of(clang_getCursorSpelling(cursor));
        node.value = static_cast<double>(clang_Cursor_getOffsetOfField(clang_getCursorReferenced(cursor))) / 8;
        return;
      case Kind::call: return complete_call(cursor, node);
      default: return;
    }
  }

  void complete_call(CXCursor cursor, Node& node) {
    const CXCursor callee = clang_getCursorReferenced(cursor);
    const CXCursor definition = clang_getCursorDefinition(callee);
    node.name = between(node[0].bare().from, node[0].bare().to);
    node.declaration = declaration_at(clang_Cursor_isNull(definition) != 0 ? callee : definition);
    node.parts.erase(node.parts.begin());
    if (callee.kind != CXCursor_FunctionDecl) node.kind = Kind::other;
  }

  void tell_unexposed_apart(CXCursor cursor, const std::vector<CXCursor>& children, Node& node) {
    if (node.parts.empty()) {
      node.kind = Kind::constant;
      node = evaluated(cursor, std::move(node));
    } else if (node.parts.size() == 1 && node[0].from == node.from && node[0].to == node.to) {
      decay(node);
    } else if (text_[node.from] == '[' || (text_[node.from] == '.' && node[0].from != node.from)) {
      node.kind = Kind::designated;
      if (children.size() == 2 && children[0].kind == CXCursor_MemberRef)
        node.name = text_of(clang_getCursorSpelling(children[0]));
      node.parts.erase(node.parts.begin(), node.parts.end() - 1);
    } else if (node.parts.size() == 1 && node[0].from == node.from) {
      node.kind = Kind::lanes;
      const std::string rest = between(node[0].to, node.to);
      node.name = trim(rest.substr(rest.find_first_of(".>") + 1));
    } else {
      node.kind =
          between(node.from, node[0].from).starts_with("__builtin_astype") ? Kind::reinterpretation : Kind::other;
    }
  }

  /// libclang leaves out the parts that the text does.
  void place_parts_of_for(Node& node) const {
    Node empty;
    empty.kind = Kind::empty;
    std::vector<Node> placed(4, empty);
    size_t place = 0;
    size_t after = node.from;
    for (Node& part : node.parts) {
      place += static_cast<size_t>(std::ranges::count(between(after, part.from), ';'));
      after = part.to - (part.kind == Kind::declarations ? 1 : 0);
      placed.at(&part == &node.parts.back() ? 3 : place) = std::move(part);
    }
    node.parts = std::move(placed);
  }

  const std::string& text_;
  TypeTable types_;
};

/// Those in a function that is not reached do not matter.
void note_first_error(CXTranslationUnit unit, Tree& tree) {
  for (unsigned i = 0; i < clang_getNumDiagnostics(unit) && tree.error.empty(); ++i) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
    const size_t offset = offset_of(clang_getDiagnosticLocation(diagnostic));
    const auto hides_it = [&](const Node& node) {
      return node.kind == Kind::function && node.body() == nullptr && node.from <= offset && offset < node.to;
    };
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
        std::ranges::none_of(tree.declarations, hides_it))
      std::tie(tree.error, tree.error_offset) = std::pair(text_of(clang_getDiagnosticSpelling(diagnostic)), offset);
    clang_disposeDiagnostic(diagnostic);
  }
}

}  // namespace

Tree tree_of(CXTranslationUnit unit, const Query& query) {
  Tree tree;
  NodeReader reader(query.text, tree);
  std::map<size_t, std::pair<size_t, CXCursor>> unread;
  std::vector<size_t> due;
  for (const CXCursor& cursor : children_of(clang_getTranslationUnitCursor(unit))) {
    if (declaration_at(cursor) == 0) continue;
    const bool is_function = cursor.kind == CXCursor_FunctionDecl;
    const Node& node = tree.declarations.emplace_back(is_function                       ? reader.function(cursor)
                                                      : cursor.kind == CXCursor_VarDecl ? reader.read(cursor)
                                                                                        : reader.outline(cursor));
    if (!is_function || clang_isCursorDefinition(cursor) == 0) continue;
    unread[node.declaration] = {tree.declarations.size() - 1, cursor};
    if (query.kernels.empty() || contains(query.kernels, node.name)) due.push_back(node.declaration);
  }
  for (size_t next = 0; next < due.size(); ++next) {
    const auto entry = unread.extract(due[next]);
    if (entry.empty()) continue;
    const auto& [index, cursor] = entry.mapped();
    for_each_node(tree.declarations[index].parts.emplace_back(reader.read(children_of(cursor).back())),
                  [&](const Node& node) {
                    if (node.kind == Kind::call) due.push_back(node.declaration);
                  });
  }
  note_first_error(unit, tree);
  return tree;
}

}  // namespace clrun::tree
