// Finds a kernel's accesses that missed the allocation they were meant for.
#pragma once

#include "app/record/tile_accesses.hpp"

namespace gridscope::record {

// Runs on one side of an array count as one stray.
void add_stray(Draft& draft, const Stray& stray);

// Fills in the draft's pointers from its arguments.
void find_pointers(Draft& draft, const Regions& regions);

// Takes runs that lie in no allocation. Some are in memory that a kernel may well use: variables,
// the device's heap and the driver's own.
void find_strays_outside(Draft& draft, std::span<const OutsideRun> runs, AccessMode mode,
                         const Regions& regions);

// Finds accesses to allocations that a kernel of the batch had no way to know the address of.
// `unsearched` are the regions whose contents were not searched for pointers.
void find_strays_inside(std::span<Draft> drafts, const Regions& regions,
                        std::span<Region* const> unsearched);

}  // namespace gridscope::record
