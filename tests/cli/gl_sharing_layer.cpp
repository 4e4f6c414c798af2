// A stand-in for a driver with cl_khr_gl_sharing, to be preloaded over PoCL. It keeps a CL image for the shared texture
// and copies that to OpenGL on release. It aborts if the texture is used without having been acquired.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_gl.h>
#include <GL/gl.h>
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#define DRIVERS(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

struct Shared {
  cl_context context = nullptr;
  cl_mem image = nullptr;
  cl_kernel user = nullptr;
  std::array<size_t, 3> region{1, 1, 1};
  bool acquired = false;
} shared;

void require(bool holds, const char* rule) {
  if (holds) return;
  (void)std::fprintf(stderr, "sharing layer: %s\n", rule);
  std::abort();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value, size_t* needed) {
  if (what != CL_DEVICE_EXTENSIONS) return DRIVERS(clGetDeviceInfo)(device, what, size, value, needed);
  const std::string extensions = "cl_khr_gl_sharing";
  if (needed != nullptr) *needed = extensions.size() + 1;
  if (value != nullptr) std::memcpy(value, extensions.c_str(), std::min(size, extensions.size() + 1));
  return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* status) {
  if (properties[0] != CL_GL_CONTEXT_KHR)
    return DRIVERS(clCreateContext)(properties, count, devices, notify, data, status);
  require(properties[1] != 0 && properties[3] != 0, "the GL context and its display must be given");
  if (std::getenv("SHARING_FAILS") != nullptr) {
    *status = CL_INVALID_OPERATION;
    return nullptr;
  }
  return shared.context = DRIVERS(clCreateContext)(properties + 4, count, devices, notify, data, status);
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags /*flags*/, cl_GLenum target, cl_GLint level,
                             cl_GLuint texture, cl_int* status) {
  require(context == shared.context && glIsTexture(texture) == GL_TRUE,
          "a texture needs a context that was made from OpenGL's");
  for (size_t axis = 0; axis < 2; ++axis) {
    GLint extent = 0;
    glGetTexLevelParameteriv(target, level, axis == 0 ? GL_TEXTURE_WIDTH : GL_TEXTURE_HEIGHT, &extent);
    shared.region[axis] = static_cast<size_t>(extent);
  }
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = shared.region[0];
  description.image_height = shared.region[1];
  return shared.image = clCreateImage(context, CL_MEM_READ_WRITE, &format, &description, nullptr, status);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (shared.image != nullptr && size == sizeof(void*) && value != nullptr &&
      std::memcmp(value, &shared.image, size) == 0)
    shared.user = kernel;
  return DRIVERS(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_for,
                              cl_event* event) {
  require(kernel != shared.user || shared.acquired, "the texture was used without being acquired");
  shared.user = nullptr;
  return DRIVERS(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, wait_for, event);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue /*queue*/, cl_uint /*count*/, const cl_mem* objects,
                                 cl_uint /*waits*/, const cl_event* /*wait_for*/, cl_event* /*event*/) {
  require(objects[0] == shared.image && !shared.acquired, "the texture was acquired twice");
  shared.acquired = true;
  return CL_SUCCESS;
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint /*count*/, const cl_mem* objects, cl_uint /*waits*/,
                                 const cl_event* /*wait_for*/, cl_event* /*event*/) {
  require(objects[0] == shared.image && shared.acquired, "the texture was released without being acquired");
  shared.acquired = false;
  std::vector<unsigned char> pixels(4 * shared.region[0] * shared.region[1]);
  const std::array<size_t, 3> origin{};
  const cl_int status = clEnqueueReadImage(queue, shared.image, CL_TRUE, origin.data(), shared.region.data(), 0, 0,
                                           pixels.data(), 0, nullptr, nullptr);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, static_cast<GLsizei>(shared.region[0]),
                  static_cast<GLsizei>(shared.region[1]), GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  return status;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
