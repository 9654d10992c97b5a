#include "app/workspace/recording/why.hpp"

#include "app/analysis/origins.hpp"
#include "app/workspace/recording/time_travel.hpp"
#include "gpu/array/find.hpp"

namespace gridscope {
namespace {

struct Lead {
  Array array;
  int64_t flat;
  bool is_guessed;
};

bool is_odd(std::span<const Number> value) {
  return std::ranges::any_of(value,
                             [](const Number& lane) { return !std::isfinite(lane.to_double()); });
}

PastElement element_at(Engine& engine, const Array& array, int64_t flat) {
  Element element = read_element(engine, array, flat);
  return {array.name, std::move(element.index),
          element.is_unknown ? std::vector<Number>() : std::move(element.lanes)};
}

// As NumPy broadcasts, or by its place among as many elements. -1 if neither applies.
int64_t same_element(const Array& input, const Array& output, int64_t flat) {
  const Index index = output.layout.index_of_flat(flat);
  const int skipped = output.layout.rank - input.layout.rank;
  Index own;
  for (int axis = 0; axis < input.layout.rank && skipped >= 0; ++axis) {
    const int64_t extent = input.layout.extents.at(axis);
    if (extent == 1 || extent == output.layout.extents.at(axis + skipped))
      own.push_back(index[axis + skipped] % extent);
  }
  if (std::ssize(own) == input.layout.rank) return input.layout.flat_of(own);
  return input.layout.count() == output.layout.count() ? flat : -1;
}

// A copy reads its bytes in the order in which it writes them.
std::optional<Lead> source_of_copy(const Trace& trace, const AccessRef& write,
                                   int64_t offset_bytes) {
  const Footprint& to = write->footprint;
  const auto read = std::ranges::find_if(write.event->accesses, [&](const Access& one) {
    return !one.writes() && one.footprint.size_bytes() == to.size_bytes();
  });
  if (read == write.event->accesses.end()) return {};
  const int64_t position = shared_bytes(to, {0, offset_bytes}).bytes;
  const Footprint& from = read->footprint;
  const int64_t byte = from.row(position / from.width_bytes).begin + position % from.width_bytes;
  const Array* array =
      LivingArrays(trace, write.event->id).holding(read->allocation, {byte, byte + 1});
  if (array == nullptr) array = first_array_over(trace, read->allocation);
  const int64_t flat = array != nullptr ? ElementLocator(array->layout).locate(byte).flat : -1;
  return flat >= 0 ? std::optional(Lead{*array, flat, false}) : std::nullopt;
}

std::map<std::string, std::vector<Footprint>> reads_by_array(const LivingArrays& living,
                                                             const Event& event,
                                                             std::vector<Array>& arrays) {
  std::map<std::string, std::vector<Footprint>> reads;
  for (const Access& access : event.accesses) {
    const Array* array =
        access.writes() ? nullptr : living.holding(access.allocation, access.footprint.span());
    if (array == nullptr) continue;
    if (!reads.contains(array->name)) arrays.push_back(*array);
    reads[array->name].push_back(access.footprint);
  }
  return reads;
}

// The first among the bytes that were read.
int64_t find_odd(Engine& engine, const Array& array, std::span<const Footprint> read) {
  if (!is_float(array.type.scalar())) return -1;
  HeldView held = known_part(engine, array);
  held.leave_out(engine.device(), array,
                 uncovered_bytes(footprint_of(array.layout.span()), read, every_piece).pieces);
  const Found found =
      find_element(engine.device(), held.view, {.nan = true, .inf = true}, engine.progress());
  return found.matches > 0 ? found.flat : -1;
}

// With the cursor before the kernel. It fills in the step's inputs.
std::optional<Lead> pass_kernel(Engine& engine, const Event& event, const Lead& lead,
                                WhyStep& step) {
  const Workspace workspace = engine.workspace;
  const LivingArrays living(workspace, event.id);
  const CallRef call = workspace.call_of(event);
  std::vector<Array> arrays;
  auto reads = reads_by_array(living, event, arrays);
  const bool is_odd_now = is_odd(step.element.value);
  std::optional<Lead> alike;
  std::optional<Lead> odd;
  for (const Array& input : arrays) {
    WhyStep::Input& listed = step.inputs.emplace_back(input.name);
    for (const Call::BlockAccess& one :
         step.block >= 0 ? call->launch->blocks : std::vector<Call::BlockAccess>()) {
      if (one.block == step.block && one.mode == AccessMode::read &&
          living.holding(one.allocation, one.footprint.span()) == workspace.arrays.find(input.name))
        listed.by_block.push_back(one.footprint);
    }
    if (!workspace.allocation_of(input).owner.empty() ||
        reused_by(workspace, input, event.id - 1) != 0)
      continue;
    const std::vector<Footprint>& read =
        listed.by_block.empty() ? reads[input.name] : listed.by_block;
    const int64_t flat = same_element(input, lead.array, lead.flat);
    if (flat >= 0 && std::ranges::any_of(read, [&](const Footprint& one) {
          return one.contains(input.layout.offset_of_flat(flat));
        })) {
      listed.element = element_at(engine, input, flat);
      if (!alike && input.layout.count() == lead.array.layout.count()) alike = {input, flat, true};
      if (is_odd_now && is_odd(listed.element->value)) odd = {input, flat, true};
    }
    if (const int64_t other = is_odd_now && !odd ? find_odd(engine, input, read) : -1; other >= 0)
      odd = {input, other, true};
  }
  return odd ? odd : alike;
}

}  // namespace

int64_t writing_block(const Trace& trace, const Event& event, AllocationId allocation,
                      int64_t offset_bytes) {
  if (const auto writer = watched_writer(trace, event, allocation, offset_bytes))
    return block_of(*writer);
  const CallRef call = trace.call_of(event);
  if (!call || !call->launch) return -1;
  int64_t block = -1;
  for (const Call::BlockAccess& one : call->launch->blocks) {
    if (one.mode != AccessMode::write || one.allocation != allocation ||
        !one.footprint.contains(offset_bytes))
      continue;
    if (block >= 0 && block != one.block) return -1;
    block = one.block;
  }
  return block;
}

IndexBox box_of(const Array& array, std::span<const Footprint> bytes) {
  constexpr int64_t most_rows = 1 << 16;
  const ElementLocator locator(array.layout);
  Index least = array.layout.shape();
  Index end(least.size());
  const auto take = [&](int64_t flat) {
    const Index index = array.layout.index_of_flat(flat);
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      least[axis] = std::min(least[axis], index[axis]);
      end[axis] = std::max(end[axis], index[axis] + 1);
    }
    return index;
  };
  for (const Footprint& footprint : bytes) {
    const int64_t rows = footprint.rows * footprint.slices;
    for (int64_t row = 0; row < rows;
         row = row == most_rows ? std::max(rows - 1, row + 1) : row + 1) {
      const int64_t first = locator.locate(footprint.row(row).begin).flat;
      const int64_t last = locator.locate(footprint.row(row).end - 1).flat;
      if (first < 0 || last < 0) continue;
      const Index from = take(first);
      const Index to = take(last);
      // A run that goes on from one row to the next takes in all of the faster axes.
      const auto slower =
          static_cast<std::size_t>(std::ranges::mismatch(from, to).in1 - from.begin());
      for (std::size_t axis = slower + 1; axis < from.size(); ++axis) {
        least[axis] = 0;
        end[axis] = array.layout.extents.at(axis);
      }
    }
  }
  return {least, end};
}

