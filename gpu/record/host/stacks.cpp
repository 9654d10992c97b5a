#include "gpu/record/host/stacks.hpp"

#include <execinfo.h>
#include <link.h>

#include <bit>
#include <climits>
#include <ranges>
#include <utility>

namespace gridscope::record {
namespace {

// Takes a frame with an address for its offset, and finds its file.
int place_in(dl_phdr_info* library, std::size_t /*size*/, void* given) {
  auto& frame = *static_cast<Frame*>(given);
  for (const Elf64_Phdr& part : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (part.p_type != PT_LOAD || frame.offset - library->dlpi_addr - part.p_vaddr >= part.p_memsz)
      continue;
    frame = {*library->dlpi_name != '\0' ? library->dlpi_name : "/proc/self/exe",
             frame.offset - library->dlpi_addr};
    return 1;
  }
  return 0;
}

}  // namespace

const Frame& Stacks::frame_at(void* return_address) {
  const auto [entry, is_new] = frames_.try_emplace(return_address);
  Frame& frame = entry->second;
  if (!is_new) return frame;
  frame.offset = std::bit_cast<uint64_t>(return_address) - 1;
  if (dl_iterate_phdr(place_in, &frame) == 0) frame.offset = 0;
  std::array<char, PATH_MAX> path{};
  if (realpath(frame.file.c_str(), path.data()) != nullptr) frame.file = path.data();
  return frame;
}

uint32_t Stacks::of_this_thread() {
  std::vector<void*> addresses(128);
  addresses.resize(backtrace(addresses.data(), static_cast<int>(addresses.size())));
  PythonStack python = python_stack_of_this_thread();
  Stack stack{.python = python.frames.empty() ? lent_ : std::move(python.frames)};
  if (!python.objects.empty() && paths_.contains(python.objects.front()))
    stack.module = paths_.at(python.objects.front());
  std::string key(reinterpret_cast<const char*>(addresses.data()),
                  addresses.size() * sizeof(void*));
  key += stack.module;
  for (const PythonFrame& frame : stack.python) (key += frame.file) += std::to_string(frame.line);
  // Only a hash of the text is kept, since the stacks of a large model are many and long.
  const std::size_t text_at = addresses.size() * sizeof(void*);
  key.replace(text_at, key.npos, std::to_string(std::hash<std::string>{}(key)));
  const auto [entry, is_new] = numbers_.try_emplace(std::move(key), numbers_.size() + 1);
  const bool is_in_optimiser =
      is_new && std::ranges::count(stack.python, "step", &PythonFrame::function) != 0;
  const bool has_news = is_in_optimiser || std::ranges::any_of(python.objects, [&](uint64_t id) {
                          return !paths_.contains(id);
                        });
  wondered_at_ = has_news ? std::move(python.objects) : std::vector<uint64_t>();
  if (!is_new) return entry->second;
  for (void* address : addresses) stack.frames.push_back(frame_at(address));
  send_(std::move(stack));
  return entry->second;
}

std::string Stacks::take_question() {
  std::string question;
  for (const uint64_t id : std::exchange(wondered_at_, {}) | std::views::reverse) {
    paths_.try_emplace(id);  // so that it is asked for once, whatever the answer
    question += std::to_string(id) + ' ';
  }
  return question;
}

void Stacks::lend_python_frames() {
  PythonStack own = python_stack_of_this_thread();
  if (!own.frames.empty()) lent_ = std::move(own.frames);
}

}  // namespace gridscope::record
