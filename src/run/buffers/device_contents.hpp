#pragma once

#include "data/pixels.hpp"
#include "device/memory.hpp"
#include "expr/ir/contents.hpp"

namespace clrun {

/// What `memory` holds, fetched as it is asked for. It must go before the memory next changes.
ContentsPtr device_contents(const std::string& name, const Layout& layout, const Placement& placement, Memory& memory);

/// Contents as a kernel reads them once they are in that placement: an image rounds them to its format.
ContentsPtr as_placed(const ContentsPtr& contents, const Placement& placement);

}  // namespace clrun