std::string box_text(const Array& array, std::span<const Footprint> bytes) {
  const auto [least, end] = box_of(array, bytes);
  std::vector<std::string> axes;
  axes.reserve(end.size());
  for (std::size_t axis = 0; axis < end.size(); ++axis)
    axes.push_back(fmt::format("{}:{}", std::min(least[axis], end[axis]), end[axis]));
  return fmt::format("[{}]", fmt::join(axes, ", "));
}

std::vector<WhyStep> explain(Engine& engine, Array array, int64_t flat, int64_t most_steps) {
  const Workspace workspace = engine.workspace;
  Excursion excursion(engine);
  std::vector<WhyStep> steps;
  std::optional<Lead> lead = Lead{std::move(array), flat, false};
  for (EventId before = workspace.cursor; lead && std::ssize(steps) < most_steps;) {
    if (lead->array.until != 0) before = std::min(before, lead->array.until);
    const AllocationId allocation = lead->array.allocation;
    const int64_t offset_bytes = lead->array.layout.offset_of_flat(lead->flat);
    const AccessRef write = workspace.allocation(allocation).last_write(offset_bytes, before);
    excursion.go(lead->array, before);
    WhyStep& step = steps.emplace_back(0, element_at(engine, lead->array, lead->flat),
                                       SourcePlace(), lead->is_guessed);
    if (!write || write.event->id < lead->array.from) break;
    const Event& event = *write.event;
    step.event = event.id;
    step.source = source_of_write(workspace, event.id, allocation, offset_bytes);
    step.block = writing_block(workspace, event, allocation, offset_bytes);
    before = event.id - 1;
    if (event.kind != EventKind::kernel) {
      lead = source_of_copy(workspace, write, offset_bytes);
    } else {
      excursion.go(lead->array, before);
      lead = pass_kernel(engine, event, *lead, step);
    }
  }
  return steps;
}

}  // namespace gridscope
