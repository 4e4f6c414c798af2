#pragma once

#include "core/base/text.hpp"

namespace clrun {

/// A compiler's options, one to a word: "-D X -I 'a b' -w" gives "-DX", "-Ia b" and "-w". A bare -D or -I at the end is
/// refused.
Strings compiler_words_in(std::string_view options);

/// The OpenCL C version that -cl-std asks for, as 120 or 300; 0 if it is not given.
int language_version_in(const Strings& words);

}  // namespace clrun
