#pragma once

#include <cstdint>
#include <string_view>

// Amounts as users type them. What is none is refused, as a value of `option`.
namespace clrun {

uint64_t read_count(std::string_view option, std::string_view text, uint64_t least);
/// "30", "30s" or "2m"
double read_seconds(std::string_view option, std::string_view text);
/// "500M" or "16GiB"
uint64_t read_bytes(std::string_view option, std::string_view text);
/// "10%", "10" or "0.1", as a fraction.
double read_percentage(std::string_view option, std::string_view text);

}  // namespace clrun
