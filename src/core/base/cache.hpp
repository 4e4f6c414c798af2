#pragma once

#include <optional>
#include <string>
#include <string_view>

/// What clrun keeps between runs. Nothing depends on it: an entry that is damaged reads as missing, and one that cannot
/// be written is dropped. Each kind of entry has a folder of bounded size, which only this user can read.
namespace clrun::cache {

std::string folder();
/// The bytes of one kind that outlast a pruning.
size_t room();

/// Whether read() is likely to find it.
bool has(std::string_view kind, std::string_view key);
std::optional<std::string> read(std::string_view kind, std::string_view key);
void write(std::string_view kind, std::string_view key, std::string_view value);

}  // namespace clrun::cache
