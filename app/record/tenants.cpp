#include "app/record/tenants.hpp"

namespace gridscope::record {

std::vector<TenantRef> Tenants::add(const TenantRef& tenant, int64_t captured) {
  std::vector<TenantRef> ended;
  auto other = blocks_.upper_bound(tenant->bytes.begin);
  if (other != blocks_.begin() && std::prev(other)->second->block_end > tenant->bytes.begin)
    --other;
  for (; other != blocks_.end() && other->first < tenant->block_end; other = blocks_.erase(other)) {
    if (!other->second->is_dead) end(ended.emplace_back(other->second), captured);
  }
  tenant->born_at = captured;
  blocks_[tenant->bytes.begin] = tenant;
  return ended;
}

void Tenants::end(const TenantRef& tenant, int64_t captured) {
  tenant->is_dead = true;
  tenant->died_at = captured;
  if (tenant->born_at < captured)
    in_graphs_.put({tenant->bytes.begin, tenant->block_end}, tenant->born_at, tenant);
}

TenantRef Tenants::find(int64_t offset_bytes, int64_t captured) const {
  const auto after = blocks_.upper_bound(offset_bytes);
  TenantRef found = after != blocks_.begin() ? std::prev(after)->second : nullptr;
  if (found && offset_bytes >= found->block_end) found = nullptr;
  const auto was_alive = [&](const TenantRef& one) {
    return one->born_at < captured && captured <= one->died_at;
  };
  if (captured == 0 || (found && was_alive(found))) return found;
  in_graphs_.each_meeting({offset_bytes, offset_bytes + 1}, [&](const TenantRef& one) {
    if (was_alive(one)) found = one;
  });
  return found;
}

int64_t Tenants::border_after(int64_t offset_bytes, int64_t captured) const {
  if (const TenantRef tenant = find(offset_bytes, captured))
    return offset_bytes < tenant->bytes.end ? tenant->bytes.end : tenant->block_end;
  const auto next = blocks_.upper_bound(offset_bytes);
  return next != blocks_.end() ? next->first : INT64_MAX;
}

}  // namespace gridscope::record
