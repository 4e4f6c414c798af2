#include <algorithm>
#include <cmath>

#include "core/platform/windows/handles.hpp"

namespace clrun {
namespace {

HANDLE event_of_thread() {
  thread_local const std::unique_ptr<void, decltype(&CloseHandle)> event(CreateEventW(nullptr, TRUE, FALSE, nullptr),
                                                                         CloseHandle);
  return event.get();
}

/// Starts a transfer, and waits for it. That suits both ends of a pipe.
size_t transfer(const Descriptor& pipe, size_t most, const auto& start) {
  OVERLAPPED progress{};
  progress.hEvent = event_of_thread();
  DWORD size = 0;
  if (start(static_cast<DWORD>(std::min<size_t>(most, 1U << 30)), &size, &progress)) return size;
  return GetLastError() == ERROR_IO_PENDING && GetOverlappedResult(handle_of(pipe), &progress, &size, TRUE) ? size : 0;
}

/// Its end counts too.
bool has_news(const Descriptor* pipe) {
  DWORD waiting = 0;
  return *pipe && (!PeekNamedPipe(handle_of(*pipe), nullptr, 0, nullptr, &waiting, nullptr) || waiting > 0);
}

}  // namespace

Ends open_named_pipe(DWORD direction) {
  constexpr DWORD room = 1U << 16;
  const std::filesystem::path name = R"(\\.\pipe\clrun-)" + unique_word();
  Descriptor server =
      descriptor_of(CreateNamedPipeW(name.c_str(), direction | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                     PIPE_REJECT_REMOTE_CLIENTS, 1, room, room, 0, nullptr));
  require_call(static_cast<bool>(server), "open a pipe");
  Descriptor client = open_handle(
      name, GENERIC_WRITE | (direction == PIPE_ACCESS_DUPLEX ? GENERIC_READ : FILE_READ_ATTRIBUTES), OPEN_EXISTING);
  require_call(static_cast<bool>(client), "open a pipe");
  return {std::move(server), std::move(client)};
}

size_t read_some(const Descriptor& pipe, std::span<char> room) {
  return transfer(pipe, room.size(), [&](DWORD most, DWORD* size, OVERLAPPED* progress) {
    return ReadFile(handle_of(pipe), room.data(), most, size, progress);
  });
}

size_t write_some(const Descriptor& pipe, std::string_view bytes) {
  return transfer(pipe, bytes.size(), [&](DWORD most, DWORD* size, OVERLAPPED* progress) {
    return WriteFile(handle_of(pipe), bytes.data(), most, size, progress);
  });
}

Ends open_pipe() { return open_named_pipe(PIPE_ACCESS_INBOUND); }

std::string_view read_waiting(Descriptor& pipe, std::span<char> room) {
  if (!has_news(&pipe)) return {};
  const size_t size = read_some(pipe, room);
  if (size == 0) pipe = Descriptor();
  return {room.data(), size};
}

// A read of no bytes ends when there are some.
bool await_readable(const std::vector<const Descriptor*>& descriptors, double seconds) {
  if (const bool has_any = std::ranges::any_of(descriptors, has_news); has_any || seconds <= 0) return has_any;
  std::vector<OVERLAPPED> reads(descriptors.size());
  std::vector<size_t> pending;
  ResetEvent(event_of_thread());
  for (size_t index = 0; index < descriptors.size(); ++index) {
    char nothing = 0;
    reads[index].hEvent = event_of_thread();
    if (*descriptors[index] && !ReadFile(handle_of(*descriptors[index]), &nothing, 0, nullptr, &reads[index]) &&
        GetLastError() == ERROR_IO_PENDING)
      pending.push_back(index);
  }
  // Each read has cleared the event, which an earlier one may have set.
  if (std::ranges::none_of(descriptors, has_news))
    WaitForSingleObject(event_of_thread(), static_cast<DWORD>(std::ceil(1000 * seconds)));
  for (const size_t index : pending) {
    CancelIoEx(handle_of(*descriptors[index]), &reads[index]);
    while (!HasOverlappedIoCompleted(&reads[index])) SwitchToThread();
  }
  return std::ranges::any_of(descriptors, has_news);
}

// Only --host needs these, which is refused on Windows.
bool read_patiently(const Descriptor& /*stream*/, std::span<char> /*room*/, double /*patience*/) { return false; }
bool write_patiently(const Descriptor& /*stream*/, std::string_view /*bytes*/, double /*patience*/) { return false; }

}  // namespace clrun
