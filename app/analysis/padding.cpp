#include "app/analysis/padding.hpp"

#include <bit>

namespace gridscope {

void ElementClues::add_pointer_type(std::string_view type) {
  if (!type.ends_with('*')) return;
  constexpr std::array numbers{"bool", "char",  "signed", "unsigned", "short", "int",
                               "long", "float", "double", "__half",   "void"};
  const std::string_view word = type.substr(0, type.find_first_of(" *"));
  is_of_structs = is_of_structs || std::ranges::count(numbers, word) == 0;
}

bool looks_like_padding(const Footprint& read, const Tally& unwritten, const ElementClues& clues) {
  constexpr int64_t largest_struct_bytes = 256;
  // A gap comes from a member that is wider than it, and the store of that member shows its width.
  int64_t alignment_bytes = clues.widest_store_bytes;
  if (alignment_bytes == 0 && clues.is_of_structs) alignment_bytes = 8;
  int64_t bytes = 0;
  int64_t gaps = 0;
  for (const Footprint& gap : unwritten.pieces) {
    if (gap.width_bytes >= alignment_bytes) return false;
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

bool is_padding(const Trace& trace, const Access& read, const Tally& unwritten,
                const KernelWrites& writes) {
  if (writes.last_kernel == 0) return false;
  const CallRef call = trace.call_of(*trace.event(writes.last_kernel));
  if (!call || !call->launch) return false;
  ElementClues clues{writes.widest_store_bytes};
  for (const Call::Argument& argument : call->launch->arguments) {
    if (std::ranges::count(argument.pointers, read.allocation, &Call::Pointer::allocation) != 0)
      clues.add_pointer_type(argument.type);
  }
  return looks_like_padding(read.footprint, unwritten, clues);
}

}  // namespace gridscope
