#pragma once

#include <sys/stat.h>

#include "core/platform/descriptor.hpp"

// What Linux and macOS do in different ways, for this folder alone. No child inherits what these open.
namespace clrun {

Descriptor nameless_file();
Ends private_pipe();
Ends private_sockets();
/// For recvmsg().
extern const int private_receipt;
/// For open(), of what is no plain file. Opening a pipe for reading would wait for a writer.
extern const int without_opening;

/// A file for writing that gets its name only later, or none where that cannot be.
Descriptor unnamed_file_in(const std::string& folder, mode_t mode);
int64_t nanoseconds_of_change(const struct stat& status);

/// Without SIG. Empty if it has none.
std::string name_of_signal(int signal);
void end_with_parent();
/// What a killed child leaves behind then comes to this process, and not to an init that may never wait for it.
void adopt_orphans();

}  // namespace clrun
