// A GLFW window with an OpenGL 4.3 context, current on the thread that makes it.
#pragma once

#include <filesystem>
#include <utility>
#include <vector>

struct GLFWwindow;

namespace gridscope {

class Window {
 public:
  enum class Visibility { shown, hidden };
  static bool has_display();

  explicit Window(Visibility visibility = Visibility::shown);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  // Another window in its place, with a fresh context.
  void reopen();

  GLFWwindow* handle() const { return handle_; }
  std::pair<int, int> size() const;  // width and height, in screen coordinates
  float content_scale() const;
  bool should_close() const;

  void poll_events();
  void wait_for_events(double most_seconds);
  static void wake();  // from any thread
  std::vector<std::filesystem::path> take_dropped_files() { return std::exchange(dropped_, {}); }

  // Whether the window must be drawn again, since it was resized or uncovered.
  bool take_damage() { return std::exchange(damaged_, false); }

  void bind();  // as the target of drawing
  void present();

 private:
  void open(int width, int height);

  GLFWwindow* handle_ = nullptr;
  std::vector<std::filesystem::path> dropped_;
  bool damaged_ = false;
};

}  // namespace gridscope
