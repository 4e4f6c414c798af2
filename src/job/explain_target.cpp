#include "job/explain_target.hpp"

#include <charconv>

namespace clrun {

ExplainTarget parse_explain_target(std::string_view text) {
  ExplainTarget target;
  target.text = trim(text);
  const size_t at = text.find('@');
  if (at != std::string_view::npos) target.launch = trim(text.substr(at + 1));
  std::string_view what = trim(text.substr(0, at));
  // As findings have it.
  if (what.starts_with("work-item ")) what = trim(what.substr(what.find(' ')));
  if (is_identifier(trim(what.substr(0, what.find('['))))) {
    target.slice = parse_slice(what);
    return target;
  }
  if (what.starts_with('(') && what.ends_with(')')) what = what.substr(1, what.size() - 2);
  for (const std::string_view part : split(what, ',')) {
    const std::string_view digits = trim(part);
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), target.item.emplace_back());
    if (error != std::errc() || end != digits.data() + digits.size() || target.item.size() > 3)
      refuse("--explain {}: name an element such as y[17, 3], a global id such as 17,3, or a local array", text);
  }
  return target;
}

}  // namespace clrun
