#pragma once

#include "cli/command.hpp"
#include "core/base/amounts.hpp"

// Reads the values of single options. What cannot be read is refused, with the form that is wanted.
namespace clrun {

/// NAME=VALUE
Setting read_setting(std::string_view option, const std::string& text);
/// Refuses a macro or a folder that cannot be.
void add_compiler_word(const std::string& word, Strings& words);
/// 64 or 16,16
std::vector<size_t> read_extents(std::string_view option, std::string text);
/// host or device
CheckOn read_check_on(std::string_view text);
/// "5..9", "5..", "..9" or "5", as the first and the one after the last.
std::pair<uint64_t, uint64_t> read_launches(std::string_view text);
/// K/N
void read_shard(std::string_view text, Command& options);
/// A count of variants, or a time with its unit.
void read_budget(std::string_view text, Command& options);

/// A name for ssh.
std::string read_host(std::string_view option, std::string_view text);
/// For --against.
Against read_against(const std::string& text);

}  // namespace clrun
