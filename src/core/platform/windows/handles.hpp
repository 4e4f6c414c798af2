#pragma once

#include <windows.h>

#include <filesystem>

#include "core/platform/descriptor.hpp"

// A Descriptor is one of the C library's, since that is how libuv hands files to a child. For this folder alone.
namespace clrun {

HANDLE handle_of(const Descriptor& file);
/// Takes it over. None for an invalid one.
Descriptor descriptor_of(HANDLE handle);

/// Like require_success(), for a call that leaves its cause with GetLastError().
void require_call(bool succeeded, const char* doing);

/// For the name of a file or a pipe. No other call gives the same, in any process that is running.
std::string unique_word();

/// Others may write, rename or remove the file meanwhile, as on other systems. None if it cannot be opened.
Descriptor open_handle(const std::filesystem::path& path, DWORD access, DWORD creation, DWORD flags = 0);

/// The end that is kept can be waited for by await_readable().
Ends open_named_pipe(DWORD direction);
// These wait until some bytes have moved. 0 means that the other side is gone.
size_t read_some(const Descriptor& pipe, std::span<char> room);
size_t write_some(const Descriptor& pipe, std::string_view bytes);

}  // namespace clrun
