#pragma once

#include "source/text/c_tokens.hpp"
#include "source/text/headers.hpp"

// Functions as they can be told from tokens, with no preprocessor.
namespace clrun {

/// The definition of a function, as a stretch of one text's code.
struct Definition {
  std::string name;
  size_t first, end;
};

std::vector<Definition> definitions_in(const CTokens& code);

/// Where a `return;` can be put so that a driver still reads a kernel, and makes no code of it. This gives an offset
/// for each kernel of `text` that is not `launched`, and that none of `all` texts names again.
std::vector<size_t> starts_of_idle_kernels(const SourceText& text, const std::deque<SourceText>& all,
                                           const Strings& launched);

}  // namespace clrun
