#include <filesystem>
#include <random>

#include "core/base/files.hpp"
#include "fuzz/readers.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

/// Files whose names start with "good" must be read, and the others refused. Each is also cut short and damaged, which
/// must end in one of the two.
void replay(const std::string& kind, void (*read)(const std::string&)) {
  constexpr int damages = 40;
  size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(CLRUN_TESTS_FOLDER "/fuzz/corpus/" + kind)) {
    const std::string bytes = read_file(file.path(), 1 << 20);
    const std::string outcome = error_of([&] { read(bytes); });
    CAPTURE(file.path(), outcome);
    CHECK((outcome == "no error") == file.path().filename().string().starts_with("good"));
    std::mt19937_64 random(bytes.size());
    for (int i = 0; i < damages; ++i) {
      std::string damaged = i % 4 == 0 ? bytes.substr(0, 1 + random() % bytes.size()) : bytes;
      damaged[random() % damaged.size()] = bytes[random() % bytes.size()];
      CAPTURE(damaged);
      CHECK_NOTHROW(error_of([&] { read(damaged); }));
    }
    ++files;
  }
  CHECK(files >= 4);
}

}  // namespace

TEST_CASE("the fuzzers' corpus is read or refused") {
  replay("job", readers::job);
  replay("expression", readers::expression);
  replay("npy", readers::npy);
  replay("npz", readers::npz);
  replay("mtx", readers::mtx);
  replay("csv", readers::csv);
}

}  // namespace clrun::test
