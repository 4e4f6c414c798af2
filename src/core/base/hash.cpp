#include "core/base/hash.hpp"

#include <xxhash.h>

namespace clrun {

uint64_t digest_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace clrun
