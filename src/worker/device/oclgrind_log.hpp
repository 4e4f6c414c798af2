#pragma once

#include <compare>
#include <optional>
#include <set>
#include <string>
#include <vector>

// Oclgrind exits 0 whatever it finds, so its log is read.
namespace clrun {

/// One message: a heading, and indented lines below it.
struct OclgrindMessage {
  /// As the compiler has it.
  struct Place {
    std::string file;
    size_t line = 0;
    size_t column = 0;
    auto operator<=>(const Place&) const = default;  // NOLINT(*-use-nullptr): clang-tidy 14 misreads this
  };
  /// A byte of global memory.
  struct Address {
    uint64_t buffer = 0;  ///< Oclgrind's own number for it.
    int64_t offset = 0;

    static Address of(uint64_t pointer);
  };

  std::string heading;  ///< In lower case, and without an address.
  std::optional<Address> address;
  std::string kernel;
  std::string instruction;
  std::set<Place> places;
  /// Set if Oclgrind itself has failed: the file of its own source that gave up. `heading` then says why.
  std::string failed_in;
};

struct OclgrindLog {
  std::vector<OclgrindMessage> messages;
  bool is_cut_short = false;  ///< It has found more than it would write.
};

OclgrindLog parse_oclgrind_log(std::string_view lines);

/// The path that Oclgrind is to write to.
std::string oclgrind_log_path();
/// What it writes during the life of this is left out, if `is_wanted`: a reference's faults are not the kernel's.
class UnheardFindings {
 public:
  explicit UnheardFindings(bool is_wanted);
  UnheardFindings(const UnheardFindings&) = delete;
  UnheardFindings& operator=(const UnheardFindings&) = delete;
  ~UnheardFindings();

 private:
  bool is_wanted_;
};

/// What it has written since the last call.
OclgrindLog read_oclgrind_log();

}  // namespace clrun
