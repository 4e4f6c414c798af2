#include "core/data/matrix_market.hpp"

#include <algorithm>
#include <charconv>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"

namespace clrun {
namespace {

struct Matrix {
  struct Entry {
    uint32_t row;
    uint32_t column;
    Cell value;
  };

  size_t rows = 0;
  size_t columns = 0;
  Scalar type = Scalar::f64;
  bool lists_zeros = false;  ///< As an array does, so they are no part of its sparse form.
  std::vector<Entry> entries;
};

class MatrixReader {
 public:
  explicit MatrixReader(std::string_view text) : rest_(text) {}

  Matrix read() && {
    try {
      read_banner();
      const size_t count = read_sizes();
      for (size_t done = 0; done < count; ++done) {
        if (!next_line()) refuse("the file ends after {} of its {} entries", done, count);
        read_entry();
        if (!trim(line_).empty()) refuse("'{}' follows the entry", trim(line_));
      }
      if (next_line()) refuse("there are more than the {} entries that the file announces", count);
    } catch (const Error& error) {
      refuse("line {}: {}", line_number_, error.what());
    }
    sort_and_add_up();
    return std::move(matrix_);
  }

 private:
  bool next_line(bool takes_comments = false) {
    while (!rest_.empty()) {
      line_ = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
      ++line_number_;
      line_ = trim(line_);
      if (!line_.empty() && (takes_comments || line_[0] != '%')) return true;
    }
    return false;
  }

  void read_banner() {
    const Strings words = next_line(true) ? words_of(lowercase(line_)) : Strings();
    if (words.size() != 5 || !words[0].ends_with("%matrixmarket") || words[1] != "matrix")
      refuse("a Matrix Market file starts like \"%%MatrixMarket matrix coordinate real general\"");
    const auto require_one_of = [](const std::string& word, const Strings& known) {
      if (!contains(known, word)) refuse("clrun does not read a matrix that is '{}', only {}", word, join(known));
    };
    require_one_of(words[2], {"coordinate", "array"});
    require_one_of(words[3], {"real", "double", "integer", "unsigned-integer", "pattern"});
    require_one_of(words[4], {"general", "symmetric", "skew-symmetric", "hermitian"});
    matrix_.lists_zeros = words[2] == "array";
    matrix_.type = words[3] == "integer" ? Scalar::i64 : words[3] == "unsigned-integer" ? Scalar::u64 : Scalar::f64;
    is_pattern_ = words[3] == "pattern";
    if (is_pattern_ && matrix_.lists_zeros) refuse("a pattern is listed by coordinates, not as an array");
    is_mirrored_ = words[4] != "general";
    is_skew_ = words[4] == "skew-symmetric";
  }

  /// Returns how many entries follow.
  size_t read_sizes() {
    if (!next_line()) refuse("the file ends before the size of the matrix");
    const size_t rows = matrix_.rows = whole_number("a number of rows", 0, INT32_MAX);
    const size_t columns = matrix_.columns = whole_number("a number of columns", 0, INT32_MAX);
    if (is_mirrored_ && rows != columns) refuse("a matrix of {} x {} cannot be symmetric", rows, columns);
    row_ = is_skew_ ? 1 : 0;
    if (!matrix_.lists_zeros) return whole_number("a number of entries", 0, SIZE_MAX);
    return is_mirrored_ ? rows * (is_skew_ ? rows - 1 : rows + 1) / 2 : rows * columns;
  }

  std::string_view next_word() {
    line_ = trim(line_);
    const std::string_view word(line_.begin(),
                                std::ranges::find_if(line_, [](char c) { return c == ' ' || c == '\t'; }));
    line_.remove_prefix(word.size());
    return word.substr(word.starts_with('+') ? 1 : 0);
  }

  template <class Value>
  static bool parse(std::string_view word, Value& value) {
    const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), value);
    return problem == std::errc{} && end == word.data() + word.size();
  }

  size_t whole_number(std::string_view what, size_t least, size_t most) {
    const std::string_view word = next_word();
    size_t number = 0;
    if (!parse(word, number)) refuse("expected {}, found '{}'", what, word);
    if (number < least || number > most) refuse("{} runs from {} to {}, so it cannot be {}", what, least, most, number);
    return number;
  }

  Cell next_value() {
    if (is_pattern_) return cell_of(1);
    const std::string_view word = next_word();
    Cell integer = 0;
    if (matrix_.type == Scalar::i64 && parse(word, integer)) return integer;
    if (uint64_t bits = 0; matrix_.type == Scalar::u64 && parse(word, bits)) return static_cast<Cell>(bits);
    double real = 0;
    if (matrix_.type == Scalar::f64 && parse(word, real)) return cell_of(real);
    // Fortran writes 1.5D+02.
    std::string plain = lowercase(word);
    std::ranges::replace(plain, 'd', 'e');
    if (matrix_.type != Scalar::f64 || !parse(plain, real))
      refuse("expected {}, found '{}'", matrix_.type == Scalar::f64 ? "a number" : "an integer", word);
    return cell_of(real);
  }

