#pragma once

#include <string>
#include <vector>

// The manual page and the shells' completions, made from the options themselves.
namespace clrun {

struct OptionHelp {
  std::string group;
  std::vector<std::string> names;
  std::string value;  ///< What its value is called; empty for a flag.
  std::string description;
};

/// `epilogue` has headings that end in a colon, with indented lines below them.
std::string man_page(const std::vector<OptionHelp>& options, std::string_view summary, std::string_view epilogue);

/// For bash, zsh or fish.
std::string completion_script(const std::vector<OptionHelp>& options, std::string_view shell);

}  // namespace clrun
