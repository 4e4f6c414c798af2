#pragma once

#include <array>
#include <atomic>

#include "capture/spool/records.hpp"
#include "core/platform/shared_file.hpp"

// The files of the spool. The layer makes each under another name first, and clrun removes it once it has taken it.

namespace clrun::spool {

constexpr const char* program_ending = ".program";
constexpr const char* launch_ending = ".launch";

/// The numbers of the files with an ending, ascending.
std::vector<uint64_t> numbers_in(const std::string& folder, std::string_view ending);
std::string path_in(const std::string& folder, uint64_t number, std::string_view ending);

void write_program(const std::string& path, const Program& program);
Program read_program(const std::string& path);

/// A launch, with room for its memory as it is before and after. The driver itself fills that and then sets a mark, by
/// commands in the program's queue. So nothing waits, and the file is true whenever the program ends.
class LaunchFile {
 public:
  enum Side : uint8_t { before, after };
  enum Fate : uint8_t {
    usual,
    refused,     ///< The driver did not take the launch.
    unreadable,  ///< It did not take a copy.
    failed,      ///< It has taken all, and given up later.
  };
  struct Marks {
    std::array<std::atomic<uint8_t>, 2> is_filled;
    std::atomic<Fate> fate;
  };

  LaunchFile(const std::string& path, Launch record);
  explicit LaunchFile(const std::string& path);

  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] Marks& marks() const { return *reinterpret_cast<Marks*>(file_.bytes().data()); }
  [[nodiscard]] std::span<std::byte> contents(size_t memory, Side side) const;

 private:
  Launch launch_;
  SharedFile file_;
};

/// What a launch counts for in Ledger::spooled_bytes.
uint64_t bytes_of(const Launch& launch);

}  // namespace clrun::spool
