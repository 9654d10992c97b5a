// The hash table from a block's virtual id to its header id: open addressing, linear probing.
#pragma once

#include "gpu/grid/block_key.hpp"

namespace gridscope {

inline constexpr int32_t no_header = -1;

// An empty slot has every bit set.
struct alignas(16) HashSlot {
  BlockKey key = no_block;
  int32_t header = no_header;
  int32_t padding = -1;  // named, so that equal tables have equal bytes
};
static_assert(sizeof(HashSlot) == 16);
inline constexpr const char* hash_slot_type = "struct { ulonglong key; int header; }";

// A search read `length` slots from `first_slot` on, wrapping round. The last of them holds the
// key, or is empty.
struct ProbeChain {
  int32_t first_slot = 0;
  int32_t length = 0;
  int32_t header = no_header;
};

// Owns nothing. It is at most half full, so every search ends.
struct BlockTable {
  HashSlot* slots = nullptr;
  int32_t capacity = 0;  // a power of two

  GS_HD int32_t first_slot(BlockKey key) const {
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    key *= golden_ratio;
    key = (key ^ key >> 32) * golden_ratio;
    return static_cast<int32_t>(key >> 33) & (capacity - 1);
  }
  GS_HD int32_t slot_after(int32_t slot, int32_t steps = 1) const {
    return (slot + steps) & (capacity - 1);
  }

  GS_HD ProbeChain probe(BlockKey key) const {
    ProbeChain chain{.first_slot = first_slot(key), .length = 1};
    for (int32_t slot = chain.first_slot;; slot = slot_after(slot), ++chain.length) {
      const HashSlot seen = slots[slot];
      if (seen.key == key) chain.header = seen.header;
      if (seen.key == key || seen.key == no_block) return chain;
    }
  }
  GS_HD int32_t find(BlockKey key) const { return probe(key).header; }
  GS_HD HashSlot& last_slot(const ProbeChain& chain) const {
    return slots[slot_after(chain.first_slot, chain.length - 1)];
  }
};

}  // namespace gridscope
