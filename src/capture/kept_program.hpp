#pragma once

#include "capture/spool/records.hpp"
#include "core/base/text.hpp"
#include "job/job.hpp"

namespace clrun {

/// A source with all that it includes, in a tree of folders that can be put anywhere. The source is at its root.
struct KeptSource {
  std::string text;
  std::vector<spool::NamedText> headers;  ///< By their paths in the tree.
  Strings folders;                        ///< Of the tree, to search.
  Strings words;                          ///< The other options; see compiler_words_in().
  bool may_keep_state = false;
  Strings origins = {};  ///< For each header, the file that it was read from.

  auto fields() { return std::tie(text, headers, folders, words, may_keep_state, origins); }
};

/// A program that no longer depends on any file.
struct KeptProgram {
  /// The cache holds such programs, so this must change with their fields.
  static constexpr int format = 2;
  enum class Form : uint8_t { sources, spirv, binary };

  Form form = Form::sources;
  std::vector<KeptSource> sources;  ///< Each is compiled by itself. For the other forms, one holds the bytes.
  std::vector<spool::NamedText> constants;
  std::string obstacle;  ///< Why it could not be kept, if so.

  /// Of the file of a module.
  [[nodiscard]] std::string ending() const { return form == Form::spirv ? ".spv" : ".bin"; }

  auto fields() { return std::tie(form, sources, constants, obstacle); }
};

/// Reads the headers of a source as they are now. `scratch` is a folder that can be made for a while.
KeptSource keep_source(const spool::Program& program, const std::string& scratch);

/// The same for the program of a job, which is OpenCL C.
std::vector<KeptSource> keep_sources(const BuildSpec& program, const std::string& job_path);

}  // namespace clrun
