#include "report/chart.hpp"

#include <cmath>

#include "report/formats.hpp"

namespace clrun {
namespace {

constexpr double width = 420;
constexpr double height = 250;
constexpr double left = 76;
constexpr double right = width - 24;
constexpr double top = 10;
constexpr double bottom = height - 42;

double fraction_of(const Chart::Axis& axis, double value) {
  return axis.logarithmic ? std::log(value / axis.low) / std::log(axis.high / axis.low)
                          : (value - axis.low) / (axis.high - axis.low);
}

}  // namespace

Chart::Axis Chart::axis_for(std::string title, double low, double high, bool logarithmic,
                            std::string (*label)(double)) {
  logarithmic &= high > 4 * low;
  const double margin = logarithmic ? 0 : std::max(high - low, high / 100) / 12;
  Axis axis{std::move(title),
            logarithmic ? low / 1.3 : std::max(low - margin, 0.0),
            logarithmic ? high * 1.3 : high + margin,
            logarithmic,
            {}};
  const double span = logarithmic ? axis.low : (axis.high - axis.low) / 5;
  const double decade = std::pow(10, std::floor(std::log10(span)));
  std::vector<double> ticks;
  if (logarithmic) {
    for (int power = 0; power < 30; ++power) {
      for (const double step : axis.high > 300 * axis.low ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0})
        ticks.push_back(step * decade * std::pow(10, power));
    }
  } else {
    const double step = decade * (span > 5 * decade ? 10 : span > 2 * decade ? 5 : 2);
    for (int n = 0; n < 8; ++n) ticks.push_back((std::ceil(axis.low / step) + n) * step);
  }
  for (const double tick : ticks) {
    if (tick >= axis.low && tick <= axis.high) axis.ticks.emplace_back(tick, label(tick));
  }
  return axis;
}

double Chart::left_of(double x) const { return std::lerp(left, right, fraction_of(x_, x)); }
double Chart::top_of(double y) const { return std::lerp(bottom, top, fraction_of(y_, y)); }

void Chart::dot(double x, double y, std::string_view style, std::string_view tip) {
  marks_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="3.5"><title>{}</title></circle>)", style,
                        left_of(x), top_of(y), markup_escaped(tip));
}

void Chart::line(const std::vector<std::pair<double, double>>& points, std::string_view style) {
  marks_ += fmt::format(R"(<polyline class="{}" points="{}"/>)", style, join(points, " ", [&](const auto& point) {
                          return fmt::format("{:.1f},{:.1f}", left_of(point.first), top_of(point.second));
                        }));
}

std::string Chart::svg() const {
  std::string svg = fmt::format(R"(<svg viewBox="0 0 {0} {1}" width="{0}" role="img">)", width, height);
  for (const auto& [x, label] : x_.ticks) {
    svg += fmt::format(
        R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
        left_of(x), top, bottom, bottom + 15, markup_escaped(label));
  }
  for (const auto& [y, label] : y_.ticks) {
    svg += fmt::format(
        R"(<path class="grid" d="M{1} {0:.1f}H{2}"/><text x="{3}" y="{0:.1f}" dy="4" text-anchor="end">{4}</text>)",
        top_of(y), left, right, left - 5, markup_escaped(label));
  }
  svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (left + right) / 2, height - 8,
                     markup_escaped(x_.title));
  svg += fmt::format(R"svg(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
                     (top + bottom) / 2, markup_escaped(y_.title));
  return svg + marks_ + "</svg>\n";
}

}  // namespace clrun
