#pragma once

#include <optional>
#include <string>
#include <string_view>

/// What clrun keeps between runs. Nothing depends on it: an entry that is damaged reads as missing, and one that cannot
/// be written is dropped.
namespace clrun::cache {

/// $CLRUN_CACHE_DIR, else clrun under $XDG_CACHE_HOME or ~/.cache.
std::string folder();

/// Where the entry for `key` lies. The folder for its `kind` is made if it can be.
std::string path_for(std::string_view kind, std::string_view key);

std::optional<std::string> read(std::string_view kind, std::string_view key);
void write(std::string_view kind, std::string_view key, std::string_view value);

}  // namespace clrun::cache
