#pragma once

#include "core/protocol/screen.hpp"

namespace clrun {

/// A GLFW window with a current OpenGL context. It stays hidden until it is opened.
std::unique_ptr<Screen> make_window();

}  // namespace clrun
