#pragma once

#include "core/data/formats.hpp"
#include "job/job.hpp"

namespace clrun {

/// For --save. Returns a warning if the format cannot hold some of the values.
std::optional<std::string> save_buffer(const std::string& buffer, const DataFile& file, const Layout& layout,
                                       const std::byte* data, bool uses_cache);

/// Does Errand::clear_to_save, so that a file is never sent to the host that would write over it.
void clear_to_save(std::string_view errand, const Job& job);

}  // namespace clrun
