#include <cmath>

#include "source/mutants/site.hpp"

namespace clrun {
namespace {

std::string wrong_in_fourth_digit(double value) {
  const double step = value == 0 ? 1e-3 : std::pow(10, std::floor(std::log10(value)) - 3);
  return fmt::format("{:#.{}g}", value + step, value == 0 ? 1 : 4);
}

}  // namespace

void add_constant_fault(const FaultSite& site) {
  const Code& code = site.code;
  const std::string text = code.stretch.spelling();
  if (text == "true" || text == "false") {
    site.add("constant", code.stretch, text == "true" ? "false" : "true");
    return;
  }
  if (!code.taken_as.is_number() || !std::isfinite(code.value) || text.find("CLK_") != std::string::npos) return;

  const bool is_literal = text.find_first_not_of("0123456789.f") == std::string::npos && text != "f";
  if (code.type.sort == ValueKind::integer) {
    if (is_literal && text.size() < 10) {
      site.add("constant", code.stretch, fmt::format("{:.0f}", code.value + 1));
    } else {
      site.add_sum("constant", one_more(code));
    }
  }
  // A half has no fourth digit.
  if (code.type.sort != ValueKind::real || code.type.size < sizeof(float)) return;
  const std::string suffix = code.type.size == sizeof(float) ? "f" : "";
  if (is_literal) {
    site.add("constant", code.stretch, wrong_in_fourth_digit(code.value) + suffix);
  } else {
    site.add_sum("constant", as_operand(code) + (code.value == 0 ? " + 0.001" : " * 0.999") + suffix);
  }
}

}  // namespace clrun
