#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "core/base/limits.hpp"
#include "job/read/json.hpp"

namespace clrun {
namespace {

using Library = nlohmann::json;

/// Builds a Json from the library's events. They carry no positions, so it follows the parser through the text.
class Builder {
 public:
  Builder(std::shared_ptr<const TextFile> file, std::istream& stream)
      : file_(std::move(file)), text_(file_->text), stream_(stream) {}

  bool null() { return add(Json::Kind::null); }
  bool boolean(bool value) { return add(Json::Kind::boolean, Number::integer(value ? 1 : 0)); }
  bool number_integer(int64_t value) { return add(Json::Kind::number, Number::integer(value), std::to_string(value)); }
  bool number_unsigned(uint64_t value) {
    const auto cell = static_cast<Cell>(value);
    return add(Json::Kind::number, cell < 0 ? Number{Scalar::u64, cell} : Number::integer(cell), std::to_string(value));
  }
  bool number_float(double value, const std::string& spelling) {
    return add(Json::Kind::number, Number::real(value), spelling);
  }
  bool string(std::string& value) { return add(Json::Kind::string, {}, std::move(value)); }
  static bool binary(Library::binary_t& /*value*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Json::Kind::object); }
  bool start_array(size_t /*size*/) { return open(Json::Kind::list); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& key) {
    key_location_ = next_token();
    if (!open_.back().keys.insert(key).second) key_location_.refuse("the key \"{}\" is repeated", key);
    key_ = std::move(key);
    return true;
  }

  [[noreturn]] bool parse_error(size_t /*position*/, const std::string& /*token*/, const Library::exception& error) {
    const size_t start = skip_blanks(consumed_, " \t\r\n");
    const size_t next = skip_blanks(start + 1, " \t\r\n");
    if (text_.substr(start).starts_with(',') && next < text_.size() && (text_[next] == '}' || text_[next] == ']')) {
      Location{file_, start}.refuse("JSON allows no trailing comma; remove this one");
    }
    const Location place{file_, skip_blanks(consumed_, " \t\r\n,:")};
    if (place.offset >= text_.size())
      place.refuse("{}", open_.empty() ? "the file holds no job"
                                       : "the file ends before the job does; a closing bracket is missing");
    if (text_.substr(place.offset).starts_with("'") || text_.substr(place.offset).starts_with("“"))
      place.refuse("JSON needs straight double quotes");
    // The library's message begins with its own idea of the position.
    const std::string_view message = error.what();
    if (message.find("after backslash") != std::string_view::npos ||
        message.find("'\\u' must") != std::string_view::npos)
      place.refuse(R"(JSON takes a backslash for an escape; write \\, or in a path /)");
    const bool lacks_comma =
        start == place.offset && !open_.empty() && message.find("unexpected") != std::string_view::npos;
    place.refuse("bad JSON: {}{}", message.substr(std::min(message.find(" - "), message.size() - 3) + 3).substr(0, 200),
                 lacks_comma ? "; is a comma missing before this?" : "");
  }

  Json root;

 private:
  struct Open {
    Json* value;
    std::set<std::string> keys;
  };

  [[nodiscard]] size_t skip_blanks(size_t offset, std::string_view blanks) const {
    for (;;) {
      offset = std::min(text_.find_first_not_of(blanks, offset), text_.size());
      const std::string_view start = text_.substr(offset, 2);
      if (start != "//" && start != "/*") return offset;
      const std::string_view ending = start == "//" ? "\n" : "*/";
      offset = std::min(text_.find(ending, offset + 2), text_.size()) + ending.size();
    }
  }

  /// Where the token that was just read starts. The parser reads one character past a number.
  Location next_token(size_t number_length = 0) {
    const size_t start = skip_blanks(consumed_, " \t\r\n,:");
    consumed_ = number_length > 0 ? start + number_length
                                  : static_cast<size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    return {file_, start};
  }

  Json& place(Json::Kind kind, Number number, std::string text) {
    Json& value = open_.empty() ? root : open_.back().value->items.emplace_back();
    value = {kind,
             next_token(kind == Json::Kind::number ? text.size() : 0),
             std::exchange(key_, {}),
             key_location_,
             std::move(text),
             number,
             {}};
    value.end = consumed_;
    return value;
  }

  bool add(Json::Kind kind, Number number = {}, std::string text = {}) {
    place(kind, number, std::move(text));
    return true;
  }

  bool open(Json::Kind kind) {
    Json& value = place(kind, {}, {});
    if (open_.size() == limits::nesting)
      value.location.refuse("the job nests deeper than {}, the limit", limits::nesting);
    open_.push_back({&value, {}});
    return true;
  }

  bool close() {
    next_token();
    open_.back().value->end = consumed_;
    open_.pop_back();
    return true;
  }

  std::shared_ptr<const TextFile> file_;
  std::string_view text_;
  std::istream& stream_;
  size_t consumed_ = 0;
  std::vector<Open> open_;
  std::string key_;
  Location key_location_;
};

}  // namespace

Json parse_json(const std::shared_ptr<const TextFile>& file) {
  std::istringstream stream(file->text);
  Builder builder(file, stream);
  Library::sax_parse(stream, &builder, Library::input_format_t::json, true, true);
  return std::move(builder.root);
}

}  // namespace clrun
