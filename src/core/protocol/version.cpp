#include "core/protocol/version.hpp"

namespace clrun {

std::string_view version() { return CLRUN_VERSION; }

}  // namespace clrun
