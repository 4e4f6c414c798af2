#pragma once

#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/platform/disk.hpp"

// What a worker on another machine has done on the user's, its home, because that takes their files or their tools.
namespace clrun {

enum class Errand : uint8_t {
  // Files.
  look_up,
  fetch,
  clear_to_save,
  write,
  make_folder,
  hand_back,
  // Tools. Which file, function or revision is meant follows from the request, and is never the worker's choice.
  read_with_clang,
  open_revision,
  copy_from_revision,
  build_c,
  run_c,
  has_python,
  ask_python,
  // For Task::give_results.
  take_question,
  fetch_start,
  give_result,
};

/// Nobody waits for these to be done.
constexpr bool is_unanswered(Errand errand) { return errand == Errand::hand_back || errand == Errand::give_result; }

using FileList = std::vector<const Descriptor*>;

class Home {
 public:
  Home() = default;
  Home(const Home&) = delete;
  Home& operator=(const Home&) = delete;
  virtual ~Home() = default;

  /// `files` go along, and come back as the errand has left them. What is thrown there is thrown here.
  virtual std::string ask(Errand errand, std::string bytes = {}, const FileList& files = {}) = 0;
  /// Without fetching it. 0 if it is not there.
  virtual uint64_t digest_of_file(const std::string& path) = 0;
};

/// Null if the disk is this machine's.
inline Home* home_of(Disk& disk) { return dynamic_cast<Home*>(&disk); }

/// A question about a path, with its answer.
struct LookUp {
  enum class Kind : uint8_t { facts, real_path, digest, contents };
  Kind kind = Kind::facts;
  std::string path;

  FileFacts facts = {};
  std::string whole_path = {};
  uint64_t digest = 0;
  bool is_source = false;  ///< A compiler may look for it.
  int error = 0;           ///< Of std::generic_category().
};

/// It follows each request, and saves the errands for what the case is known to need.
struct Parcel {
  static constexpr size_t largest_file = size_t{256} << 10;
  static constexpr size_t most_bytes_kept = size_t{16} << 20;

  std::vector<LookUp> look_ups;
  Strings contents;            ///< Of those small files that the worker has not had yet.
  bool starts_afresh = false;  ///< The worker may drop those that it has had.
};

/// An errand or its answer.
struct ErrandNote {
  Errand errand = Errand::look_up;
  std::string bytes;
  std::vector<uint64_t> file_sizes = {};
  // In an answer, what has been thrown: an Error whose message is `bytes`, or a std::system_error.
  std::optional<Status> status = {};
  std::vector<Finding> findings = {};
  int error = 0;
};

/// One end of one errand. Of a file, only the blocks travel that the other end has otherwise, and at first it has
/// zeros.
class ErrandEnd {
 public:
  /// Both throw if the other end is gone.
  ErrandEnd(std::function<void(const std::string&)> send, std::function<std::string()> receive)
      : send_(std::move(send)), receive_(std::move(receive)) {}

  void send(ErrandNote note, const FileList& files);
  /// Follows the receipt of a note.
  void receive_files(const ErrandNote& note, const FileList& files);

 private:
  struct BlockPlace {
    uint64_t file, offset;
    bool operator<(const BlockPlace& other) const {
      return std::tie(file, offset) < std::tie(other.file, other.offset);
    }
  };

  std::function<void(const std::string&)> send_;
  std::function<std::string()> receive_;
  std::map<BlockPlace, uint64_t> digests_;  ///< Of the blocks that have come.
};

}  // namespace clrun
