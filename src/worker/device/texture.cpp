#include "worker/device/texture.hpp"

#include "worker/device/opencl.hpp"

namespace clrun {

struct SharedTexture::Handle {
  cl::CommandQueue queue;
  std::vector<cl::Memory> image;
};

SharedTexture::SharedTexture(Device& device, unsigned texture) {
  constexpr unsigned gl_texture_2d = 0x0DE1;
  handle_ = std::make_shared<Handle>(Handle{
      device.handles().queue, {cl::ImageGL(device.handles().context, CL_MEM_WRITE_ONLY, gl_texture_2d, 0, texture)}});
}

void SharedTexture::launch_into(Kernel& kernel, size_t argument, const NdRange& range) {
  kernel.handle().kernel.setArg(static_cast<cl_uint>(argument), handle_->image[0]);
  handle_->queue.enqueueAcquireGLObjects(&handle_->image);
  kernel.launch(range);
  handle_->queue.enqueueReleaseGLObjects(&handle_->image);
  handle_->queue.finish();
}

}  // namespace clrun
