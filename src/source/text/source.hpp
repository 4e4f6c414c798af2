#pragma once

#include "job/job.hpp"
#include "source/text/parameter_types.hpp"

namespace clrun {

/// A program for a driver, whose preprocessor does all the work: one main text, and the files that this may include.
///
///     #define TILE 16              the job's defines
///     #line 1 "clrun-line-2"       makes __LINE__ count from the start of a source; the name says where that is
///     #include "clrun-file-1"      was "util.h"; a Handover puts the path in
///     kernel void ...
struct Source {
  struct File {
    std::string name;  ///< As the user knows it.
    std::string path;  ///< From the root.
    std::string text;  ///< Out of its raw strings.
    /// What the driver reads instead, if the file would not do: it is a raw string, say, or includes one.
    std::optional<std::string> stand_in;
  };
  struct Line {
    FilePlace start;
    std::string text;  ///< As the user wrote it.
    bool operator==(const Line&) const = default;
  };

  /// A source, or a job's code, that is joined into the main text.
  struct Piece {
    std::string text;
    size_t first_line;  ///< An index into `lines`.
    size_t lines;
  };

  /// SPIR-V, or a driver's binary.
  struct Compiled {
    std::string spirv_version;  ///< Empty for a binary.
    bool has_variables = false;
    std::map<uint32_t, std::string> constants;  ///< The bytes of each, by its id.
  };

  std::string text;
  std::optional<Compiled> compiled;  ///< Set if `text` is that.
  std::vector<Line> lines;           ///< Of the main text.
  std::vector<Piece> pieces;
  std::vector<File> files;
  Strings folders;  ///< For the driver to search; none if nothing is included.
  Strings missing;  ///< Files that would be read if they were there.
  std::vector<TypeName> parameter_types;
  std::vector<Source> linked;
  Disk* disk = &local_disk();   ///< Of `files` and `folders`.
  std::string options_to_link;  ///< For one of those, what it is compiled with.
  /// See HeaderSearch.
  bool is_incomplete = false;
  bool is_shadowed = false;

  /// Adds a line of clrun's own to the main text.
  void append_line(std::string_view line);
  /// Changes with any file that is included; 0 if none is.
  [[nodiscard]] uint64_t digest_of_headers() const;
  /// Whether the files still hold what was read from them.
  [[nodiscard]] bool is_current() const;
  [[nodiscard]] bool may_keep_state() const;
  /// Anywhere in the user's text or files.
  [[nodiscard]] bool mentions(std::string_view part) const;
  /// Those of `files` and `missing`.
  [[nodiscard]] Strings file_names() const;
  [[nodiscard]] Strings paths() const;

  /// What stands for the path of a file, in quotes.
  static std::string placeholder(size_t file);
  /// The line that, as line `line` of the main text, starts the count again.
  static std::string line_directive(size_t line);
  /// The line of the main text that a driver means by a line of the file `name`.
  static size_t line_in_text(std::string_view name, size_t line);
};

constexpr std::string_view renamed_image_prefix = "image2d_t_";

struct TextEdit {
  size_t from, to;
  std::string text;
};

struct SourceUse {
  const TextFile& job;
  Strings kernels;  ///< That will be launched; an empty name is the only one.
  /// PoCL knows images and samplers only by the names of their types, so there typedefs of them are seen through.
  bool spells_out_opaque_types = false;
  /// The other kernels then return at once, so that a driver spends little on them.
  bool empties_other_kernels = false;
  /// Its sources are then included, so that a driver calls them by their names and not as it does the main text.
  bool is_linked = false;
  std::string_view preamble = {};  ///< Lines of clrun's own to go first.
  /// If it is set, it gives changes to each text of the user's.
  std::function<std::vector<TextEdit>(const std::string& text)> edits_for = nullptr;
};

/// The #define lines for the -D among some options.
std::string definitions_among(const Strings& options);

Source assemble_source(const BuildSpec& program, const std::string& defines, const SourceUse& use);

}  // namespace clrun
