#include "worker/view/shared_frames.hpp"

#include <cstring>

#include "core/data/colours.hpp"

namespace clrun {
namespace {

constexpr size_t searchers = 64;

#define CLRUN_QUOTED(...) #__VA_ARGS__
#define CLRUN_TEXT_OF(expansion) CLRUN_QUOTED(expansion)
constexpr const char* shade_text = CLRUN_TEXT_OF(CLRUN_SHADE(value.x, extremes->x, extremes->y, SHADES));

constexpr const char* painting_kernels = R"(
#ifdef READ_IMAGE
#define FRAME __read_only image2d_t frame
__constant sampler_t as_stored = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
float4 value_at(FRAME, int x, int y) { return convert_float4(READ_IMAGE(frame, as_stored, (int2)(x, y))); }
#else
#define FRAME __global const SCALAR* frame
float4 value_at(FRAME, int x, int y) {
  float lanes[4] = {0, 0, 0, FULL};
  for (int i = 0; i < LANES; ++i) lanes[i] = READ(((size_t)y * WIDTH + x) * STRIDE + i, frame);
  return vload4(0, lanes);
}
#endif

__kernel void find_extremes(FRAME, __global float2* extremes) {
  __local float2 found[SEARCHERS];
  const int me = get_local_id(0);
  float2 mine = (float2)(INFINITY, -INFINITY);
  for (int i = me; i < WIDTH * HEIGHT; i += SEARCHERS) {
    const float value = value_at(frame, i % WIDTH, i / WIDTH).x;
    if (isfinite(value)) mine = (float2)(min(mine.x, value), max(mine.y, value));
  }
  found[me] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; me == 0 && i < SEARCHERS; ++i) mine = (float2)(min(mine.x, found[i].x), max(mine.y, found[i].y));
  if (me == 0) *extremes = mine;
}

__kernel void paint(FRAME, __write_only image2d_t screen, __global const float2* extremes, __global const uchar4* ramp) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float4 value = value_at(frame, at.x, at.y);
#if IS_COLOUR
  write_imagef(screen, at, value / FULL);
#else
  const int shade = SHADE;
  write_imagef(screen, at, convert_float4(ramp[shade]) / 255);
#endif
}
)";

std::string text_for(const Layout& layout, bool is_image) {
  const Type& type = layout.type();
  const ScalarInfo& scalar = info(type.scalar());
  std::string text = fmt::format(
      "#define WIDTH {}\n#define HEIGHT {}\n#define SEARCHERS {}\n#define SHADES {}\n#define IS_COLOUR {:d}\n#define "
      "FULL {:.1f}f\n",
      layout.shape()[1], layout.shape()[0], searchers, ramp_shades, is_colour(type), full_intensity(type.scalar()));
  text += fmt::format("#define SHADE {}\n", shade_text);
  if (is_image)
    return fmt::format("{}#define READ_IMAGE read_image{}\n{}", text,
                       scalar.kind == 'u' ? "ui" : std::string(1, scalar.kind), painting_kernels);
  return fmt::format("{}#define SCALAR {}\n#define LANES {}\n#define STRIDE {}\n#define READ(i, p) {}\n{}", text,
                     info(declared_as(type.scalar())).name, std::min<size_t>(type.length(), 4),
                     type.size() / scalar.size,
                     type.scalar() == Scalar::f16    ? "vload_half(i, p)"
                     : type.scalar() == Scalar::bf16 ? "as_float((uint)p[i] << 16)"
                                                     : "p[i]",
                     painting_kernels);
}

}  // namespace

SharedFrames::SharedFrames(Device& device, unsigned texture, const Layout& layout, bool is_image)
    : program_(device, text_for(layout, is_image), "", false),
      texture_(device, texture),
      shape_(layout.shape()),
      is_colour_(is_colour(layout.type())),
      ramp_(allocate(device, Layout(Type(Scalar::u32), {ramp().size()}), {}, false)),
      extremes_(allocate(device, Layout(Type(Scalar::f32), {2}), {}, false)) {
  ramp_->write(
      [](std::byte* to, size_t /*first*/, size_t /*count*/) { std::memcpy(to, ramp().data(), sizeof ramp()); });
}

void SharedFrames::paint(const Memory& frame) {
  if (!is_colour_) {
    Kernel find = program_.kernel("find_extremes");
    find.set_memory(0, &frame);
    find.set_memory(1, extremes_.get());
    find.launch({{searchers}, {searchers}, {}});
  }
  Kernel kernel = program_.kernel("paint");
  kernel.set_memory(0, &frame);
  kernel.set_memory(2, extremes_.get());
  kernel.set_memory(3, ramp_.get());
  texture_.launch_into(kernel, 1, {{shape_[1], shape_[0]}, {}, {}});
}

}  // namespace clrun
