// Turns runs of touched bytes into a few footprints, by finding their rows and slices.
#pragma once

#include <vector>

#include "gpu/core/footprint.hpp"

namespace gridscope::record {

inline constexpr std::size_t most_footprints = 128;

struct Fitted {
  std::vector<Footprint> footprints;  // disjoint, in order of their first bytes
  bool is_exact = true;               // or else they have more bytes than the runs
};

class FootprintFitter {
 public:
  // Runs come in order of address.
  void add(ByteRange run);
  // At most most_footprints. Where that takes it, the narrowest gaps are closed.
  Fitted finish();

 private:
  void add_row(ByteRange row);
  bool extend(const Footprint& slice);
  void add_slice(const Footprint& slice);
  void coarsen();

  ByteRange row_;
  Footprint slice_;
  Fitted fitted_;
};

}  // namespace gridscope::record
