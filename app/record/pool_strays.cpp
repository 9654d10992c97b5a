#include "app/record/pool_strays.hpp"

#include "app/record/strays.hpp"

namespace gridscope::record {
namespace {

Stray stray_from(const TenantRef& source, const RegionAccess& one, ByteRange span,
                 int64_t size_bytes) {
  return {.region = one.region,
          .mode = one.access.mode,
          .offset_bytes = span.begin - source->bytes.begin,
          .size_bytes = size_bytes,
          .tenant = source,
          .last_address = one.region->made.address + span.end - 1};
}

bool is_given(const Draft& draft, const TenantRef& tenant) {
  return !draft.is_kernel() || std::ranges::count(draft.pointers, tenant, &Pointer::tenant) != 0;
}

// Libraries move a pointer off the start of its tensor, as by the padding of a convolution. It then
// points into a neighbour, at a byte where no access starts.
bool may_be_given_moved(const Draft& draft, const RegionAccess& one) {
  constexpr int64_t reach_bytes = 1 << 20;
  return std::ranges::any_of(draft.pointers, [&](const Pointer& pointer) {
    const int64_t gap_bytes = one.access.footprint.offset_bytes - pointer.offset_bytes;
    return pointer.region == one.region && gap_bytes >= 0 && gap_bytes < reach_bytes &&
           !(pointer.tenant && pointer.tenant->bytes.begin == pointer.offset_bytes) &&
           std::ranges::none_of(
               draft.accesses,
               [&](const RegionAccess& other) {
                 return other.region == one.region && other.tenant == pointer.tenant &&
                        other.access.footprint.offset_bytes == pointer.offset_bytes;
               });
  });
}

// The nearest tensor that the kernel was given and uses in the same way, one before it if possible.
TenantRef likeliest_source(const Draft& draft, const RegionAccess& stray) {
  constexpr int64_t close_bytes = 512;
  const int64_t at = stray.access.footprint.offset_bytes;
  TenantRef best;
  std::pair best_rank(true, INT64_MAX);
  for (const RegionAccess& one : draft.accesses) {
    if (one.region != stray.region || one.access.mode != stray.access.mode || !one.is_in_tenant() ||
        !one.tenant->is_checked || !is_given(draft, one.tenant))
      continue;
    const ByteRange bytes = one.tenant->bytes;
    const int64_t distance = at >= bytes.end ? at - bytes.end : bytes.begin - at;
    const std::pair rank(at < bytes.begin && distance >= close_bytes, distance);
    if (rank >= best_rank) continue;
    best = one.tenant;
    best_rank = rank;
  }
  return best;
}

void check_kernels_access(Draft& draft, RegionAccess& one) {
  const Footprint& where = one.access.footprint;
  const bool is_own = one.tenant && is_given(draft, one.tenant);
  if (is_own && one.is_in_tenant()) return;
  // A load of 16 bytes that starts inside may use only those that are.
  if (one.access.certainty == Certainty::inferred && (!is_own || where.size_bytes() < 16)) return;
  if (may_be_given_moved(draft, one)) return;
  const TenantRef source = is_own ? one.tenant : likeliest_source(draft, one);
  if (!source) return;
  if (!is_own && (one.region->is_pointed_to || draft.uses_other_memory ||
                  (draft.operation.traits & trait::addresses) != 0)) {
    draft.has_unjudged_reach = true;
    return;
  }
  Stray stray = stray_from(source, one, where.span(), where.size_bytes());
  if (!is_own && one.tenant && !one.tenant->is_dead) stray.victim_tenant = one.tenant;
  one.is_stray = true;
  add_stray(draft, stray);
}

}  // namespace

void name_tenants(Draft& draft) {
  for (Stray stray : std::exchange(draft.strays, {})) {
    const int64_t edge = stray.offset_bytes < 0 ? 0 : stray.region->bytes.end - 1;
    const TenantRef tenant = stray.tenant || stray.was_freed
                                 ? nullptr
                                 : stray.region->tenants.find(edge, draft.operation.captured);
    if (tenant && !tenant->is_dead && is_given(draft, tenant)) {
      stray.tenant = tenant;
      stray.offset_bytes -= tenant->bytes.begin;
    }
    add_stray(draft, stray);
  }
}

void find_pool_strays(Draft& draft) {
  if (draft.operation.kind > Operation::Kind::copy || draft.operation.is_conditional != 0) return;
  for (RegionAccess& one : draft.accesses) {
    const Tenants& tenants = one.region->tenants;
    if (tenants.empty() || tenants.is_for_graphs || (one.tenant && !one.tenant->is_checked))
      continue;
    const Footprint& where = one.access.footprint;
    if (one.tenant && one.tenant->is_dead && is_given(draft, one.tenant)) {
      Stray stray = stray_from(one.tenant, one, where.span(), where.size_bytes());
      stray.was_freed = one.is_stray = true;
      if (const TenantRef now = tenants.find(where.offset_bytes); now && !now->is_dead)
        stray.victim_tenant = now;
      add_stray(draft, stray);
    } else if (draft.is_kernel()) {
      check_kernels_access(draft, one);
    } else if (one.tenant && !one.is_in_tenant()) {
      const ByteRange past{std::max(one.tenant->bytes.end, where.offset_bytes), where.span().end};
      one.is_stray = true;
      add_stray(draft, stray_from(one.tenant, one, past, past.size()));
    }
  }
}

}  // namespace gridscope::record
