#pragma once

#include <string>
#include <vector>

namespace clrun {

/// A small SVG chart. Its coordinates are the data's own.
class Chart {
 public:
  struct Axis {
    std::string title;
    double low;
    double high;
    bool logarithmic = false;
    std::vector<std::pair<double, std::string>> ticks;
  };

  /// An axis that holds some positive values, with round ticks that `label` names.
  static Axis axis_for(std::string title, double low, double high, bool logarithmic, std::string (*label)(double));

  Chart(Axis x, Axis y) : x_(std::move(x)), y_(std::move(y)) {}

  /// `style` is a class of the page, and `tip` shows under the pointer.
  void dot(double x, double y, std::string_view style, std::string_view tip);
  void line(const std::vector<std::pair<double, double>>& points, std::string_view style);
  [[nodiscard]] std::string svg() const;

 private:
  [[nodiscard]] double left_of(double x) const;
  [[nodiscard]] double top_of(double y) const;

  Axis x_, y_;
  std::string marks_;
};

}  // namespace clrun
