#include "app/workspace/recording/diverge.hpp"

#include <future>

#include "app/analysis/origins.hpp"
#include "app/analysis/run_writes.hpp"
#include "app/workspace/recording/derived_array.hpp"
#include "app/workspace/recording/time_travel.hpp"
#include "gpu/array/diff.hpp"

namespace gridscope {
namespace {

// CUDA maps its allocations near the top of the 47 bits of address that a process has.
bool holds_address(Engine& engine, const Array& array, int64_t flat) {
  const int64_t at = array.layout.offset_of_flat(flat) / 8 * 8;
  if (is_float(array.type.scalar()) || at + 8 > engine.workspace.allocation_of(array).size_bytes)
    return false;
  return load_bits(Scalar::u64, engine.read(array, {at, at + 8}).data()) >> 44 == 7;
}

enum class Outcome { same, differs, unknown };

// Compares what the two writes left, and fills in `found` for a difference.
Outcome compare(Engine& engine, Engine& other, const RunWrite& own, const RunWrite& others,
                Tolerance tolerance, Divergence& found) {
  const bool have_hashes = own.hash != 0 && others.hash != 0;
  if (have_hashes && own.hash == others.hash) return Outcome::same;
  const Array* array = LivingArrays(engine.workspace, own.event).holding(own.allocation, own.span);
  const Array* other_array =
      LivingArrays(other.workspace, others.event).holding(others.allocation, others.span);
  if (array == nullptr || other_array == nullptr) return Outcome::unknown;
  found.array = *array;
  found.other_array =
      with_correction(*array, *other_array, other.workspace.allocation_of(*other_array));
  found.flat = found.count = -1;
  Excursion here(engine);
  Excursion there(other);
  here.go(found.array, own.event);
  there.go(found.other_array, others.event);
  if (!are_comparable({.type = array->type, .layout = array->layout},
                      {.type = found.other_array.type, .layout = found.other_array.layout}))
    return have_hashes ? Outcome::differs : Outcome::unknown;
  HeldView reference = copy_to(engine.device(), other, found.other_array);
  HeldView values = known_part(engine, found.array);
  std::vector<Cover> written;
  for (const Footprint& piece : uncaptured_pieces(engine.workspace, found.array, own.event))
    written.push_back({piece, true});
  for (const Access& access : engine.workspace.event(own.event)->accesses) {
    if (access.writes() && !access.is_catch_up && access.allocation == own.allocation)
      written.push_back({access.footprint});
  }
  values.leave_out(
      engine.device(), found.array,
      bytes_under(footprint_of(found.array.layout.span()), written, true, every_piece).pieces);
  const DiffSummary summary =
      diff_arrays(engine.device(), values.view, reference.view, tolerance, engine.progress());
  if (summary.mismatches == 0) {
    if (values.unknown_bytes + reference.unknown_bytes == 0) return Outcome::same;
    return have_hashes ? Outcome::differs : Outcome::unknown;
  }
  if (holds_address(engine, found.array, summary.first) &&
      holds_address(other, found.other_array, summary.first))
    return Outcome::same;
  found.flat = summary.first;
  found.count = summary.mismatches;
  return Outcome::differs;
}

}  // namespace

Array with_correction(const Array& own, Array other, const Allocation& others_allocation) {
  const bool is_guess = other.is_inferred || (other.type == Type() && other.from == 0);
  if (!is_guess || (own.type == other.type && own.layout.shape() == other.layout.shape()))
    return other;
  Layout layout = own.layout;
  const int rank = layout.rank;
  if (others_allocation.pitch_bytes != 0 && rank == 2)
    layout.strides_bytes[0] = others_allocation.pitch_bytes;
  if (layout.count() == 0 || layout.span().end > others_allocation.size_bytes) return other;
  other.type = own.type;
  other.layout = layout;
  return other;
}

Divergence find_divergence(Engine& engine, Engine& other, Tolerance tolerance) {
  const Workspace own_run = engine.workspace;
  const Workspace other_run = other.workspace;
  auto listing = std::async(std::launch::async, [&, watched = Interruptible::watched()] {
    const Interruptible scope(watched);
    return writes_of(other_run);
  });
  std::vector<RunWrite> own = writes_of(own_run);
  WritePairs pairs(own_run, std::move(own), other_run, listing.get());
  Divergence found;
  while (const auto pair = pairs.next()) {
    engine.progress().report("Comparing the runs",
                             static_cast<double>(pair->first.event) / own_run.present());
    const Outcome outcome = compare(engine, other, pair->first, pair->second, tolerance, found);
    if (outcome == Outcome::differs && pairs.was_mismatched()) continue;
    ++found.compared;
    found.unknown += outcome == Outcome::unknown ? 1 : 0;
    if (outcome != Outcome::differs) continue;
    found.event = pair->first.event;
    found.other_event = pair->second.event;
    return found;
  }
  found.unmatched = pairs.unmatched();
  return found;
}

const Array& add_counterpart(Workspace& workspace, Engine& other, const Divergence& found) {
  Array array = found.other_array;
  Excursion there(other);
  there.go(array, found.other_event);
  const ByteRange span = array.layout.span();
  std::vector<Footprint> unknown = stale_pieces(other.workspace, array, found.other_event);
  for (Footprint& piece : unknown) piece.offset_bytes -= span.begin;
  Array copy{.name = found.array.name + ".other",
             .type = array.type,
             .layout = array.layout,
             .title = fmt::format("the other run, at its event {}", found.other_event)};
  copy.layout.offset_bytes -= span.begin;
  const auto bytes_of = [&](ByteRange part) {
    other.memory().pages().begin_task();
    return other.read(array, {span.begin + part.begin, span.begin + part.end});
  };
  return add_derived(workspace, found.event, std::move(copy), bytes_of, unknown);
}

}  // namespace gridscope
