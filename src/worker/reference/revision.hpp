#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "core/protocol/errands.hpp"
#include "job/job.hpp"

namespace clrun {

/// The files of a git repository as they were at one commit. Those that are asked for are copied into a scratch folder,
/// each under its own path from the root, so that headers lie as they did. For a worker on a host, that is done at
/// home.
class Revision {
 public:
  /// `name` is anything that git takes for a commit, in the repository that holds `folder`.
  Revision(const std::string& folder, const std::string& name, Disk& disk);

  /// Where the file or folder that is `path` in the working tree lies. A file that git does not keep, since it is
  /// ignored or outside the repository, is as it is now.
  std::string copy_of(const std::string& path);
  /// The same for a job's own file. Of that only the code counts as a source, so its reader says whether that differs.
  std::string copy_of_job(const std::string& path);
  /// The answer to Errand::copy_from_revision.
  std::string copy_for_host(const std::string& path);
  void note_difference() { differs_ = true; }

  [[nodiscard]] const std::string& commit() const { return top_.commit; }
  /// Whether any source or header that was asked for is otherwise in the working tree.
  [[nodiscard]] bool differs() const { return differs_; }

  struct Copy {
    std::string path;
    bool differs = false;
  };

 private:
  struct Entry {
    enum class Kind { file, link, folder, submodule };
    Kind kind;
    std::string object;
  };
  struct Tree {
    std::string folder;
    std::string commit;
    std::map<std::string, Entry> entries;  ///< By their paths from the root.

    [[nodiscard]] const Entry* find(const std::string& path) const {
      const auto found = entries.find(path);
      return found == entries.end() ? nullptr : &found->second;
    }
  };

  const Copy& find_copy(const std::string& path);
  Copy make_copy(const std::string& path);
  static Tree tree_of(const std::string& folder, const std::string& commit);
  /// The repository's own, or a submodule's.
  const Tree& tree_with(const std::string& path);
  /// If a path was a link then. One that git did not keep is as it is now.
  std::optional<std::string> target_of(const std::string& path);
  /// With every link followed as it was then.
  std::filesystem::path resolve(const std::filesystem::path& path, size_t links_left);
  std::optional<std::string> text_of(const std::string& path);

  Disk& disk_;
  Tree top_;
  std::map<std::string, Tree> submodules_;
  std::string mirror_;
  std::map<std::string, Copy> copies_;
  bool differs_ = false;
};

/// `job` with the sources, headers and code of a revision. `overrides` choose among its text params.
Job job_at(const std::shared_ptr<Revision>& revision, Job job, const std::vector<Param>& overrides);

/// Which of the keys that a comparison takes from today's job were different.
struct OtherKeys {
  bool params = false;
  bool launches = false;  ///< Their sizes or arguments, or the sources, defines or options of their programs.
};
OtherKeys other_keys_at(Revision& revision, const Job& job);

}  // namespace clrun
