#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

// Files and folders, and who may read them.
namespace clrun {

enum class Readers { usual, owner };

/// Puts a file of `parts` in place at once. One that it replaces keeps its mode, and `readers` is for a new one. Where
/// the file system can, the draft has no name, so nothing is left if this process is killed.
void replace_file(const std::string& path, std::initializer_list<std::string_view> parts, Readers readers);

/// Makes a folder that only this user can enter, or makes it so if it is there and this user's.
void make_private_folder(const std::string& path);

/// False also if it is not there.
bool is_own(const std::string& path);
bool have_same_owner(const std::string& a, const std::string& b);

}  // namespace clrun
