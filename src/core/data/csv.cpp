#include "core/data/csv.hpp"

#include <algorithm>
#include <charconv>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace clrun {
namespace {

constexpr size_t none = std::string_view::npos;
using Cells = std::vector<std::string_view>;

/// Splits a line at separators outside quotes. Empty cells at its end are dropped, as are all between spaces.
Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  bool quoted = false;
  size_t start = 0;
  for (size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') quoted = !quoted;
    if (i < line.size() && (quoted || line[i] != separator)) continue;
    std::string_view cell = trim(line.substr(start, i - start));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') cell = trim(cell.substr(1, cell.size() - 2));
    if (!cell.empty() || separator != ' ') cells.push_back(cell);
    start = i + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

template <class Value, class... Base>
std::optional<Value> parse_whole_text(std::string_view text, Base... base) {
  Value value{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return problem == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// A cell's number. A comma in it is read as a decimal mark.
std::optional<Number> number_in(std::string_view cell) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  if (const auto integer = parse_whole_text<int64_t>(cell); integer && cell != "-0")
    return Number{Scalar::i64, *integer};
  const bool hex = cell.starts_with("0x") || cell.starts_with("0X");
  if (const auto bits = parse_whole_text<uint64_t>(cell.substr(hex ? 2 : 0), hex ? 16 : 10))
    return Number{Scalar::u64, static_cast<Cell>(*bits)};
  std::string pointed(cell);
  std::ranges::replace(pointed, ',', '.');
  const auto real = parse_whole_text<double>(pointed);
  return real ? std::optional(Number::real(*real)) : std::nullopt;
}

/// What programs write for a value that they do not have.
bool stands_for_missing(std::string_view cell) {
  return contains({"", "?", "NA", "na", "<NA>", "—", "–"}, cell) ||
         contains({"n/a", "n.a.", "null", "none", "missing"}, lowercase(cell));
}

constexpr std::string_view unicode_minus = "\u2212";

/// Spreadsheets write their errors as #N/A, #NAME? or #DIV/0!, which are no comments.
bool is_comment(std::string_view first_cell) {
  const bool is_error =
      first_cell == "#N/A" || (first_cell.size() > 2 && first_cell.find_first_of("!?") == first_cell.size() - 1 &&
                               first_cell.find_first_of(" abcdefghijklmnopqrstuvwxyz") == none);
  return first_cell.starts_with('#') && !is_error;
}

/// Whether a comma could as well group thousands, as in 1,234.
bool may_group_thousands(std::string_view cell) {
  const size_t first = cell.find_first_not_of("+-");
  const size_t comma = cell.find(',');
  return comma != none && cell.size() - comma == 4 && comma - first <= 3 && cell[first] != '0';
}

/// The last row is data, where the first may be a title, so it shows the separator.
char separator_of(const Cells& lines) {
  const auto last = std::find_if(lines.rbegin(), lines.rend(), [](std::string_view line) {
    return line.find_first_not_of(" \t,;|\"") != none && !trim(line).starts_with('#');
  });
  if (last == lines.rend()) refuse("it holds no numbers");
  for (const char separator : {';', '\t', '|'}) {
    if (last->find(separator) != none) return separator;
  }
  const Cells by_comma = cells_of(*last, ',');
  return std::ranges::any_of(by_comma, [](std::string_view cell) { return cell.find(' ') != none; }) ||
                 by_comma.size() == 1
             ? ' '
             : ',';
}

/// A row that is mostly numbers is data with a mistake in it, and must not be dropped as a heading.
bool is_heading(const Cells& cells) {
  const auto numbers = std::ranges::count_if(cells, [](std::string_view cell) { return number_in(cell).has_value(); });
  const bool starts_as_number =
      cells[0].find_first_of("#+-.0123456789") == 0 || cells[0].starts_with(unicode_minus) || cells[0].starts_with("–");
  const auto is_word = [](std::string_view cell) {
    const bool is_amount = cell.find_first_not_of("0123456789.,+-$%() ") == none;
    return !is_amount && !number_in(cell) && !stands_for_missing(cell);
  };
  return !starts_as_number && 2 * static_cast<size_t>(numbers) <= cells.size() && !number_in(cells[0]) &&
         std::ranges::any_of(cells, is_word);
}

/// A spreadsheet fills a cell that is too narrow for its number with these.
bool is_only_hashes(std::string_view cell) { return cell.size() > 1 && cell.find_first_not_of('#') == none; }

bool is_rule(const Cells& cells) { return cells.size() == 1 && is_only_hashes(cells[0]); }

/// Those of a line, or none if it is empty or a comment.
Cells row_in(std::string_view line, char separator) {
  // That is how a table of one column has an empty cell.
  const Cells cells = trim(line) == R"("")" ? Cells{""} : cells_of(line, separator);
  if (cells.empty() || !trim(line).starts_with('#') || !is_comment(cells[0])) return cells;
  const auto is_value = [](std::string_view cell) { return is_only_hashes(cell) || number_in(cell); };
  return is_only_hashes(cells[0]) && std::ranges::all_of(cells, is_value) ? cells : Cells();
}

class Table {
 public:
  explicit Table(const Type& type) : type_(type) {}

  void add_row(const Cells& cells, size_t line) {
    // Alone in a line, hashes are a rule, unless a row of the table could be just that.
    if (is_rule(cells) && columns_ != 1) return;
    if (rows_ == 0) {
      if (is_heading(cells)) return;
      columns_ = cells.size();
    }
    if (cells.size() != columns_)
      refuse("line {} has {}, where the rows above have {}", line, counted(cells.size(), "value"), columns_);
    for (size_t column = 0; column < columns_; ++column) {
      try {
        add_cell(cells[column], line);
      } catch (const Error& error) {
        refuse("line {}, column {}: {}", line, column + 1, error.what());
      }
    }
    ++rows_;
  }

  [[nodiscard]] Array finish() const {
    if (rows_ == 0) refuse("it holds no row of numbers");
    if (!ambiguity_.empty() && !has_decimal_comma_) refuse("{}", ambiguity_);
    const size_t lanes = type_.leaves().size();
    if (cells_.size() % lanes != 0)
      refuse("its {} do not divide into elements of {}", counted(cells_.size(), "value"), type_.name());
    const bool flat = rows_ == 1 || columns_ == lanes || columns_ % lanes != 0;
    Array array(Layout(type_, flat ? Shape{cells_.size() / lanes} : Shape{rows_, columns_ / lanes}));
    for (size_t value = 0; value < cells_.size(); ++value) array.write(value, cells_[value]);
    return array;
  }

 private:
  void add_cell(std::string_view cell, size_t line) {
    if (cell.empty()) refuse("the cell is empty");
    const std::optional<Number> number = number_in(cell);
    if (!number && cell.starts_with(unicode_minus)) refuse("'{}' is not a number: its minus is U+2212, not -", cell);
    if (!number) refuse("'{}' is not a number", cell);
    if (!may_group_thousands(cell)) {
      has_decimal_comma_ |= cell.find(',') != none;
    } else if (ambiguity_.empty()) {
      ambiguity_ = fmt::format(
          "line {}: the comma in '{}' could mark decimals or thousands; save the numbers with a decimal point and no "
          "grouping",
          line, cell);
    }
    cells_.push_back(number->fitted(type_.leaves()[cells_.size() % type_.leaves().size()].scalar).cell);
  }

  const Type& type_;
  std::vector<Cell> cells_;
  size_t rows_ = 0;
  size_t columns_ = 0;
  bool has_decimal_comma_ = false;
  std::string ambiguity_;
};

}  // namespace

Array parse_csv(std::string_view text, const Type& type) {
  const Cells lines = split(text, '\n');
  const char separator = separator_of(lines);
  Table table(type);
  for (size_t line = 0; line < lines.size(); ++line) {
    if (const Cells cells = row_in(lines[line], separator); !cells.empty()) table.add_row(cells, line + 1);
  }
  return table.finish();
}

std::optional<std::string> warning_about_heading(std::string_view text) {
  const Cells lines = split(text, '\n');
  const char separator = separator_of(lines);
  std::vector<size_t> headings;
  Cells data;
  for (size_t line = 0; line < lines.size(); ++line) {
    data = row_in(lines[line], separator);
    if (!data.empty() && !is_rule(data) && !is_heading(data)) break;
    if (!data.empty()) headings.push_back(line);
  }
  const auto is_nearly_number = [](std::string_view cell) {
    return number_in(cell) ||
           (cell.find('.') != none && cell.find_first_of("0123456789") != none &&
            std::ranges::count_if(cell, [](char c) { return std::string_view("0123456789.+-").find(c) == none; }) == 1);
  };
  const auto may_be_data = std::ranges::find_if(headings, [&](size_t line) {
    const Cells cells = row_in(lines[line], separator);
    if (line == headings.back() && is_rule(cells) && data.size() == 1) return true;
    return (line == headings.back() || cells.size() == data.size()) && std::ranges::any_of(cells, is_nearly_number);
  });
  if (may_be_data == headings.end()) return std::nullopt;
  return fmt::format(
      "line {}, '{}', is left out as a heading; if it is data, mend it, and if not, start it with \"# \"",
      *may_be_data + 1, trim(lines[*may_be_data]));
}

std::string format_csv(const Layout& layout, const std::byte* data, char separator) {
  const size_t columns = layout.type().leaves().size() * (layout.shape().size() > 1 ? layout.shape().back() : 1);
  std::string text;
  for (size_t value = 0; value < layout.values(); ++value) {
    text.append(layout.read(data, value).text()).push_back((value + 1) % columns == 0 ? '\n' : separator);
  }
  return text;
}

}  // namespace clrun
