#pragma once

#include "report/report.hpp"

// The drawings of the HTML report. Each is markup that needs nothing outside the page, or empty if there is nothing to
// draw.
namespace clrun {

/// A 2-D result, and beside it where it is wrong.
std::string picture_figures(const Picture& picture);
/// The share of samples that were at least so fast.
std::string distribution_figure(const Timing& timing);
/// A roofline for each device with measured cases that state their work.
std::string roofline_figures(const std::vector<Result>& results);
/// For each param, the times of all variants against its values.
std::string landscape_figures(const Tuning& tuning);

}  // namespace clrun
