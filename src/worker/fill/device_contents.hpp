#pragma once

#include "core/data/pixels.hpp"
#include "expr/ir/contents.hpp"
#include "worker/device/memory.hpp"

namespace clrun {

/// What `memory` holds, fetched as it is asked for. It must go before the memory next changes.
ContentsPtr device_contents(const std::string& name, const Layout& layout, const Placement& placement, Memory& memory);

/// Contents as a kernel reads them once they are in that placement: an image rounds them to its format.
ContentsPtr as_placed(const ContentsPtr& contents, const Placement& placement);

/// An image whose pixels are the bytes of other contents. Null if those are.
ContentsPtr image_in(const ContentsPtr& bytes, const std::string& name, const Layout& layout,
                     const Placement& placement);
/// What a pixel of such an image reads as while the buffer is full of one poisoned `element`; nothing if pixels differ.
std::optional<Array> poison_of_pixel(const std::optional<Array>& element, const Type& type, const Placement& placement);

/// A result of which no value has been written, so that a check fails as soon as it reads one.
ContentsPtr unwritten_contents(const std::string& name, const Layout& layout);

}  // namespace clrun
