// Follows the value of one element back through the events that made it.
#pragma once

#include "app/workspace/element.hpp"

namespace gridscope {

// An element that the workspace had at some event.
struct PastElement {
  std::string array;
  Index index;
  std::vector<Number> value;  // empty where it is not known
};

struct WhyStep {
  struct Input {
    std::string array;
    std::optional<PastElement> element;  // at the same index, as far as the shapes say what that is
    std::vector<Footprint> by_block;     // what the block that stored the element read of it
  };

  EventId event = 0;  // 0 if nothing wrote the element
  PastElement element;
  SourcePlace source;
  bool is_guessed = false;  // the step before is a kernel, which may have used other elements
  int64_t block = -1;
  std::vector<Input> inputs;
};

// For the window to report.
struct LastExplanation {
  std::vector<WhyStep> steps;
};

// Newest first, from the cursor. It is an Excursion.
std::vector<WhyStep> explain(Engine& engine, Array array, int64_t flat, int64_t most_steps);

// The block of a kernel that wrote the byte, counting x first; -1 unless exactly one is known to
// have.
int64_t writing_block(const Trace& trace, const Event& event, AllocationId allocation,
                      int64_t offset_bytes);

// The smallest box of the array that holds these bytes. `to` is past its end.
struct IndexBox {
  Index from;
  Index to;
};
IndexBox box_of(const Array& array, std::span<const Footprint> bytes);
// The same as NumPy slices: "[0:64, 128:157]".
std::string box_text(const Array& array, std::span<const Footprint> bytes);

}  // namespace gridscope
