#pragma once

#include "job/job.hpp"

// An entry of a capture is a file, or a folder of them, that is named after its contents.
namespace clrun {

/// Those of an entry's files add up to the one in its name. `ending` follows that name in the file's. The ends of lines
/// do not count in a text, since git and editors change them.
uint64_t digest_in_entry(const std::string& ending, std::string_view head, std::string_view body);
std::string digest_text(uint64_t digest);

/// Whether an entry still holds what it is named after.
bool is_as_stored(const std::string& path);

/// Refuses a job whose captured source has been edited, as a search and replace would. Its kernel would seem unchanged.
void require_captured_source(const Job& job);

}  // namespace clrun
