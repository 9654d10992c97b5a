// `gridscope doctor`: tries each part for real, and says what would mend one that fails.
#include "app/program/program.hpp"
#include "render/context/headless_context.hpp"
#include "render/context/window.hpp"

namespace gridscope {
namespace {

void say(std::string_view part, std::string_view text) {
  print_line(fmt::format("{:<18}{}", part, text));
}

bool try_part(std::string_view part, const std::function<void()>& attempt) {
  try {
    attempt();
    return true;
  } catch (const Error& error) {
    say(part, fmt::format("fails: {}", error.what()));
    return false;
  }
}

void describe_graphics(std::string_view part, Device& device, InteropChoice interop) {
  const Renderer renderer(device, interop);
  say(part, renderer.name());
  say("  interop", renderer.uses_interop() ? "works: a picture from CUDA arrived unchanged"
                                           : "not used: " + renderer.reason_for_no_interop());
}

}  // namespace

int run_doctor(const ProgramOptions& options) {
  if constexpr (with_cuda) {
    try_part("CUDA", [] {
      for (const std::string& line : on_cuda::describe_system()) say("CUDA", line);
    });
  }
  const std::unique_ptr<Device> device = open_device(options.device);
  say("Back end", fmt::format("{}: {}", device->info().name, device->info().reason));

  // The CPU stands in for CUDA and the host for interop, but nothing does for OpenGL.
  bool healthy = try_part("Headless OpenGL", [&] {
    const HeadlessContext context(device->info());
    describe_graphics("Headless OpenGL", *device, options.interop);
  });
  if (Window::has_display()) {
    healthy &= try_part("Window OpenGL", [&] {
      const Window window(Window::Visibility::hidden);
      describe_graphics("Window OpenGL", *device, options.interop);
    });
  } else {
    say("Window OpenGL", "not tried: there is no display; `gridscope run` needs none");
  }
  return healthy ? 0 : exit_device_failure;
}

}  // namespace gridscope
