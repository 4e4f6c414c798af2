#include "worker/launch/ranges.hpp"

#include <algorithm>
#include <numeric>

#include "expr/evaluate.hpp"
#include "job/compiler_options.hpp"

namespace clrun {
namespace {

Shape evaluate_extents(const std::vector<Syntax>& extents, const Scope& scope, std::string_view what) {
  Shape shape;
  for (const Syntax& extent : extents) shape.push_back(evaluate_size(extent, scope, what));
  return shape;
}

double items_in(const Shape& group) {
  return std::accumulate(group.begin(), group.end(), 1.0,
                         [](double items, size_t extent) { return items * static_cast<double>(extent); });
}

/// The largest group of at most `room` items that divides the dimensions from `axis` on. Of equals, the widest wins.
Shape largest_group(const Shape& global, const Shape& most, size_t room, size_t axis = 0) {
  Shape best;
  for (size_t extent = axis < global.size() ? std::min({room, most[axis], std::max<size_t>(global[axis], 1)}) : 0;
       extent > 0; --extent) {
    if (global[axis] % extent != 0) continue;
    Shape group = largest_group(global, most, room / extent, axis + 1);
    group.insert(group.begin(), extent);
    if (best.empty() || items_in(group) > items_in(best)) best = group;
  }
  return best;
}

bool allows_uneven_groups(const BuildSpec& program) {
  return (program.is_compiled() || language_version_in(program.options) >= 200) &&
         !contains(program.options, "-cl-uniform-work-group-size");
}

void require_fit(const step::Launch& launch, const NdRange& range, const Kernel& kernel, const DeviceInfo& device) {
  const Location place = (launch.local.empty() ? launch.global : launch.local)[0].site.location();
  for (size_t axis = 0; axis < range.local.size(); ++axis) {
    const size_t extent = range.local[axis];
    if (extent == 0) place.refuse("a local size must be at least 1");
    if (range.global[axis] % extent != 0 && !(device.uneven_groups && allows_uneven_groups(launch.program))) {
      const std::string& written = launch.global[axis].site.origin->text;
      place.refuse(
          "the local size {} does not divide the global size {}; write \"round_up({}, {})\" and test the index in the "
          "kernel{}",
          extent, range.global[axis], written.empty() ? std::to_string(range.global[axis]) : written, extent,
          device.uneven_groups                   ? ", or allow uneven work-groups with -cl-std=CL2.0 or later"
          : allows_uneven_groups(launch.program) ? "; this device has no uneven work-groups"
                                                 : "");
    }
    if (extent > device.largest_group_extents[axis]) {
      place.raise(Status::error,
                  "the local size {} exceeds the device's limit of {} in dimension {} (CL_DEVICE_MAX_WORK_ITEM_SIZES)",
                  extent, device.largest_group_extents[axis], axis);
    }
  }
  // NVIDIA states 256 for many kernels that run with 1024, so on a GPU only the launch itself can tell.
  const size_t most = device.is_cpu() ? kernel.largest_group() : device.largest_group;
  if (items_in(range.local) > static_cast<double>(most)) {
    place.raise(Status::error, "a work-group of {} exceeds the limit of {} work-items ({})", extents_text(range.local),
                most, most == device.largest_group ? "CL_DEVICE_MAX_WORK_GROUP_SIZE" : "CL_KERNEL_WORK_GROUP_SIZE");
  }
}

}  // namespace

NdRange range_for(const step::Launch& launch, const Scope& scope, const Kernel& kernel, const DeviceInfo& device,
                  const Shape& forced_local, uint64_t most_items) {
  NdRange range{evaluate_extents(launch.global, scope, "a global size"),
                evaluate_extents(launch.local, scope, "a local size"),
                evaluate_extents(launch.offset, scope, "an offset")};
  const Location place = launch.global[0].site.location();
  if (items_in(range.global) >= 0x1p62)
    place.refuse("a global size of {} is more than any device can count", extents_text(range.global));
  if (!forced_local.empty()) {
    if (forced_local.size() != range.global.size())
      place.refuse("--local has {}, but \"global\" has {}", counted(forced_local.size(), "dimension"),
                   range.global.size());
    range.local = forced_local;
  }
  if (launch.local_is_inherited && (!kernel.required_group().empty() ||
                                    !std::ranges::equal(range.global, range.local, [](size_t items, size_t group) {
                                      return group > 0 && items % group == 0;
                                    })))
    range.local.clear();
  if (const Shape required = kernel.required_group(); !required.empty()) {
    if (range.local.empty())
      range.local.assign(required.begin(), required.begin() + static_cast<ptrdiff_t>(range.global.size()));
    Shape padded = range.local;
    padded.resize(required.size(), 1);
    if (padded != required)
      place.refuse("the kernel requires work-groups of {} (reqd_work_group_size), not {}", extents_text(required),
                   extents_text(range.local));
  }
  // The driver's own choice may be a larger group than the limits allow, and a kernel may get by on that.
  const bool is_limited = most_items != UINT64_MAX && items_in(range.global) > static_cast<double>(most_items);
  if ((launch.largest_local || is_limited) && range.local.empty())
    range.local =
        largest_group(range.global, device.largest_group_extents, std::min<size_t>(kernel.largest_group(), most_items));
  require_fit(launch, range, kernel, device);
  return range;
}

}  // namespace clrun
