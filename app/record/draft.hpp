// An operation with its addresses resolved, on its way to becoming an event.
#pragma once

#include <set>

#include "app/record/regions.hpp"
#include "app/trace/call.hpp"

namespace gridscope::record {

// An access, before its region is sure to have an allocation.
struct RegionAccess {
  Region* region = nullptr;
  Access access;
  std::vector<Footprint> overwritten;  // later in the batch, so that what it left there is unknown
  bool has_runs = false;               // it is one of the bounds of a ScatteredAccess
  TenantRef tenant;                    // of the block that it starts in, which may be dead
  bool is_stray = false;               // it missed the tensor that it was meant for
  uint32_t nan_kinds = 0;              // see TileReport::nans_shift

  bool is_in_tenant() const { return tenant && access.footprint.span().end <= tenant->bytes.end; }
  Holder& holder() const { return is_in_tenant() ? static_cast<Holder&>(*tenant) : *region; }
};

// The very bytes of an access that has too many pieces for a capture.
struct ScatteredAccess {
  Region* region = nullptr;
  AccessMode mode = AccessMode::read;
  std::vector<Footprint> bounds;
  std::vector<ByteRange> runs;  // none if even these would be too many
  TenantRef tenant;
};

// Bytes outside an allocation or a tensor, that were clearly meant to be in it.
struct Stray {
  const Region* region = nullptr;
  AccessMode mode = AccessMode::read;
  int64_t offset_bytes = 0;  // of the first, from the region's start
  int64_t size_bytes = 0;
  bool was_freed = false;
  const Region* victim = nullptr;  // another allocation, that they lie in
  // In a pool, these take the place of the two regions.
  TenantRef tenant;
  TenantRef victim_tenant;
  uint64_t last_address = 0;  // of the run that starts at `offset_bytes`
};

struct Pointer {
  int argument = 0;
  int at_bytes = 0;  // within the argument
  Region* region = nullptr;
  int64_t offset_bytes = 0;
  TenantRef tenant;

  Holder& holder() const { return tenant ? static_cast<Holder&>(*tenant) : *region; }
};

// The pieces that an operation wrote of one array, added up.
struct HeldSummary {
  Region* region = nullptr;
  TenantRef tenant;
  std::vector<Summary> pieces;
  bool is_inferred = false;  // some of them are of changed bytes

  Holder& holder() const { return tenant ? static_cast<Holder&>(*tenant) : *region; }
};

// These have no allocations yet.
template <class Part>
using InRegions = std::vector<std::pair<const Region*, Part>>;

struct Draft {
  Operation operation;
  int64_t number = 0;
  std::vector<Pointer> pointers;
  std::set<const Region*> freed;       // that its arguments still point into
  std::vector<RegionAccess> accesses;  // reads first
  std::vector<ScatteredAccess> scattered;
  std::vector<std::pair<Conflict, const Region*>> conflicts;  // null outside any
  std::vector<Stray> strays;
  std::vector<HeldSummary> summaries;
  InRegions<Call::Store> stores;
  InRegions<Call::BlockAccess> blocks;
  InRegions<Call::Threads> threads;
  std::vector<WitnessedTile> witnesses;
  std::vector<Region*> exposed;
  std::vector<Region*> lost;
  Certainty certainty = Certainty::exact;
  uint32_t tile_flags = 0;
  bool is_scattered = false;
  bool is_checked = false;
  bool uses_other_memory = false;   // that the host did not allocate
  bool has_unjudged_reach = false;  // into an allocation that it was not given

  bool is_kernel() const { return operation.kind == Operation::Kind::kernel; }
};

// Finds what the operation touched, given the map of addresses as it was at the call. `tiles` is
// sorted by key.
void resolve(Draft& draft, const Regions& regions, const Tiles& tiles);

// Whether the operation may have written the region in a way that no hook sees.
bool may_write_unseen(const Draft& draft, const Region& region);

// Gives the changes that no hook saw to the operations that may have made them. Those that none of
// them can have made go to `outside`.
void share_changes(std::span<Draft> drafts, const Regions& regions, const Tiles& tiles,
                   Draft& outside);

// The body of a conditional node may have run any number of times, so less is sure of it.
void doubt_conditionals(std::span<Draft> drafts);

// Fills in each RegionAccess::overwritten.
void find_overwritten(std::span<Draft> drafts);

}  // namespace gridscope::record
