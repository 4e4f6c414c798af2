#include <locale>

#include "core/platform/windows/handles.hpp"

// The standard library of GCC 12.2 writes a path as UTF-8, but reads one as Latin-1. The linker puts this in the place
// of the function that it reads with, std::codecvt<wchar_t, char, mbstate_t>::do_in.
extern "C" std::codecvt_base::result __wrap__ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_(
    const void* /*self*/, std::mbstate_t& /*state*/, const char* from, const char* from_end, const char*& from_next,
    wchar_t* to, wchar_t* to_end, wchar_t*& to_next) {
  to_next =
      to + MultiByteToWideChar(CP_UTF8, 0, from, static_cast<int>(from_end - from), to, static_cast<int>(to_end - to));
  from_next = from_end;
  return std::codecvt_base::ok;
}
