#include "capture/layer/listener.hpp"

#include <filesystem>
#include <thread>

#include "capture/spool/files.hpp"

namespace clrun::layer {
namespace {

struct Listener {
  std::string path;  ///< It is there for as long as clrun lives.
  SharedFile file{path};
};

const Listener* listener = nullptr;

}  // namespace

bool find_listener() {
  const char* path = std::getenv(spool::ledger_variable);
  if (path == nullptr) return false;
  try {
    listener = new Listener{path};
  } catch (const std::exception&) {
    return false;
  }
  if (listener->file.bytes().size() != sizeof(spool::Ledger) || ledger().format != spool::Ledger::current_format)
    return false;
  ++ledger().processes;
  return true;
}

spool::Ledger& ledger() { return *reinterpret_cast<spool::Ledger*>(listener->file.bytes().data()); }

std::string spool_path(uint64_t number, std::string_view ending) {
  return spool::path_in(ledger().folder.data(), number, ending);
}

bool or_end_capture(uint64_t launch, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::system_error& error) {
    ledger().end(error.code().value(), launch);
  } catch (const std::exception&) {
    ledger().end(ENOMEM, launch);
  }
  return false;
}

bool await_listener(const std::function<bool()>& has_come) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  std::error_code ignored;
  while (!has_come()) {
    if (ledger().has_ended() || std::chrono::steady_clock::now() > deadline ||
        !std::filesystem::exists(listener->path, ignored))
      return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

}  // namespace clrun::layer
