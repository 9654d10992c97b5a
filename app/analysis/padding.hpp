// Tells the padding of structs from values that were never written.
//
// A kernel that stores a struct field by field leaves its padding as it was, and whatever copies
// the struct then reads those bytes without using them. Where no type says where padding is, it is
// known by its shape: it fills up to the alignment of a member, and every element has it.
#pragma once

#include <string_view>

#include "app/trace/trace.hpp"
#include "gpu/core/byte_set.hpp"

namespace gridscope {

// What the kernels that wrote an allocation have shown of its elements.
struct ElementClues {
  int widest_store_bytes = 0;  // 0 if the capture does not say
  bool is_of_structs = false;  // one was given a pointer to something else than a number
  int spare_lane_bytes = 0;    // of a vector of four, whose last often only fills it up

  // Takes the type of a pointer parameter, as the demangler spells it.
  void add_pointer_type(std::string_view type);
};

// A struct with more gaps than this is not recognised.
inline constexpr std::size_t most_padding_pieces = 64;

// `unwritten` is the part of `read` that nothing wrote, with up to most_padding_pieces pieces.
bool looks_like_padding(const Footprint& read, const Tally& unwritten, const ElementClues& clues);

// What is kept of the writes to some memory, for those clues.
struct KernelWrites {
  int widest_store_bytes = 0;
  EventId last_kernel = 0;

  void add(const Event& event, const Access& write);
};

// The first member, of structs that lie end to end from byte 0, that has some of the gaps' bytes.
// Null if they are all padding, which a member with a name such as `pad` is too.
const Field* member_among(const Type& type, std::span<const Footprint> gaps);

struct GapVerdict {
  enum class Kind { values, padding, like_padding } kind = Kind::values;
  std::string member;  // that a kernel loads, though its gaps are like padding
};

// What the unwritten bytes of the event's read are.
GapVerdict judge_gaps(const Trace& trace, const Event& event, const Access& read,
                      const Tally& unwritten, const KernelWrites& writes);

}  // namespace gridscope
