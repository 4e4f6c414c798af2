#include "core/platform/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>

#include "core/platform/posix/differences.hpp"

namespace clrun {
namespace {

/// Repeats `move`, which is given how much has moved so far, whenever the stream is ready for it.
bool move_patiently(const Descriptor& stream, short readiness, size_t size, double patience, const auto& move) {
  fcntl(stream.get(), F_SETFL, O_NONBLOCK);
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(done);
    if (moved == 0 || (moved < 0 && errno != EAGAIN && errno != EINTR)) return false;
    if (moved > 0) done += static_cast<size_t>(moved);
    if (pollfd watched{stream.get(), readiness, 0};
        moved < 0 && poll(&watched, 1, static_cast<int>(1000 * patience)) == 0)
      return false;
  }
  return true;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0 && is_temporary_) unlink(path_of(*this).c_str());
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::inherited(int index) {
  fcntl(first_inherited + index, F_SETFD, FD_CLOEXEC);
  return Descriptor(first_inherited + index);
}

void Descriptor::pass_to_children() const { fcntl(number_, F_SETFD, 0); }

Descriptor duplicate(const Descriptor& file) {
  Descriptor second(fcntl(file.get(), F_DUPFD_CLOEXEC, Descriptor::first_inherited));
  require_success(static_cast<bool>(second), "open");
  return second;
}

Descriptor memory_file(std::string_view contents) {
  Descriptor file = nameless_file();
  require_success(file && write_at(file, 0, contents), "make a file in memory");
  return file;
}

size_t size_of(const Descriptor& file) {
  struct stat status {};
  require_success(fstat(file.get(), &status) == 0, "read");
  return static_cast<size_t>(status.st_size);
}

void resize(const Descriptor& file, size_t size) {
  require_success(ftruncate(file.get(), static_cast<off_t>(size)) == 0, "resize a file");
}

size_t read_at(const Descriptor& file, size_t offset, std::span<char> room) {
  size_t done = 0;
  while (done < room.size()) {
    const ssize_t size = pread(file.get(), &room[done], room.size() - done, static_cast<off_t>(offset + done));
    require_success(size >= 0, "read");
    if (size == 0) break;
    done += static_cast<size_t>(size);
  }
  return done;
}

bool write_at(const Descriptor& file, size_t offset, std::string_view bytes) {
  return bytes.empty() ||
         pwrite(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes);
}

Ends open_pipe() {
  Ends ends = private_pipe();
  fcntl(ends.kept.get(), F_SETFL, O_NONBLOCK);
  return ends;
}

std::string_view read_waiting(Descriptor& pipe, std::span<char> room) {
  const ssize_t size = read(pipe.get(), room.data(), room.size());
  if (size == 0) pipe = Descriptor();
  return {room.data(), size > 0 ? static_cast<size_t>(size) : 0};
}

bool await_readable(const std::vector<const Descriptor*>& descriptors, double seconds) {
  std::vector<pollfd> watched;
  watched.reserve(descriptors.size());
  for (const Descriptor* each : descriptors) watched.push_back({each->get(), POLLIN, 0});
  return poll(watched.data(), static_cast<nfds_t>(watched.size()), static_cast<int>(std::ceil(1000 * seconds))) > 0;
}

bool read_patiently(const Descriptor& stream, std::span<char> room, double patience) {
  return move_patiently(stream, POLLIN, room.size(), patience,
                        [&](size_t done) { return read(stream.get(), &room[done], room.size() - done); });
}

bool write_patiently(const Descriptor& stream, std::string_view bytes, double patience) {
  return move_patiently(stream, POLLOUT, bytes.size(), patience,
                        [&](size_t done) { return write(stream.get(), &bytes[done], bytes.size() - done); });
}

}  // namespace clrun
