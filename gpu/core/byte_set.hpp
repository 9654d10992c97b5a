// Set arithmetic on footprints, at a cost that follows their number and not their rows or bytes.
#pragma once

#include <span>
#include <vector>

#include "gpu/core/footprint.hpp"

namespace gridscope {

// How many bytes a set has, and where some of them lie.
struct Tally {
  int64_t bytes = 0;
  int64_t first_byte = -1;        // the lowest; -1 if there is none
  std::vector<Footprint> pieces;  // disjoint, in no order; only as many as were asked for
};

inline constexpr std::size_t every_piece = ~std::size_t{0};

inline Footprint footprint_of(ByteRange range) { return {range.begin, range.size()}; }

// Footprints of one slice each, whose union is the layout's elements. They overlap only where
// elements do.
std::vector<Footprint> footprints_of(const Layout& layout);

// False only if the two share no byte. Constant time.
bool may_overlap(const Footprint& a, const Footprint& b);

// True only if every byte of `inner` is in `outer`. Constant time.
bool surely_contains(const Footprint& outer, const Footprint& inner);

Tally shared_bytes(const Footprint& a, const Footprint& b);

// One of a pile of footprints, such as an allocation's writes with the newest on top.
struct Cover {
  Footprint footprint;
  bool is_chosen = false;
};

// The bytes of `region` whose topmost cover is a chosen one, and if `floor_is_chosen` those that
// have none. Covers come topmost first.
Tally bytes_under(const Footprint& region, std::span<const Cover> covers, bool floor_is_chosen,
                  std::size_t pieces_wanted = 0);

// The bytes of `region` that are in none of `covers`.
Tally uncovered_bytes(const Footprint& region, std::span<const Footprint> covers,
                      std::size_t pieces_wanted = 0);

struct FootprintHash {
  std::size_t operator()(const Footprint& footprint) const;
};

}  // namespace gridscope
