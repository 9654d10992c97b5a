// Takes the messages about a pool's blocks and the tensors in them.
#include "app/record/declarations.hpp"
#include "app/record/receiver.hpp"

namespace gridscope::record {
namespace {

// PyTorch's compiler hands the blocks of its graphs around behind the pool's back, also those that
// it takes before it captures.
bool is_made_for_graphs(const CallStack& stack) {
  return std::ranges::any_of(stack.places, [](const SourcePlace& place) {
    return place.file.ends_with("_inductor/cudagraph_trees.py");
  });
}

}  // namespace

TenantRef Receiver::add_tenant(Region& region, ByteRange bytes, int64_t block_end, Steps& steps,
                               const std::optional<Stream>& stream) {
  auto tenant = std::make_shared<Tenant>();
  tenant->number = ++tenants_;
  tenant->bytes = bytes;
  tenant->block_end = block_end;
  for (const TenantRef& ended : region.tenants.add(tenant, captured_))
    steps.emplace_back([this, ended] { timeline_.arrays.end(*ended); });
  steps.emplace_back([this, tenant, stream] { timeline_.begin(tenant, stream); });
  return tenant;
}

void Receiver::plan_block(const BlockTaken& block, Steps& steps) {
  if (block.size_bytes == 0 || block.size_bytes > block.block_bytes ||
      block.block_bytes > IndexEntry::most_bytes)
    refuse("a block that cannot be");
  regions_.split(block.address, block.address + block.block_bytes,
                 [&](Region* region, uint64_t begin, uint64_t end) {
                   if (region == nullptr) return;
                   const bool is_whole = end - begin == block.block_bytes;
                   const ByteRange bytes{
                       region->offset_of(begin),
                       region->offset_of(is_whole ? begin + block.size_bytes : end)};
                   steps.emplace_back([this, region] { timeline_.add_pool(*region); });
                   const TenantRef tenant =
                       add_tenant(*region, bytes, region->offset_of(end), steps, block.stream);
                   tenant->is_checked = is_whole;
                   if (is_whole) tenant->unwritten = Unwritten(bytes);
                   if (block.is_for_graph != 0) region->tenants.is_for_graphs = true;
                   if (is_whole) return;
                   timeline_.report.note_limit(
                       "A tensor lies in several mappings of an expandable segment, so it has no "
                       "array and was not "
                       "held to its bounds. Record without expandable_segments.");
                 });
}

void Receiver::plan_return(uint64_t address, Steps& steps) {
  Region* region = regions_.find(address);
  const TenantRef tenant =
      region != nullptr ? region->tenants.find(region->offset_of(address)) : nullptr;
  if (!tenant || tenant->is_dead) return;
  region->tenants.end(tenant, captured_);
  steps.emplace_back([this, tenant] { timeline_.arrays.end(*tenant); });
}

void Receiver::plan_shown(const Shown& shown, Steps& steps) {
  Region* region = regions_.find(shown.address);
  TenantRef tenant =
      region != nullptr ? region->tenants.find(region->offset_of(shown.address)) : nullptr;
  if (tenant && (tenant->is_dead || tenant->until != 0)) tenant = nullptr;
  if (shown.by != Shown::By::program) {
    if (region == nullptr) return;
    ByteRange bytes;
    try {
      bytes = array_of(*region, shown).layout.span();
    } catch (const Error&) {
      return;  // its block stays bytes
    }
    const bool is_new = shown.by == Shown::By::maker;
    if (!tenant ||
        (!tenant->is_checked && tenant->bytes != bytes && (is_new || tenant->is_found))) {
      tenant = add_tenant(*region, bytes, bytes.end, steps);
      tenant->is_found = !is_new && bytes != region->bytes;
    } else if (is_new && bytes.begin == tenant->bytes.begin && bytes.end <= tenant->block_end) {
      // A tensor that is resized in its block keeps the bytes that it had.
      const bool had_bounds = std::exchange(tenant->has_bounds, true);
      tenant->bytes.end = had_bounds ? std::max(bytes.end, tenant->bytes.end) : bytes.end;
      tenant->unwritten.set_bounds(tenant->bytes);
    }
    if (is_new && is_made_for_graphs(*timeline_.callers.stack_of(shown.stack)))
      region->tenants.is_for_graphs = true;
  }
  steps.emplace_back([this, &shown, region, tenant] { timeline_.show(region, tenant, shown); });
}

}  // namespace gridscope::record
