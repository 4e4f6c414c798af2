#include "core/protocol/printable.hpp"

#include <fmt/format.h>

#include "core/protocol/json_value.hpp"

namespace clrun {

std::string json_quoted(std::string_view text) { return json_line(text); }

std::string valid_utf8(std::string_view text) { return JsonValue::parse(json_quoted(text)); }

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string safe;
  for (size_t i = 0; i < valid.size(); ++i) {
    // The second range of control characters, U+0080 to U+009F, takes two bytes.
    const bool is_high = valid[i] == '\xC2' && static_cast<unsigned char>(valid[i + 1]) < 0xA0;
    const auto code = static_cast<unsigned char>(valid[is_high ? ++i : i]);
    const bool is_control = is_high || code == 0x7F || (code < 0x20 && code != '\n' && code != '\t');
    if (code == '\r' && valid[i + 1] == '\n') continue;
    safe += is_control ? fmt::format("\\x{:02x}", code) : std::string(1, valid[i]);
  }
  return safe;
}

}  // namespace clrun
