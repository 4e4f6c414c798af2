#include "source/mutants/reachable_code.hpp"

#include <algorithm>
#include <set>

namespace clrun {
namespace {

using libclang::CType;
using libclang::Cursor;
using Cursors = std::vector<Cursor>;

ValueKind value_kind_of(const CType& type) {
  const CType lane = type.kind == CType::vector ? type.element() : type;
  ValueKind kind{ValueKind::other, 0, type.kind == CType::vector ? type.length() : 1};
  if (lane.kind > CType::bool_type && lane.kind <= CType::last_signed) kind.sort = ValueKind::integer;
  if (lane.is_float()) kind.sort = ValueKind::real;
  if (lane.kind == CType::pointer) kind.sort = ValueKind::pointer;
  kind.is_signed = lane.kind > CType::last_unsigned && kind.sort != ValueKind::pointer;
  if (kind.is_number()) kind.size = lane.size();
  return kind;
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// A macro may make several parts out of the same tokens. None of those can then be changed by itself.
void drop_shared_stretches(Code& code) {
  std::vector<Stretch> stretches;
  for (const Code& part : code.parts) stretches.push_back(part.stretch);
  for (size_t i = 0; i < stretches.size(); ++i) {
    const Stretch& own = stretches[i];
    const bool is_inside =
        !code.stretch || (own.text == code.stretch.text && own.first >= code.stretch.first &&
                          own.end <= code.stretch.end && own.end - own.first < code.stretch.end - code.stretch.first);
    const auto is_shared = [&](size_t other) { return other < stretches.size() && own.overlaps(stretches[other]); };
    if (!is_inside || is_shared(i - 1) || is_shared(i + 1)) code.parts[i].stretch = {};
  }
}

/// libclang before 17 does not tell an operator, so it is read from between the operands.
void read_operator(Code& code) {
  const Stretch& whole = code.stretch;
  const Stretch& left = code.parts.front().stretch;
  const Stretch& right = code.parts.back().stretch;
  if (!whole || !left || !right) return;
  if (code.kind == Code::Kind::prefix && left.first == whole.first) code.kind = Code::Kind::postfix;
  if (code.kind == Code::Kind::prefix && right.end == whole.end)
    code.name = whole.part(whole.first, left.first).spelling();
  if (code.kind == Code::Kind::postfix) code.name = whole.part(right.end, whole.end).spelling();
  if (code.kind == Code::Kind::binary && left.first == whole.first && right.end == whole.end)
    code.name = whole.part(left.end, right.first).spelling();
}

class CodeReader {
 public:
  explicit CodeReader(const std::list<ParsedSource>& units) {
    for (const ParsedSource& unit : units) {
      for (const Cursor& declared : unit.declarations()) {
        if (declared.kind == Cursor::function && declared.is_definition())
          definitions_.emplace(declared.name(), std::pair(&unit, declared));
      }
    }
  }

  /// Reads the function of a name, in whichever unit it is. Returns whether it waits, if there is one.
  std::optional<bool> add_function(const std::string& name) {
    const auto found = definitions_.find(name);
    if (found == definitions_.end()) return std::nullopt;
    const ParsedSource* const callers = std::exchange(unit_, found->second.first);
    const bool waits = add_function(found->second.second);
    unit_ = callers;
    return waits;
  }

  ReachableCode code;

 private:
  static std::string identity_of(const Cursor& declared) {
    const libclang::Position start = declared.extent().first;
    return fmt::format("{} {} {} {} {}", declared.name(), declared.type().spelling(), start.file, start.line,
                       start.column);
  }

  bool add_function(const Cursor& definition) {
    const auto [known, is_new] = waits_.try_emplace(identity_of(definition));
    if (!is_new) return known->second;
    const std::set<std::string> callers = std::exchange(data_names_, {});
    Code body = with_parts(Code::Kind::block, definition.children(), Cursor::compound_statement);
    data_names_ = callers;
    known->second = body.waits;
    code.functions.push_back(std::move(body));
    return known->second;
  }

  Stretch stretch_of(const Cursor& cursor, decltype(&Stretch::between) take = Stretch::between) {
    const auto [start, end] = cursor.extent();
    const std::optional<ParsedSource::Line> first = unit_->line_at(start);
    const std::optional<ParsedSource::Line> last = unit_->line_at(end);
    if (!first || !last || first->text != last->text) return {};
    std::shared_ptr<const UserText>& text = texts_[first->text];
    if (!text) text = std::make_shared<UserText>(*first->text, unit_->starts_of(first->text));
    return take(text, text->offset_at(first->number, first->column), text->offset_at(last->number, last->column));
  }

  static Code joining(Code::Kind kind, std::vector<Code> parts) {
    Code whole;
    whole.kind = kind;
    whole.parts = std::move(parts);
    whole.has_effect = std::ranges::any_of(whole.parts, &Code::has_effect);
    whole.waits = std::ranges::any_of(whole.parts, &Code::waits);
    whole.reads_data = std::ranges::any_of(whole.parts, &Code::reads_data);
    drop_shared_stretches(whole);
    return whole;
  }

  Code with_parts(Code::Kind kind, const Cursors& cursors, std::optional<Cursor::Kind> only = std::nullopt) {
    std::vector<Code> parts;
    for (const Cursor& cursor : cursors) {
      if (cursor.kind == only.value_or(cursor.kind)) parts.push_back(read(cursor));
    }
    return joining(kind, std::move(parts));
  }

  Code read(const Cursor& cursor) {
    if (cursor.is_expression()) return read_expression(cursor);
    if (cursor.kind == Cursor::variable) return read_variable(cursor);
    if (!cursor.is_statement()) return {};
    statements_.push_back(stretch_of(cursor, Stretch::all_between));
    Code statement = read_statement(cursor);
    statements_.pop_back();
    return statement;
  }

  /// What follows a jump is dead, up to a label.
  Code read_block(const Cursors& statements, bool heeds_cases) {
    std::vector<Code> parts;
    for (const Cursor& each : statements) {
      const bool is_case = each.kind == Cursor::case_label || each.kind == Cursor::default_label;
      if (parts.empty() || !parts.back().ends_in_jump() || each.kind == Cursor::label || (is_case && heeds_cases))
        parts.push_back(read(each));
    }
    return joining(Code::Kind::block, std::move(parts));
  }

  static bool has_label(const Cursor& statement, std::optional<double> value) {
    if (statement.kind != Cursor::case_label && statement.kind != Cursor::default_label) return false;
    const Cursors parts = statement.children();
    return (statement.kind == Cursor::case_label ? value && parts[0].value() == value : !value) ||
           has_label(parts.back(), value);
  }

  Code read_switch(const Cursor& subject, const Cursor& body) {
    const std::optional<double> known = subject.value();
    if (!known) return joining(Code::Kind::selection, {with_parts(Code::Kind::other, {subject}), read(body)});
    const Cursors all = body.children();
    auto taken = std::ranges::find_if(all, [&](const Cursor& each) { return has_label(each, known); });
    if (taken == all.end())
      taken = std::ranges::find_if(all, [](const Cursor& each) { return has_label(each, std::nullopt); });
    return joining(Code::Kind::selection, {read_block({taken, all.end()}, false)});
  }

  Code read_statement(const Cursor& cursor) {
    const Cursors parts = cursor.children();
    switch (cursor.kind) {
      case Cursor::if_statement: return read_choice(Code::Kind::branch, parts);
      case Cursor::for_statement:
      case Cursor::while_statement:
      case Cursor::do_statement: return read_loop(cursor, parts);
      case Cursor::case_label: return with_parts(Code::Kind::block, {parts.back()});
      case Cursor::switch_statement: return read_switch(parts.front(), parts.back());
      case Cursor::compound_statement: return read_block(parts, true);
      case Cursor::goto_statement:
      case Cursor::continue_statement:
      case Cursor::break_statement:
      case Cursor::return_statement: return with_parts(Code::Kind::jump, parts);
      case Cursor::assembly: return {};
      default: return with_parts(Code::Kind::block, parts);
    }
  }

  Code read_choice(Code::Kind kind, const Cursors& parts) {
    const std::optional<double> known = parts[0].value();
    if (!known) return with_parts(kind, parts);
    const size_t taken = *known != 0 ? 1 : 2;
    return with_parts(kind == Code::Kind::branch ? Code::Kind::block : Code::Kind::other,
                      taken < parts.size() ? Cursors{parts[taken]} : Cursors());
  }

  /// As in for (int i = 0; i < 0; ...), which a define may make of a loop.
  static bool never_turns(const Code& start, const Code& condition) {
    if (start.kind != Code::Kind::block || start.parts.size() != 1 || start.parts[0].parts.empty()) return false;
    const Code& first = start.parts[0].parts[0];
    return condition.name == "<" && condition.parts[0].parts.empty() && first.kind == Code::Kind::constant &&
           condition.parts[1].kind == Code::Kind::constant && first.value >= condition.parts[1].value;
  }

  /// libclang leaves out the clauses that a for lacks, so each is known by the semicolon before it.
  Code read_loop(const Cursor& loop, Cursors cursors) {
    if (loop.kind == Cursor::do_statement) std::ranges::reverse(cursors);
    std::vector<Code> parts(4);
    for (size_t i = 0; i + 1 < cursors.size(); ++i) {
      size_t place = loop.kind == Cursor::for_statement ? i : 1;
      const Stretch clause = stretch_of(cursors[i], Stretch::all_between);
      if (loop.kind == Cursor::for_statement && cursors.size() < parts.size() && clause && clause.first > 0) {
        const CTokens& tokens = clause.text->tokens.code;
        place = tokens[clause.first - 1] != ";" ? 0 : clause.end < tokens.size() && tokens[clause.end] == ";" ? 1 : 2;
      }
      parts[place] = read(cursors[i]);
    }
    if (never_turns(parts[0], parts[1])) return {};
    parts[3] = read(cursors.back());
    return joining(Code::Kind::loop, std::move(parts));
  }

  Code read_variable(const Cursor& variable) {
    const std::optional<Cursor> initialiser = variable.initialiser();
    const CType type = variable.type();
    if (!initialiser) return {};
    if (type.spelling().find("__private") == std::string::npos) {
      if (type.kind == CType::array && tables_.insert(identity_of(variable)).second)
        code.tables.push_back(read(*initialiser));
      return {};
    }
    Code declaration = with_parts(Code::Kind::other, {*initialiser});
    if (declaration.reads_data) data_names_.insert(variable.name());
    return declaration;
  }

  Code read_call(const Cursor& call) {
    Code result = with_parts(Code::Kind::call, call.parameters());
    const std::string name = call.name();
    const Cursor definition = call.definition();
    const bool is_here = definition.kind == Cursor::function && definition.is_definition();
    const std::optional<bool> waits = is_here ? add_function(definition) : add_function(name);
    const bool is_collective = starts_with_any(
        name, {"barrier", "work_group_", "sub_group_", "intel_sub_group_", "async_work_group_", "wait_group_events"});
    result.waits |= waits.value_or(is_collective);
    result.reads_data |= starts_with_any(name, {"vload", "read_image", "atom"});
    const auto may_be_written = [](const Code& argument) { return !argument.taken_as.is_number(); };
    result.has_effect |= result.waits || (std::ranges::any_of(result.parts, may_be_written) &&
                                          !starts_with_any(name, {"vload", "read_image"}));
    if (!waits) result.name = name;
    return result;
  }

  Code read_inside(const Cursor& cursor, const Cursors& parts) {
    using Kind = Code::Kind;
    switch (cursor.kind) {
      case Cursor::function_call: return read_call(cursor);
      case Cursor::parentheses: return with_parts(Kind::parentheses, parts);
      case Cursor::subscript: return with_parts(Kind::subscript, parts);
      case Cursor::unary_operator: return with_parts(Kind::prefix, parts);
      case Cursor::binary_operator:
      case Cursor::compound_assignment: return with_parts(Kind::binary, parts);
      case Cursor::conditional: return read_choice(Kind::choice, parts);
      case Cursor::size_of: return {};
      case Cursor::reference:
        if (const Cursor meant = cursor.definition();
            meant.kind == Cursor::variable && meant.type().spelling().find("__private") == std::string::npos)
          read_variable(meant);
        return {};
      default: return with_parts(Kind::other, parts);
    }
  }

  /// Notes a macro if an operator has come out of it.
  void note_macro(const Stretch& stretch) {
    if (!stretch) return;
    const CTokens& tokens = stretch.text->tokens.code;
    const std::string& name = tokens[stretch.first].text;
    const bool is_use =
        stretch.end == stretch.first + 1 ||
        (tokens[stretch.first + 1] == "(" && closing_bracket(tokens, stretch.first + 1) + 1 == stretch.end);
    if (is_use && is_identifier(name) && !contains(code.macros, name)) code.macros.push_back(name);
  }

  bool is_comma_before(const Cursor& operand) {
    const Stretch own = stretch_of(operand, Stretch::all_between);
    return own && own.first > 0 && own.text->tokens.code[own.first - 1] == ",";
  }

  Code read_expression(Cursor cursor) {
    const ValueKind taken_as = value_kind_of(cursor.type());
    Cursors parts = cursor.children();
    // An implicit conversion.
    while (cursor.kind == Cursor::unnamed_expression && parts.size() == 1 && parts[0].extent() == cursor.extent()) {
      cursor = parts[0];
      parts = cursor.children();
    }
    Code result = read_inside(cursor, parts);
    if (const std::optional<double> value = result.has_effect ? std::nullopt : cursor.value()) {
      result = {};
      std::tie(result.kind, result.value) = std::pair(Code::Kind::constant, *value);
    }
    result.stretch = stretch_of(cursor);
    // Only a macro makes an expression start where a statement around it does.
    const auto starts_alike = [&](const Stretch& statement) {
      return statement.text == result.stretch.text && statement.first == result.stretch.first;
    };
    const Stretch written = result.stretch;
    if (std::ranges::any_of(statements_, starts_alike)) result.stretch = {};
    result.type = value_kind_of(cursor.type());
    result.taken_as = taken_as;
    drop_shared_stretches(result);

    const bool is_operator = result.kind == Code::Kind::binary || result.kind == Code::Kind::prefix;
    if (is_operator) read_operator(result);
    if (is_operator && result.name.empty()) note_macro(written);
    if (result.kind == Code::Kind::binary && result.parts[1].has_effect && is_comma_before(parts[1]))
      result.kind = Code::Kind::list;
    const bool assigns = result.name.ends_with('=') && !contains({"==", "!=", "<=", ">="}, result.name);
    result.has_effect |= is_operator && (assigns || contains({"", "++", "--"}, result.name));
    result.reads_data |= result.kind == Code::Kind::subscript ||
                         (result.kind == Code::Kind::prefix && result.name == "*") ||
                         (cursor.kind == Cursor::reference && data_names_.contains(cursor.name())) ||
                         result.type.sort == ValueKind::real;
    return result;
  }

  std::map<std::string, std::pair<const ParsedSource*, Cursor>> definitions_;
  const ParsedSource* unit_ = nullptr;
  std::map<const std::string*, std::shared_ptr<const UserText>> texts_;
  std::map<std::string, bool> waits_;  ///< For each function that has been read.
  std::vector<Stretch> statements_;    ///< Those that are being read.
  std::set<std::string> tables_;
  std::set<std::string> data_names_;  ///< The variables of the present function that start from data.
};

}  // namespace

ReachableCode reachable_code(const std::list<ParsedSource>& units, const Strings& kernels) {
  CodeReader reader(units);
  for (const std::string& kernel : kernels) reader.add_function(kernel);
  return std::move(reader.code);
}

}  // namespace clrun
