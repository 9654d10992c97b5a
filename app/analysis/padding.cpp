#include "app/analysis/padding.hpp"

#include <bit>

#include "app/analysis/byte_history.hpp"
#include "app/analysis/cpp_types.hpp"

namespace gridscope {
namespace {

bool is_filler(std::string_view name) {
  if (name.starts_with("m_")) name.remove_prefix(2);
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  constexpr std::array fillers{"pad", "padding", "unused", "reserved", "dummy"};
  return std::ranges::count(fillers, name.substr(0, name.find_first_of("_0123456789"))) != 0;
}

bool has_every_piece(const Tally& tally) {
  int64_t bytes = 0;
  for (const Footprint& piece : tally.pieces) bytes += piece.size_bytes();
  return bytes == tally.bytes;
}

bool lies_between_rows(const Allocation& allocation, const Footprint& read,
                       const Tally& unwritten) {
  if (allocation.pitch_bytes == 0 || !has_every_piece(unwritten) ||
      unwritten.bytes == read.size_bytes())
    return false;
  const Footprint rows{0, allocation.row_bytes, allocation.size_bytes / allocation.pitch_bytes,
                       allocation.pitch_bytes};
  return std::ranges::all_of(
      unwritten.pieces, [&](const Footprint& gap) { return shared_bytes(rows, gap).bytes == 0; });
}

// Null unless the allocation is one dense array of structs.
const Type* struct_of(const Trace& trace, const Allocation& allocation) {
  const Array* array = trace.arrays.count_over(allocation.id) == 1
                           ? first_array_over(trace, allocation.id)
                           : nullptr;
  const bool fits = array != nullptr && array->type.is_struct() && allocation.pitch_bytes == 0 &&
                    array->layout.span().begin == 0 &&
                    array->layout.count() * array->type.size_bytes() == allocation.size_bytes;
  return fits ? &array->type : nullptr;
}

}  // namespace

void ElementClues::add_pointer_type(std::string_view type) {
  if (!type.ends_with('*')) return;
  constexpr std::array numbers{"bool", "char",  "signed", "unsigned", "short", "int",
                               "long", "float", "double", "__half",   "void"};
  const std::string_view word = type.substr(0, type.find_first_of(" *"));
  is_of_structs = is_of_structs || std::ranges::count(numbers, word) == 0;
  if (const auto known = built_in_type(word); known && known->lane_count() == 4)
    spare_lane_bytes = static_cast<int>(size_of(known->scalar()));
}

bool looks_like_padding(const Footprint& read, const Tally& unwritten, const ElementClues& clues) {
  constexpr int64_t largest_struct_bytes = 256;
  // A gap comes from a member that is wider than it, and the store of that member shows its width.
  int64_t alignment_bytes = clues.widest_store_bytes;
  if (alignment_bytes == 0 && clues.is_of_structs) alignment_bytes = 8;
  int64_t bytes = 0;
  int64_t gaps = 0;
  for (const Footprint& gap : unwritten.pieces) {
    const bool is_spare_lane = gap.width_bytes == clues.spare_lane_bytes &&
                               (gap.offset_bytes + gap.width_bytes) % (4 * gap.width_bytes) == 0;
    if (gap.width_bytes >= alignment_bytes && !is_spare_lane) return false;
    const auto unit_bytes = static_cast<int64_t>(std::bit_ceil<uint64_t>(gap.width_bytes + 1));
    if ((gap.offset_bytes + gap.width_bytes) % unit_bytes != 0 ||
        (gap.rows > 1 && gap.pitch_bytes % unit_bytes != 0)) {
      return false;
    }
    bytes += gap.size_bytes();
    gaps += gap.rows * gap.slices;
  }
  // One gap at the end of a long array is an element that was forgotten.
  const int64_t each_bytes = clues.is_of_structs ? largest_struct_bytes : 4 * alignment_bytes;
  return bytes == unwritten.bytes && bytes < read.size_bytes() &&
         gaps * each_bytes >= read.size_bytes() && (clues.is_of_structs || gaps > 1);
}

void KernelWrites::add(const Event& event, const Access& write) {
  if (event.kind == EventKind::kernel) last_kernel = event.id;
  widest_store_bytes = std::max<int>(widest_store_bytes, std::bit_floor(write.widths_bytes));
}

const Field* member_among(const Type& type, std::span<const Footprint> gaps) {
  const int64_t size_bytes = type.size_bytes();
  for (const Lane& lane : type.lanes()) {
    const auto meets = [&](const Footprint& gap) {
      const Footprint all{lane.offset_bytes, size_of(lane.scalar), gap.span().end / size_bytes + 1,
                          size_bytes};
      return shared_bytes(all, gap).bytes != 0;
    };
    const Field& field = *std::prev(
        std::ranges::upper_bound(type.fields(), lane.offset_bytes, {}, &Field::offset_bytes));
    if (!is_filler(field.name) && std::ranges::any_of(gaps, meets)) return &field;
  }
  return nullptr;
}

GapVerdict judge_gaps(const Trace& trace, const Event& event, const Access& read,
                      const Tally& unwritten, const KernelWrites& writes) {
  const Allocation& allocation = trace.allocation(read.allocation);
  const bool is_kernel = event.kind == EventKind::kernel;
  if (event.call != 0 && !is_kernel && lies_between_rows(allocation, read.footprint, unwritten))
    return {GapVerdict::Kind::padding};
  const CallRef call =
      writes.last_kernel != 0 ? trace.call_of(*trace.event(writes.last_kernel)) : nullptr;
  if (!call || !call->launch) return {};
  ElementClues clues{writes.widest_store_bytes};
  bool is_carved = false;  // into arrays that may each have another type
  for (const Call::Argument& argument : call->launch->arguments) {
    for (const Call::Pointer& pointer : argument.pointers) {
      if (pointer.allocation != read.allocation) continue;
      clues.add_pointer_type(argument.type);
      is_carved = is_carved || pointer.offset_bytes != 0;
    }
  }
  const Type* type = clues.is_of_structs && !is_carved ? struct_of(trace, allocation) : nullptr;
  const bool is_known = type != nullptr && has_every_piece(unwritten);
  const Field* member = is_known ? member_among(*type, unwritten.pieces) : nullptr;
  if (is_known && member == nullptr && unwritten.bytes < read.footprint.size_bytes())
    return {GapVerdict::Kind::padding};
  if (!looks_like_padding(read.footprint, unwritten, clues)) return {};
  // The last lane of a vector is often there only for its alignment.
  const bool is_used = is_kernel && member != nullptr && member->type.lane_count() == 1;
  return {GapVerdict::Kind::like_padding, is_used ? member->name : ""};
}

}  // namespace gridscope
