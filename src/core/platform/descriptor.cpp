#include "core/platform/descriptor.hpp"

#include <cerrno>
#include <system_error>

namespace clrun {

void require_success(bool succeeded, const char* doing) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), std::string("cannot ") + doing);
}

std::string contents_of(const Descriptor& file) {
  std::string bytes(size_of(file), '\0');
  bytes.resize(read_at(file, 0, bytes));
  return bytes;
}

}  // namespace clrun
