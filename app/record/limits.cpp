#include "app/record/limits.hpp"

namespace gridscope::record {

void note_limits(const Draft& kernel, Report& report) {
  const auto note_if = [&](bool applies, const char* sentence) {
    if (applies) report.note_limit(sentence);
  };
  const auto is_unseen = [&](uint32_t traits) {
    return (kernel.operation.unseen_traits & traits) != 0;
  };
  const auto has_tile = [&](uint32_t flags) { return (kernel.tile_flags & flags) != 0; };
  note_if(is_unseen(trait::textures | trait::surfaces),
          "Textures and surfaces have no hook, so races with their use were not looked for.");
  note_if(
      is_unseen(trait::constants),
      "Reads of __constant__ memory have no hook, so races with copies to it were not looked for.");
  note_if(is_unseen(trait::tensor_stores),
          "Stores through tensor maps have no hook, so races with them were not looked for.");
  note_if(has_tile(TileReport::bulk_store),
          "Write conflicts were not looked for among the bulk copies of a launch.");
  note_if(is_unseen(trait::tensor_loads),
          "This Sanitizer library does not report loads through tensor maps, so they were not "
          "checked. Version 13.4 does.");
  note_if(has_tile(TileReport::unknown_tensor_map),
          "Loads through a kind of tensor map that is not decoded were not checked.");
  note_if(is_unseen(trait::zero_fills) && has_tile(TileReport::async_copy),
          "This Sanitizer library does not report how much of a cp.async is zero fill, so such "
          "reads were checked only in part. Version 13.5 does.");
  const bool has_exchanges =
      is_unseen(trait::dropped_exchanges) && has_tile(TileReport::atomic | TileReport::mixed);
  note_if(
      has_exchanges && is_unseen(trait::unoptimised),
      "Code that is built with -G does not show whether the result of an exchange is used, so a "
      "kernel that has one may have used atomics on unwritten bytes.");
  note_if(
      has_exchanges && !is_unseen(trait::unoptimised),
      "This Sanitizer library does not tell an exchange whose result is dropped from other "
      "atomics, so a kernel that has one may have used atomics on unwritten bytes. Version 13.4 "
      "does.");
  note_if(
      has_tile(TileReport::widened),
      "Where the compiler has widened a load, it was checked only for finding nothing written.");
  note_if(is_unseen(trait::launches),
          "Kernels that the device launches count as part of the kernel that the host launched, "
          "and races among them were not looked for.");
  note_if(kernel.is_scattered,
          "Accesses that are very scattered are kept as their bounds, so races with them were "
          "looked for only at the ends of those.");
  note_if(kernel.uses_other_memory,
          "Kernels use memory that the host neither allocated nor copied to, such as __device__ "
          "variables and the device's heap. Only write conflicts were looked for there.");
  note_if(kernel.has_unjudged_reach,
          "A kernel reaches an allocation or a tensor that it was not given, and may have found "
          "its address where the recorder cannot look. That is not taken for an overrun.");
  note_if(kernel.operation.is_conditional != 0,
          "The bodies of conditional nodes may not run, or may run many times, so they were "
          "checked only in part.");
  const auto has_access = [&](const auto& is_such) {
    return std::ranges::any_of(kernel.accesses, is_such);
  };
  note_if(has_access([](const RegionAccess& one) { return one.region->tenants.is_for_graphs; }),
          "Graphs use blocks that the pool counts as free, so the tensors in their own pools were "
          "not held to their bounds and lives.");
  note_if(
      has_access([](const RegionAccess& one) {
        return one.region->is_frameworks && !one.region->is_checked_by_block;
      }),
      "A framework keeps its arrays in a pool whose blocks could not be followed, so an overrun "
      "from one into the next, or a read of a dead array's bytes, is not found, and a NaN only "
      "by `first`. For JAX and PyTorch, record with --no-pool.");
  note_if(has_access([](const RegionAccess& one) { return one.region->is_hosts(); }),
          "Kernels use managed or mapped memory. The host's reads of it cannot be seen, and all of "
          "it counts as written.");
}

}  // namespace gridscope::record
