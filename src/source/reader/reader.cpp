#include "source/reader/reader.hpp"

#include <fmt/format.h>

#include <array>
#include <memory>
#include <optional>

#include "core/platform/system.hpp"
#include "source/reader/nodes.hpp"

namespace clrun::tree {
namespace {

// No file has these paths. Clang finds a header in memory only by a whole one.
constexpr const char* base_path = is_windows ? "C:/clrun/opencl-c-base.h" : "/clrun/opencl-c-base.h";
constexpr const char* full_path = is_windows ? "C:/clrun/opencl-c.h" : "/clrun/opencl-c.h";

Tree parse_with(const Query& query, int version, Strings options) {
  options.push_back(fmt::format("-cl-std=CL{:.1f}", version / 100.0));
  append(options, {"-x", "cl", "-cl-no-stdinc", "-nostdinc", "-ferror-limit=0", "-w", "-fbracket-depth=2048"});
  append(options, query.options);
  std::vector<const char*> words;
  for (const std::string& option : options) words.push_back(option.c_str());
  const auto unsaved = [](const char* name, std::string_view text) {
    return CXUnsavedFile{name, text.data(), static_cast<unsigned>(text.size())};
  };
  std::array files{unsaved("/clrun/main.cl", query.text), unsaved(base_path, base_header()),
                   unsaved(full_path, full_header())};
  const std::unique_ptr<void, void (*)(void*)> index(clang_createIndex(0, 0), clang_disposeIndex);
  const std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit(
      clang_parseTranslationUnit(index.get(), files[0].Filename, words.data(), static_cast<int>(words.size()),
                                 files.data(), files.size(), CXTranslationUnit_KeepGoing),
      clang_disposeTranslationUnit);
  Tree tree = unit ? tree_of(unit.get(), query) : Tree{{}, {}, "Clang refuses its options"};
  tree.version = version;
  return tree;
}

}  // namespace

Tree parse(const Query& query) {
  std::optional<Tree> first;
  // The full header takes several times as long, and has the functions of more extensions.
  for (const Strings& header :
       {Strings{"-include", base_path, "-Xclang", "-fdeclare-opencl-builtins"}, Strings{"-include", full_path}}) {
    for (const int version : query.versions) {
      Tree tree = parse_with(query, version, header);
      if (tree.error.empty()) return tree;
      if (!first) first = std::move(tree);
    }
  }
  return std::move(first).value_or(Tree());
}

}  // namespace clrun::tree
