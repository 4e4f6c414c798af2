#include "worker/build/for_oclgrind.hpp"

#include "job/compiler_options.hpp"

namespace clrun {

// Its compiler announces sub-groups, which it cannot run. And it decides by stray bytes whether what is read from an
// image counts as initialised. Its shuffle takes that state from the first four lanes, so that makes it clean.
std::string_view oclgrind_preamble() {
  return R"(#undef cl_khr_subgroups
#undef cl_intel_subgroups
#undef __opencl_c_subgroups
#pragma clang diagnostic ignored "-Wpedantic"
#ifdef CLRUN_VERSION
#pragma clang diagnostic ignored "-Wbuiltin-macro-redefined"
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ CLRUN_VERSION
#endif
uint4 __attribute__((weak)) clrun_clean(uint4 v) {
  return shuffle((uint8)(0, 0, 0, 0, v.x, v.y, v.z, v.w), (uint4)(4, 5, 6, 7)); }
#define CLRUN_CLEAN(T, value) as_##T(clrun_clean(as_uint4(value)))
#define read_imagef(...) CLRUN_CLEAN(float4, read_imagef(__VA_ARGS__))
#define read_imagei(...) CLRUN_CLEAN(int4, read_imagei(__VA_ARGS__))
#define read_imageui(...) CLRUN_CLEAN(uint4, read_imageui(__VA_ARGS__))
#define CLRUN_CLEAN_INT(value) CLRUN_CLEAN(int4, (int4)(value, 0, 0, 0)).x
#define get_image_width(image) CLRUN_CLEAN_INT(get_image_width(image))
#define get_image_height(image) CLRUN_CLEAN_INT(get_image_height(image))
#define get_image_depth(image) CLRUN_CLEAN_INT(get_image_depth(image))
#define get_image_channel_order(image) CLRUN_CLEAN_INT(get_image_channel_order(image))
#define get_image_channel_data_type(image) CLRUN_CLEAN_INT(get_image_channel_data_type(image))
#define get_image_array_size(image) ((size_t)CLRUN_CLEAN_INT((int)get_image_array_size(image)))
int2 __attribute__((overloadable, weak)) clrun_size(int2 v) {
  return (int2)(CLRUN_CLEAN_INT(v.x), CLRUN_CLEAN_INT(v.y)); }
int4 __attribute__((overloadable, weak)) clrun_size(int4 v) { return CLRUN_CLEAN(int4, v); }
#define get_image_dim(image) clrun_size(get_image_dim(image)))";
}

Strings oclgrind_options(const Strings& options) {
  // It gives up on some optimised kernels, and finds more in the others.
  const std::string unoptimised = " -cl-opt-disable";
  if (language_version_in(options) < 200) return {join(options, " ") + unoptimised};
  // It cannot run code that has the generic address space, and few programs need that. OpenCL C 3.0 can leave it out,
  // but builds there only if it is told its features. 2.0 has them all. Either way the program sees its own version.
  Strings others = options;
  std::erase_if(others, [](const std::string& option) { return option.starts_with("-cl-std="); });
  const std::string rest =
      fmt::format("{}{} -DCLRUN_VERSION={}", join(others, " "), unoptimised, language_version_in(options));
  return {rest +
              " -cl-std=CL3.0 "
              "-cl-ext=+__opencl_c_fp64,+__opencl_c_images,+__opencl_c_3d_image_writes,+__opencl_c_read_write_images,+_"
              "_opencl_c_subgroups",
          rest + " -cl-std=CL2.0"};
}

}  // namespace clrun
