#include "app/ui/desktop.hpp"

#include <imgui_impl_glfw.h>
#include <imgui_internal.h>

#include "app/commands/worker.hpp"
#include "app/ui/files.hpp"
#include "app/ui/guide/library.hpp"
#include "app/ui/shell/shell.hpp"
#include "app/ui/window_display.hpp"
#include "render/context/reset.hpp"
#include "render/context/window.hpp"

namespace gridscope {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int frames_to_settle = 3;
constexpr auto poll_period = 500ms;
constexpr auto progress_period = 50ms;
constexpr auto tooltip_wait = 600ms;
constexpr auto least_time_between_resets = 60s;

bool is_anything_held() {
  for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_NamedKey_END; ++key) {
    if (ImGui::IsKeyDown(static_cast<ImGuiKey>(key))) return true;
  }
  return false;
}

class Desktop {
 public:
  Desktop(Window& window, std::unique_ptr<Device> device, InteropChoice interop,
          const LiveFeed& feed)
      : window_(window),
        feed_(feed),
        engine_(std::move(device)),
        renderer_(engine_.device(), interop) {
    engine_.workspace.theme = layout_.theme;
    engine_.part<LiveFeed>() = feed;
    size_pictures();  // a script may take one before the first frame
    worker_.emplace(interpreter_, [this] {
      has_news_ = true;
      Window::wake();
    });
    start_frontend();
  }
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;
  ~Desktop() {
    display_.close();
    stop_frontend();
  }

  Ui& ui() { return frontend_->ui(); }

  void run() {
    while (!window_.should_close() && !frontend_->shell().wants_to_quit()) {
      wait();
      if (!display_.serve() || !survives([&] { take_turn(); })) start_again();
    }
    stop_frontend();
    layout_.save();
  }

 private:
  void start_frontend() {
    frontend_.emplace(*worker_, renderer_);
    frontend_->shell().layout = layout_;
    ui().shared<Library>().recent_files = layout_.recent_files;
    ImGui_ImplGlfw_InitForOpenGL(window_.handle(), true);
    frames_left_ = frames_to_settle;
  }

  void stop_frontend() {
    if (!frontend_) return;
    layout_ = frontend_->shell().layout;
    layout_.theme = ui().workspace().theme;
    layout_.recent_files = ui().shared<Library>().recent_files;
    frontend_->make_current();
    ImGui_ImplGlfw_Shutdown();
    frontend_.reset();
  }

  // After a reset of OpenGL. The workspace is the worker's, and goes on as it was.
  void start_again() {
    const auto earlier = std::exchange(last_reset_, Clock::now());
    if (earlier && Clock::now() - *earlier < least_time_between_resets) give_up();
    stop_frontend();
    display_.release_graphics();
    renderer_.release_graphics();
    window_.reopen();
    start_frontend();
  }

  [[noreturn]] void give_up() {
    const std::filesystem::path path = WindowLayout::folder() / "rescued.gs";
    create_directories(path.parent_path());
    worker_->published().journal.save(path, worker_->table());
    fail_after_resets(
        fmt::format("; '{}' has the commands that bring the work back", path.string()));
  }

  void take_turn() {
    frontend_->make_current();
    for (const auto& path : window_.take_dropped_files()) open_file(ui(), path);
    if (Clock::now() >= next_poll_) {
      next_poll_ = Clock::now() + poll_period;
      frontend_->shell().poll(ui());
      if (feed_.has_news && !worker_->is_busy() && feed_.has_news()) {
        ui().post_latest("live", "refresh");
      }
    }
    if (needs_frame()) draw();
  }

  bool is_animating() const { return worker_->is_busy() || Clock::now() < tooltip_due_; }

  void wait() {
    if (frames_left_ > 0) return window_.poll_events();
    window_.wait_for_events(
        std::chrono::duration<double>(is_animating() ? progress_period : poll_period).count());
  }

  bool needs_frame() {
    const bool has_input = !ImGui::GetCurrentContext()->InputEventsQueue.empty();
    if (has_input) tooltip_due_ = Clock::now() + tooltip_wait;
    const bool damaged = window_.take_damage();
    if (has_news_.exchange(false) || has_input || damaged || ui().wants_frame() ||
        is_anything_held()) {
      frames_left_ = frames_to_settle;
    }
    return frames_left_ > 0 || is_animating();
  }

  void size_pictures() {
    const auto [width, height] = window_.size();
    display_.set_size({std::clamp<int>(width, ImageSize::least, ImageSize::most),
                       std::clamp<int>(height, ImageSize::least, ImageSize::most)});
  }

  void draw() {
    frames_left_ = std::max(frames_left_ - 1, 0);
    ImGui_ImplGlfw_NewFrame();
    size_pictures();
    window_.bind();
    frontend_->draw(window_.content_scale(), false, true);
    window_.present();
  }

  Window& window_;
  LiveFeed feed_;
  WindowLayout layout_ = WindowLayout::load();
  Engine engine_;
  Renderer renderer_;
  WindowDisplay display_{renderer_};
  Interpreter interpreter_{engine_, &display_};
  std::atomic<bool> has_news_ = false;
  std::optional<Worker> worker_;
  std::optional<Frontend> frontend_;
  int frames_left_ = frames_to_settle;
  Clock::time_point next_poll_;
  Clock::time_point tooltip_due_;
  std::optional<Clock::time_point> last_reset_;
};

}  // namespace

void run_desktop(DeviceChoice device, InteropChoice interop,
                 const std::vector<std::filesystem::path>& files, const std::string& line,
                 const LiveFeed& feed) {
  // CUDA and OpenGL each take a few tenths of a second to start, so they start together.
  auto opening = std::async(std::launch::async, open_device, device);
  Window window;
  Desktop desktop(window, opening.get(), interop, feed);
  if (files.empty() && line.empty() && !feed.take) {
    desktop.ui().shared<Library>().shows_welcome = true;
    desktop.ui().post(fmt::format("scene {}", opening_scene));
  }
  for (const std::filesystem::path& path : files) open_file(desktop.ui(), path);
  if (!line.empty()) desktop.ui().post(line);
  desktop.run();
}

}  // namespace gridscope
