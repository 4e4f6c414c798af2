#include <system_error>

#include "core/platform/foreground.hpp"
#include "core/platform/library.hpp"
#include "core/platform/shared_file.hpp"

// Captures and C references need these. They are refused on other systems before it comes to that.
namespace clrun {
namespace {

[[noreturn]] void lack_it() { throw std::system_error(std::make_error_code(std::errc::function_not_supported)); }

}  // namespace

ForegroundProcess::ForegroundProcess(std::vector<std::string>, const std::vector<std::string>&, void (*)(), bool) {
  lack_it();
}
std::optional<Ending> ForegroundProcess::ending() { lack_it(); }
bool ForegroundProcess::was_interrupted() { return false; }
int ForegroundProcess::end_alike() { lack_it(); }

SharedFile::SharedFile(const std::string&, size_t) { lack_it(); }
SharedFile::SharedFile(const std::string&) { lack_it(); }

std::string path_of_library(const char*) { lack_it(); }
std::string_view attaching_code() { lack_it(); }

bool init_collects_orphans() { return true; }

}  // namespace clrun
