// An operation with its addresses resolved, on its way to becoming an event.
#pragma once

#include "app/record/regions.hpp"

namespace gridscope::record {

// An access, before its region is sure to have an allocation.
struct RegionAccess {
  Region* region = nullptr;
  Access access;
  std::vector<Footprint> overwritten;  // later in the batch, so that what it left there is unknown
};

// Bytes outside every allocation, that were clearly meant to be in this one.
struct Stray {
  const Region* region = nullptr;
  AccessMode mode = AccessMode::read;
  int64_t offset_bytes = 0;  // of the first, from the region's start
  int64_t size_bytes = 0;
  bool was_freed = false;
};

struct Pointer {
  int argument = 0;
  int at_bytes = 0;  // within the argument
  const Region* region = nullptr;
  int64_t offset_bytes = 0;
};

struct Draft {
  Operation operation;
  int64_t number = 0;
  std::vector<Pointer> pointers;
  std::vector<RegionAccess> uses;  // reads first
  std::vector<Stray> strays;
  std::vector<Region*> exposed;
  std::vector<Region*> lost;
  Certainty certainty = Certainty::exact;
  bool is_scattered = false;

  bool is_kernel() const { return operation.kind == Operation::Kind::kernel; }
};

// Finds what the operation touched, given the map of addresses as it was at the call. `tiles` is
// sorted by key.
void resolve(Draft& draft, const Regions& regions, const Tiles& tiles);

// Gives the changes that no hook saw to the operations that may have made them.
void share_changes(std::span<Draft> drafts, const Regions& regions, const Tiles& tiles);

// Fills in each RegionAccess::overwritten.
void find_overwritten(std::span<Draft> drafts);

}  // namespace gridscope::record
