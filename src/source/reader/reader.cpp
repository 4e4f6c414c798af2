#include "source/reader/reader.hpp"

#include <array>
#include <memory>

#include "source/reader/nodes.hpp"

namespace clrun::tree {
namespace {

Tree parse_with(const Query& query, Strings options) {
  append(options, {"-x", "cl", "-cl-no-stdinc", "-nostdinc", "-ferror-limit=0", "-w", "-fbracket-depth=2048"});
  append(options, query.options);
  std::vector<const char*> words;
  for (const std::string& option : options) words.push_back(option.c_str());
  std::array<CXUnsavedFile, 3> files{{{"/clrun/main.cl", query.text.data(), query.text.size()},
                                      {"/clrun/opencl-c-base.h", base_header().data(), base_header().size()},
                                      {"/clrun/opencl-c.h", full_header().data(), full_header().size()}}};
  const std::unique_ptr<void, void (*)(void*)> index(clang_createIndex(0, 0), clang_disposeIndex);
  const std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit(
      clang_parseTranslationUnit(index.get(), files[0].Filename, words.data(), static_cast<int>(words.size()),
                                 files.data(), files.size(), CXTranslationUnit_KeepGoing),
      clang_disposeTranslationUnit);
  return unit ? tree_of(unit.get(), query) : Tree{{}, {}, "Clang refuses its options"};
}

}  // namespace

Tree parse(const Query& query) {
  Tree tree = parse_with(query, {"-include", "/clrun/opencl-c-base.h", "-Xclang", "-fdeclare-opencl-builtins"});
  // The full header takes several times as long, and has the functions of more extensions.
  return tree.error.empty() ? std::move(tree) : parse_with(query, {"-include", "/clrun/opencl-c.h"});
}

}  // namespace clrun::tree
