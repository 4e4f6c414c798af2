#pragma once

#include "report/result.hpp"

// Pieces of the HTML report.
namespace clrun {

/// The head, with the styles and the script of the filter.
std::string_view page_start();

/// `text` is escaped.
std::string element(std::string_view tag, std::string_view text, std::string_view css_class = "");

// Source with notes beside it.
std::string explanation_html(const Explanation& explanation);
std::string profile_html(const Result& result);

}  // namespace clrun
