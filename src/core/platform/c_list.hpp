#pragma once

#include <string>
#include <vector>

namespace clrun {

/// Pointers to the texts and then a null, as `argv` has them.
inline std::vector<char*> c_list_of(std::vector<std::string>& texts) {
  std::vector<char*> list;
  list.reserve(texts.size() + 1);
  for (std::string& text : texts) list.push_back(text.data());
  list.push_back(nullptr);
  return list;
}

}  // namespace clrun
