#include "source/text/ptx.hpp"

#include <regex>

#include "core/base/text.hpp"

namespace clrun {

size_t local_bytes_in_ptx(std::string_view ptx, std::string_view kernel) {
  // A line reads: .shared .align 16 .b8 k_$_tile[4096];
  static const std::regex variable(R"(\.shared \.align \d+ \.[a-z](\d+) (\w+?)_\$_[\w$]+(?:\[(\d+)\])?;)");
  size_t bytes = 0;
  for (const std::string_view line : split(ptx, '\n')) {
    std::match_results<std::string_view::const_iterator> parts;
    if (line.find(".shared .align") == std::string_view::npos ||
        !std::regex_search(line.begin(), line.end(), parts, variable) || parts.str(2) != kernel)
      continue;
    bytes += std::stoul(parts[1]) / 8 * (parts[3].matched ? std::stoul(parts[3]) : 1);
  }
  return bytes;
}

}  // namespace clrun
