#include "app/record/callers.hpp"

#include <algorithm>
#include <filesystem>

#include "app/analysis/origins.hpp"
#include "gpu/record/demangle.hpp"

namespace gridscope::record {
namespace {

constexpr std::string_view anonymous = "(anonymous namespace)";

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

bool is_cuda_file(const std::filesystem::path& path) {
  return starts_with_any(path.filename().string(),
                         {"libcuda.", "libcudart", "libsanitizer-", "libgridscope"});
}

// The runtime is often linked into the program.
bool is_cuda_function(std::string_view name) {
  if (name.starts_with("cuda") && name.size() > 4 && std::isupper(name[4]) != 0) return true;
  return starts_with_any(name, {"__cuda", "libcudart", "__device_stub", "__wrapper__device_stub"});
}

// What follows `start`, up to the next scope; empty if the function starts otherwise.
std::string_view scope_after(std::string_view start, std::string_view function) {
  if (!function.starts_with(start)) return "";
  return function.substr(start.size(), function.find("::", start.size()) - start.size());
}

bool is_interpreter(const Frame& frame, std::span<const SourcePlace> places) {
  return starts_with_any(std::filesystem::path(frame.file).filename().string(),
                         {"python", "libpython"}) ||
         (!places.empty() && places.back().function.starts_with("_PyEval"));
}

}  // namespace

std::string short_name(std::string_view demangled) {
  std::string name;
  int depth = 0;
  for (std::size_t i = 0; i < demangled.size(); ++i) {
    const char letter = demangled[i];
    if (demangled.substr(i).starts_with(anonymous)) {
      i += anonymous.size() - 1;
    } else if (letter == '(' && depth == 0) {
      break;
    } else if (letter == '<' || letter == '(' || letter == '[') {
      ++depth;
    } else if (letter == '>' || letter == ')' || letter == ']') {
      --depth;
    } else if (depth == 0 && (letter == ' ' || letter == ':')) {
      name.clear();
    } else if (depth == 0) {
      name += letter;
    }
  }
  return name.empty() ? std::string(demangled) : name;
}

std::string functor_of(std::string_view demangled) {
  const std::string start = short_name(demangled) + '<';
  std::size_t begin = demangled.find(start);
  if (begin == std::string_view::npos) return "";
  begin += start.size();
  int depth = 0;
  for (std::size_t end = begin; end < demangled.size() && depth >= 0; ++end) {
    const char letter = demangled[end];
    if (letter == '<' || letter == '(') ++depth;
    if (letter == '>' || letter == ')') --depth;
    if (depth > 0 || (depth == 0 && letter != ',')) continue;
    const std::string_view argument = demangled.substr(begin, end - begin);
    if (argument.find("::") != std::string_view::npos &&
        (!argument.starts_with('(') || argument.starts_with(anonymous)) &&
        !argument.starts_with("std::")) {
      return short_name(argument.substr(0, argument.find_last_not_of(' ') + 1));
    }
    begin = end + 2;
  }
  return "";
}

const std::vector<SourcePlace>& Callers::places_at(const Frame& frame) {
  constexpr std::size_t most_name_bytes = 400;  // a template's can have thousands
  const auto [entry, is_new] = places_.try_emplace({frame.file, frame.offset});
  if (!is_new) return entry->second;
  entry->second = file_at(frame.file).places_at(frame.offset);
  for (SourcePlace& place : entry->second) {
    place.function = demangled(place.function);
    if (!is_users_file(frame.file)) place = {place.function};  // a package was built elsewhere
    if (place.function.size() > most_name_bytes && !place.function.starts_with("at::_ops::"))
      place.function = short_name(place.function) + "<…>";
  }
  return entry->second;
}

Pool Callers::pool_of(uint64_t stack) const {
  if (stack == 0 || stack > stacks_.size()) return Pool::none;
  for (const Frame& frame : stacks_[stack - 1].stack.frames) {
    if (is_cuda_file(frame.file)) continue;
    const auto has = [&](const char* part) { return frame.file.find(part) != std::string::npos; };
    if (has("/libc10_cuda")) return Pool::pytorch;
    if (has("/cupy_backends/")) return Pool::cupy;
    return has("xla_cuda_plugin") ? Pool::jax : Pool::none;
  }
  return Pool::none;
}

void Callers::add_native(const Stack& stack, const std::string& kernel, CallStack& into) {
  const std::string launched = demangled(kernel);
  const std::string plain = short_name(launched);
  for (const Frame& frame : stack.frames) {
    if (is_cuda_file(frame.file)) continue;
    const std::vector<SourcePlace>& places = places_at(frame);
    if (!stack.python.empty() && is_interpreter(frame, places)) return;
    for (const SourcePlace& place : places) {
      const std::string& name = place.function;
      if (starts_with_any(name, {"__libc_start", "_start", "start_thread", "clone", "__clone"}))
        return;
      const bool is_stub = name == launched || name == plain || name == plain + "<…>";
      if (into.places.empty() && (is_stub || is_cuda_function(short_name(name)))) continue;
      if (const auto op = scope_after("at::_ops::", name); !op.empty())
        into.op = file_at(frame.file).aten_name(op);
      if (const auto node = scope_after("torch::autograd::generated::", name);
          node.find("Backward") != node.npos)
        into.module = node;
      // The layers of PyTorch's dispatcher have no lines, and are most of its frames.
      if (!place.file.empty() || !(name.find("c10::impl::") != name.npos || name.ends_with("<…>")))
        into.places.push_back(place);
    }
  }
}

std::shared_ptr<const CallStack> Callers::stack_of(uint32_t stack, const std::string& kernel) {
  if (stack == 0 || stack > stacks_.size()) return std::make_shared<CallStack>();
  Known& known = stacks_[stack - 1];
  const auto [entry, is_new] = known.by_kernel.try_emplace(kernel);
  if (!is_new) return entry->second;
  CallStack made{.module = known.stack.module};
  add_native(known.stack, kernel, made);
  for (const auto& [function, file, line] : known.stack.python) {
    if (file.find("/_gridscope_recorded/") == file.npos)
      made.places.push_back({function, file, std::max<int64_t>(line, 0)});
  }
  // Generated Python has names like those of a script that was typed in.
  const auto is_own = [&](const SourcePlace& place) {
    return is_users_file(place.file) &&
           (!place.file.starts_with('<') || &place == &made.places.back());
  };
  if (const auto own = std::ranges::find_if(made.places, is_own); own != made.places.end())
    made.own = own - made.places.begin();
  return entry->second = std::make_shared<const CallStack>(std::move(made));
}

std::optional<Type> Callers::struct_named(const std::string& name, uint32_t stack) {
  if (stack == 0 || stack > stacks_.size()) return {};
  for (const Frame& frame : stacks_[stack - 1].stack.frames) {
    if (is_cuda_file(frame.file)) continue;
    return file_at(frame.file).struct_named(name);  // the file that holds the kernel
  }
  return {};
}

}  // namespace gridscope::record
