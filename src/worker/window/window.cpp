#include "worker/window/window.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"

namespace clrun {
namespace {

class Window : public Screen {
 public:
  Window() {
    if (glfwInit() == GLFW_TRUE) {
      glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
      window_ = glfwCreateWindow(64, 64, "clrun", nullptr, nullptr);
    }
    if (window_ == nullptr) {
      const char* cause = "";
      glfwGetError(&cause);
      refuse("no window can be opened on this display ({}); --record FOLDER writes the frames as PNG files instead",
             cause);
    }
    glfwMakeContextCurrent(window_);
    // The viewer sets the pace itself.
    glfwSwapInterval(0);
    glfwSetWindowUserPointer(window_, &input_);
    glfwSetKeyCallback(window_, on_key);
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() override { glfwTerminate(); }

  [[nodiscard]] std::vector<intptr_t> sharing_properties() const override {
    constexpr intptr_t gl_context = 0x2008;  // CL_GL_CONTEXT_KHR, and the two that follow it.
    constexpr intptr_t egl_display = 0x2009;
    constexpr intptr_t glx_display = 0x200A;
    const auto current = [](const char* function) {
      return reinterpret_cast<intptr_t (*)()>(glfwGetProcAddress(function))();
    };
    if (glfwGetWindowAttrib(window_, GLFW_CONTEXT_CREATION_API) == GLFW_EGL_CONTEXT_API ||
        glfwExtensionSupported("EGL_KHR_create_context") == GLFW_TRUE) {
      return {gl_context, current("eglGetCurrentContext"), egl_display, current("eglGetCurrentDisplay")};
    }
    return {gl_context, current("glXGetCurrentContext"), glx_display, current("glXGetCurrentDisplay")};
  }

  unsigned open(size_t width, size_t height) override {
    constexpr double smallest_side = 512;
    constexpr double largest_side = 1200;
    width_ = static_cast<int>(width);
    height_ = static_cast<int>(height);
    const double side = std::max(width_, height_);
    const double zoom = side > largest_side ? largest_side / side : std::max(1, static_cast<int>(smallest_side / side));
    glfwSetWindowSize(window_, std::max(1, static_cast<int>(zoom * width_)),
                      std::max(1, static_cast<int>(zoom * height_)));
    glfwShowWindow(window_);

    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width_, height_, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    if (glGetError() != GL_NO_ERROR) raise(Status::error, "OpenGL cannot make a texture of {} x {}", height, width);
    glEnable(GL_TEXTURE_2D);
    glFinish();
    return texture;
  }

  void upload(const std::vector<uint8_t>& pixels) override {
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  }

  void present() override {
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(window_, &width, &height);
    glViewport(0, 0, width, height);
    glBegin(GL_QUADS);
    // Row 0 is at the top.
    for (const auto& [x, y] : {std::pair{0, 0}, {1, 0}, {1, 1}, {0, 1}}) {
      glTexCoord2i(x, y);
      glVertex2i(2 * x - 1, 1 - 2 * y);
    }
    glEnd();
    glfwSwapBuffers(window_);
    glFinish();
  }

  void set_title(const std::string& title) override { glfwSetWindowTitle(window_, title.c_str()); }

  Input read_input(double seconds) override {
    if (seconds > 0) glfwWaitEventsTimeout(seconds);
    glfwPollEvents();
    Input input = std::exchange(input_, {});
    input.closed |= glfwWindowShouldClose(window_) == GLFW_TRUE;
    double x = 0;
    double y = 0;
    int width = 0;
    int height = 0;
    glfwGetCursorPos(window_, &x, &y);
    glfwGetWindowSize(window_, &width, &height);
    if (x >= 0 && y >= 0 && x < width && y < height)
      input.pointer = {static_cast<size_t>(y * height_ / height), static_cast<size_t>(x * width_ / width)};
    return input;
  }

 private:
  static void on_key(GLFWwindow* window, int key, int /*scancode*/, int action, int /*modifiers*/) {
    if (action == GLFW_RELEASE) return;
    Input& input = *static_cast<Input*>(glfwGetWindowUserPointer(window));
    input.closed |= key == GLFW_KEY_ESCAPE;
    input.toggles_pause ^= key == GLFW_KEY_SPACE && action == GLFW_PRESS;
    input.steps |= key == GLFW_KEY_RIGHT || key == GLFW_KEY_S;
  }

  GLFWwindow* window_ = nullptr;
  Input input_;
  int width_ = 0;
  int height_ = 0;
};

}  // namespace

std::unique_ptr<Screen> make_window() { return std::make_unique<Window>(); }

}  // namespace clrun
