#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clrun {

/// A window that shows one texture. Only the program that has such a thing links a window system.
class Screen {
 public:
  struct Input {
    bool closed = false;
    bool toggles_pause = false;
    bool steps = false;
    std::optional<std::pair<size_t, size_t>> pointer;  ///< The row and column under it.
  };

  Screen() = default;
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  virtual ~Screen() = default;

  /// The context properties with which OpenCL can share this window's objects.
  [[nodiscard]] virtual std::vector<intptr_t> sharing_properties() const = 0;
  /// Makes the window appear, with an RGBA texture of that size, and returns the texture's name.
  virtual unsigned open(size_t width, size_t height) = 0;
  virtual void upload(const std::vector<uint8_t>& pixels) = 0;
  /// Draws the texture. When this returns, OpenGL is done with it.
  virtual void present() = 0;
  virtual void set_title(const std::string& title) = 0;
  /// What the user has done since the last call. Waits up to `seconds` for anything to happen.
  virtual Input read_input(double seconds) = 0;
};

using ScreenMaker = std::function<std::unique_ptr<Screen>()>;

}  // namespace clrun