  void read_entry() {
    if (!matrix_.lists_zeros) {
      row_ = whole_number("a row", 1, matrix_.rows) - 1;
      column_ = whole_number("a column", 1, matrix_.columns) - 1;
    }
    const Matrix::Entry entry{static_cast<uint32_t>(row_), static_cast<uint32_t>(column_), next_value()};
    matrix_.entries.push_back(entry);
    if (is_mirrored_ && row_ != column_) {
      const Cell negated =
          matrix_.type == Scalar::f64 ? cell_of(0 - real_of(entry.value)) : static_cast<Cell>(-Wide{entry.value});
      matrix_.entries.push_back({entry.column, entry.row, is_skew_ ? negated : entry.value});
      (row_ > column_ ? has_lower_ : has_upper_) = true;
      if (has_lower_ && has_upper_) refuse("a symmetric matrix lists one triangle, and this one has entries in both");
    }
    // An array goes down each column, and if it is symmetric, from the diagonal.
    if (!matrix_.lists_zeros || ++row_ < matrix_.rows) return;
    ++column_;
    row_ = is_mirrored_ ? column_ + (is_skew_ ? 1 : 0) : 0;
  }

  void sort_and_add_up() {
    std::vector<Matrix::Entry>& entries = matrix_.entries;
    const auto place = [](const Matrix::Entry& entry) { return uint64_t{entry.row} << 32U | entry.column; };
    std::ranges::stable_sort(entries, {}, place);
    size_t kept = 0;
    for (const Matrix::Entry& entry : entries) {
      if (kept == 0 || place(entries[kept - 1]) != place(entry)) {
        entries[kept++] = entry;
        continue;
      }
      Cell& sum = entries[kept - 1].value;
      sum = matrix_.type == Scalar::f64 ? cell_of(real_of(sum) + real_of(entry.value))
                                        : static_cast<Cell>(Wide{sum} + entry.value);
    }
    entries.resize(kept);
  }

  std::string_view rest_;
  std::string_view line_;
  size_t line_number_ = 0;
  Matrix matrix_;
  bool is_pattern_ = false, is_mirrored_ = false, is_skew_ = false;
  bool has_lower_ = false, has_upper_ = false;
  size_t row_ = 0, column_ = 0;
};

/// A job reads the same file for each of its three parts.
const Matrix& matrix_in(std::string_view text) {
  static std::optional<std::pair<uint64_t, Matrix>> last;
  if (const uint64_t digest = digest_of(text); !last || last->first != digest)
    last = {digest, MatrixReader(text).read()};
  return last->second;
}

}  // namespace

Array parse_matrix_market(std::string_view text, std::string_view part) {
  const Matrix& matrix = matrix_in(text);
  if (part.empty()) {
    Array dense(Layout(Type(matrix.type), {matrix.rows, matrix.columns}));
    for (const Matrix::Entry& entry : matrix.entries)
      dense.write(entry.row * matrix.columns + entry.column, entry.value);
    return dense;
  }
  std::vector<Matrix::Entry> entries = matrix.entries;
  if (matrix.lists_zeros)
    std::erase_if(entries, [&](const Matrix::Entry& entry) { return Number{matrix.type, entry.value}.as_real() == 0; });
  if (part == "row_starts") {
    Array starts(Layout(Type(Scalar::i64), {matrix.rows + 1}));
    for (size_t row = 0, at = 0; row <= matrix.rows; ++row) {
      while (at < entries.size() && entries[at].row < row) ++at;
      starts.write(row, static_cast<Cell>(at));
    }
    return starts;
  }
  const bool is_values = part == "values";
  Array array(Layout(Type(is_values ? matrix.type : Scalar::i64), {entries.size()}));
  for (size_t i = 0; i < entries.size(); ++i) array.write(i, is_values ? entries[i].value : entries[i].column);
  return array;
}

std::string format_matrix_market(const Layout& layout, const std::byte* data) {
  const size_t rows = layout.shape()[0];
  const size_t columns = layout.values() / std::max<size_t>(rows, 1);
  const bool is_real = std::ranges::any_of(layout.type().leaves(), is_float, &Leaf::scalar);
  std::string text =
      fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n", is_real ? "real" : "integer", rows, columns);
  for (size_t value = 0; value < layout.values(); ++value)
    text.append(layout.read(data, value % rows * columns + value / rows).text()).push_back('\n');
  return text;
}

}  // namespace clrun
