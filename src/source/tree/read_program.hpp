#pragma once

#include <map>

#include "source/text/handover.hpp"
#include "source/tree/dialect.hpp"
#include "source/tree/tree.hpp"

namespace clrun {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

/// What Clang has made of a program.
struct ClangOutput {
  TextPairs aliases;  ///< See CompilerPaths.
  Strings texts;      ///< Preprocessed: the main one, and then those that are linked.
  std::string tree;
};

/// A program after preprocessing, with its syntax tree. The standard macros, such as FLT_MAX, are left for the driver.
/// The parts of a linked program are read as one.
class ReadProgram {
 public:
  /// Only the functions that `kernels` reach are read, or with none all. It is an Error if Clang cannot be run.
  ReadProgram(const Source& source, const Dialect& dialect, const Strings& kernels, bool uses_cache,
              ClangOutput* to_keep = nullptr);
  ReadProgram(const ReadProgram&) = delete;
  ReadProgram& operator=(const ReadProgram&) = delete;
  ~ReadProgram() = default;

  /// Where the user wrote what stands at an offset of `text`. For what a macro has made, that is its use.
  [[nodiscard]] std::optional<SourcePlace> place_of(size_t offset) const;
  [[nodiscard]] std::string text_of(const tree::Node& node) const {
    return text.substr(node.from, node.to - node.from);
  }

  /// A token of `text`, with its places as the compiler names them.
  struct Token {
    size_t offset;
    size_t length;
    FilePlace spelling;  ///< For one that a macro has made, in that macro or in its argument.
    FilePlace use;       ///< Of the outermost such macro.
  };
  /// This runs the preprocessor again. `paths` is set to tell what its names mean.
  [[nodiscard]] std::vector<Token> tokens(CompilerPaths& paths) const;
  [[nodiscard]] const Source& source() const { return source_; }
  /// The files that the preprocessor has entered, by their true paths.
  [[nodiscard]] const Strings& included() const { return included_; }

  std::string text;
  tree::Tree tree;
  std::string error;  ///< The first that Clang has with what was read, and its place. What it is about is left out.

 private:
  ClangOutput run_clang_here(const Strings& kernels, bool uses_cache);
  void take_texts(const ClangOutput& output);
  void take_lines(std::string_view preprocessed, const Source& unit);

  struct Line {
    std::string file;
    size_t number;
    const Source* unit;
  };

  const Source& source_;
  Dialect dialect_;
  CompilerPaths paths_;
  Strings included_;
  std::map<size_t, Line> lines_;  ///< By their offsets.
};

}  // namespace clrun
