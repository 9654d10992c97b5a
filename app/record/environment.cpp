#include "app/record/environment.hpp"

#include <unistd.h>

#include <map>

#include "app/files/assets.hpp"
#include "app/record/sanitizer_libraries.hpp"
#include "gpu/core/error.hpp"
#include "gpu/record/messages.hpp"

namespace gridscope::record {
namespace {

namespace fs = std::filesystem;

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";

std::string library_lines(const Options& options) {
  std::string lines;
  for (const auto& [level, path] : find_sanitizer_libraries(options.command.at(0)))
    lines += fmt::format("{} {}\n", level, path.string());
  return lines;
}

}  // namespace

std::vector<std::string> environment_for(const Options& options, const std::string& socket_path) {
  const fs::path library = asset_path("libgridscope-record.so");
  if (!fs::exists(library)) {
    refuse("this gridscope has no '{}'; build it with CUDA and the Compute Sanitizer API",
           library.string());
  }
  for (const char* name : {injection_variable, "NV_SANITIZER_INJECTION_PORT_BASE"}) {
    if (const char* other = std::getenv(name); other != nullptr && *other != '\0') {
      refuse("{} is set, so another tool is attached, and CUDA takes one at a time; run without it",
             name);
    }
  }
  std::map<std::string, std::string> set{
      {injection_variable, library},
      {variable::socket, socket_path},
      {variable::sanitizer, library_lines(options)},
      {variable::no_patch, options.patches ? "0" : "1"},
      {variable::kernels, fmt::to_string(fmt::join(options.kernels, "\n"))},
      {variable::ask, options.events ? "1" : "0"},
      {variable::no_contents, options.keeps_all ? "0" : "1"},
      {variable::wait_ms, fmt::format("{:.0f}", options.wait_seconds * 1000)},
      {variable::watch, options.watched},
      {variable::watch_offset, std::to_string(options.watched_offset)}};
  if (constexpr const char* name = "NVTX_INJECTION64_PATH"; std::getenv(name) == nullptr)
    set[name] = library;
  set["PYTHONPATH"] = asset_path("recorded");
  if (const char* own = std::getenv("PYTHONPATH"); own != nullptr && *own != '\0')
    set["PYTHONPATH"] += fmt::format(":{}", own);
  if (!options.pools) {
    set["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1";
    set["XLA_PYTHON_CLIENT_ALLOCATOR"] = "cuda_async";  // "platform" rounds sizes up to 2 MiB
  }
  // JAX would take most of the card in one allocation, which no laptop could show.
  if (constexpr const char* name = "XLA_PYTHON_CLIENT_PREALLOCATE"; std::getenv(name) == nullptr) {
    set[name] = "false";
  }

  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!set.contains(text.substr(0, text.find('=')))) all.push_back(text);
  }
  for (const auto& [name, value] : set) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

}  // namespace gridscope::record
