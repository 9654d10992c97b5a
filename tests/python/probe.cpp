// Stands in for the injected library where there is no GPU. It follows PyTorch's tensors on the
// CPU, and prints a line for each thing that the recorder would be told.
#include <cstdio>

#include "gpu/record/host/nvtx.hpp"
#include "gpu/record/host/pytorch.hpp"
#include "gpu/record/host/stacks.hpp"

namespace gridscope::record {
namespace {

std::string joined(std::span<const int64_t> numbers) {
  std::string text;
  for (const int64_t number : numbers) text += std::to_string(number) + ',';
  return text;
}

class Probe final : public PytorchListener {
 public:
  void on_block_taken(uint64_t /*address*/, uint64_t /*block_bytes*/, void* /*stream*/) override {}
  void on_block_returned(uint64_t /*address*/) override {}
  void on_backward_begun() override { stacks.lend_python_frames(); }
  void on_backward_done() override { ask_python_to_look(""); }

  void on_tensor(Shown tensor) override {
    stacks.of_this_thread();
    if (const std::string question = stacks.take_question(); !question.empty())
      ask_python_to_look(question);
    say("made " + tensor.type + ' ' + joined(tensor.shape) + ' ' + joined(tensor.strides_bytes) +
        ' ' + where());
  }

  std::string where() {
    const uint32_t number = stacks.of_this_thread();
    const Stack& stack = sent.at(number - 1);
    std::string text = '[' + stack.module + ']';
    for (const PythonFrame& frame : stack.python)
      text += ' ' + frame.function + '@' + frame.file.substr(frame.file.rfind('/') + 1) + ':' +
              std::to_string(frame.line);
    return text;
  }

  static void say(const std::string& line) { std::fprintf(stderr, "probe: %s\n", line.c_str()); }

  std::vector<Stack> sent;
  Stacks stacks{[this](Stack stack) { sent.push_back(std::move(stack)); }};
};

Probe& probe() {
  static auto* const the_one = new Probe;
  return *the_one;
}

}  // namespace

extern "C" int probe_follow() { return follow_pytorch(probe(), TorchDevice::cpu).tensors ? 1 : 0; }

extern "C" void probe_where() {
  std::string ranges;
  for (const std::string& range : open_nvtx_ranges()) ranges += '<' + range + '>';
  Probe::say("at " + ranges + probe().where());
}

extern "C" void gridscope_array(const char* name, const char* type, uint64_t /*address*/, int rank,
                                const int64_t* shape, const int64_t* /*strides_bytes*/) {
  Probe::say(std::string("named ") + name + ' ' + type + ' ' + joined({shape, shape + rank}));
}

extern "C" void gridscope_object(uint64_t id, const char* path) {
  path != nullptr ? probe().stacks.name_object(id, path) : probe().stacks.forget_object(id);
}

extern "C" void gridscope_limit(const char* sentence) {
  Probe::say(std::string("limit ") + sentence);
}

}  // namespace gridscope::record
