// The timeline's allocations and textures. Its operations are in timeline_operations.cpp.
#include "app/record/timeline.hpp"

#include "app/analysis/opening.hpp"
#include "app/record/declarations.hpp"

namespace gridscope::record {
namespace {

constexpr std::array memory_kinds{"device memory",      "from a memory pool",  "managed memory",
                                  "mapped host memory", "a module's variable", "CUDA array"};

void keep_sources(const Call& call, Sources& sources) {
  for (const SourcePlace& place : call.stack->places) sources.keep(place);
  if (!call.launch) return;
  for (const Call::Store& store : call.launch->stores) sources.keep(store.place);
}

}  // namespace

Workspace Timeline::workspace() const {
  Workspace copy = workspace_;
  report.add_to(copy);
  if (first_lost_ > 1) copy.cursor = first_lost_ - 1;
  copy.panes[0].subject = most_telling_array(copy);
  if (const auto& shown = copy.get<GridState>().grids; !shown.empty())
    copy.panes[0].subject = shown.begin()->name;
  copy.panel = "Timeline";
  copy.recording.is_unopened = first_lost_ == 0;
  return copy;
}

void Timeline::set_program(const std::string& command) {
  workspace_.recording.program = command.empty() ? "?" : command;
}

void Timeline::spill_past(int64_t events) {
  if (workspace_.events.size_in_memory() < events || cannot_spill_) return;
  if (const auto archive = spool_.archive(workspace())) {
    workspace_.leave_to(archive, present(), workspace_.calls.size());
    call_ids_.clear();
  } else {
    cannot_spill_ = true;
  }
}

EventRef Timeline::append(Event event, std::optional<Call> call) {
  if (call) {
    const auto [entry, is_new] =
        call_ids_.try_emplace(digest_of(*call), workspace_.calls.size() + 1);
    if (is_new) {
      keep_sources(*call, sources);
      workspace_.calls.push_back(std::make_shared<const Call>(*std::move(call)));
    }
    event.call = entry->second;
  }
  ++workspace_.recording.event_count;
  return workspace_.append(std::move(event));
}

Call Timeline::call_from(uint32_t stack, const std::string& kernel, Call call) {
  call.site = stack;
  call.stack = callers.stack_of(stack, kernel);
  return call;
}

Event Timeline::lifetime_event(EventKind kind, const Region& region,
                               const std::optional<Stream>& stream) {
  Event event{present() + 1, kind, region.name, "", stream_of_the_host};
  if (!stream) return event;
  event.allocation = region.allocation;
  order.place({.stream = *stream}, event);
  return event;
}

void Timeline::take(const Ordering& ordering) {
  // With its pool on, the framework would not have freed, and so would not have waited.
  if (!has_pools && callers.pool_of(ordering.stack) == Pool::pytorch) return;
  order.take(ordering);
}

void Timeline::allocate(Region& region) {
  if (region.allocation != 0) return;
  const Allocated& made = region.made;
  const std::string stem(made.kind == MemoryKind::pinned   ? host_stem
                         : made.kind == MemoryKind::module ? symbol_stem
                                                           : device_stem);
  region.name = arrays.next_name(stem);
  region.allocation = workspace_.allocations.size() + 1;
  array_of(region);  // refuses texels that cannot be shown

  std::string detail = format_count(region.whole().width_bytes) + " bytes";
  if (made.pitch_bytes != 0) detail += fmt::format(", pitch {}", made.pitch_bytes);
  const char* memory = memory_kinds.at(static_cast<std::size_t>(made.kind));
  if (made.kind != MemoryKind::device) detail += fmt::format(", {}", memory);
  Call call{.allocating = Call::Allocating{memory}};
  if (made.kind != MemoryKind::array) call.allocating->address = static_cast<int64_t>(made.address);
  const Pool pool = callers.pool_of(made.stack);
  region.is_frameworks =
      pool == Pool::cupy || (pool != Pool::none && has_pools && made.kind == MemoryKind::device);
  Event event = lifetime_event(EventKind::alloc, region, made.stream);
  event.detail = detail;
  const EventRef maker = append(std::move(event), call_from(made.stack, "", std::move(call)));
  workspace_.allocations.push_back({.id = region.allocation,
                                    .size_bytes = region.whole().width_bytes,
                                    .pitch_bytes = static_cast<int64_t>(made.pitch_bytes),
                                    .row_bytes = static_cast<int64_t>(made.row_bytes),
                                    .made_by = maker});
  arrays.add(region);
}

void Timeline::free(Region& region, const Freed& how) {
  for (const TenantRef& tenant : region.tenants.blocks() | std::views::values) arrays.end(*tenant);
  region.tenants = Tenants();
  if (region.blanks.empty()) {
    region.mirror = Mirror();
  } else {
    freed_.push_back(&region);
  }
  region.unwritten = Unwritten();
  host_memory.forget(region);
  if (region.allocation == 0) return;
  const std::optional<Call> call =
      how.stream ? std::optional(call_from(how.stack, "", {})) : std::nullopt;
  Event event = lifetime_event(EventKind::free, region, how.stream);
  if (how.stream == Freed::at_once) event.detail = "cudaFree, which waits for nothing here";
  const EventId id = append(std::move(event), call)->id;
  workspace_.allocations.edit(region.allocation - 1).freed_by = id;
}

void Timeline::add_pool(Region& region) {
  allocate(region);
  if (!std::exchange(region.is_checked_by_block, true))
    workspace_.recording.pools.push_back(region.allocation);
}

void Timeline::begin(const TenantRef& tenant, const std::optional<Stream>& stream) {
  arrays.begin(tenant, stream ? order.number_of(*stream) : 0);
}

void Timeline::show(Region* region, const TenantRef& tenant, const Shown& shown) {
  if (region != nullptr) allocate(*region);
  if (shown.by == Shown::By::program) {
    const Array* array = arrays.show(region, tenant, shown);
    if (array != nullptr && shown.lasting != 0) reviewer.add_lasting(*array);
    return;
  }
  // Such an array never changes, so it began with the last write to its first byte.
  if (tenant->is_found && tenant->name.empty()) {
    const AccessRef last =
        workspace_.allocation(region->allocation).last_write(tenant->bytes.begin, present());
    if (last) tenant->from = last.event->id;
  }
  arrays.describe(*region, tenant, shown);
}

void Timeline::add_texture(Region* region, const TextureMade& made) {
  reviewer.drop_texture({made.handle, made.is_surface});
  try {
    if (region == nullptr) refuse("its memory is not in the capture");
    allocate(*region);
    Texture texture = texture_of(*region, reviewer.cut_to_fit(*region, made));
    const auto is_same = [&](const Texture& other) {
      return other.elements.allocation == region->allocation &&
             other.description == texture.description;
    };
    const Catalog<Texture>& known = workspace_.get<Textures>().all;
    if (const auto same = std::ranges::find_if(known, is_same); same != known.end()) {
      return reviewer.add_texture(*region, made.handle, *same);
    }
    arrays.infer_from_texture(*region, texture.elements);
    texture.name = arrays.next_name(made.is_surface != 0 ? "surface" : texture_stem);
    texture.made_at = present();
    reviewer.add_texture(*region, made.handle, texture);
    workspace_.edit<Textures>().all.put(std::move(texture));
  } catch (const Error& error) {
    note_gap(fmt::format("a {} object was left out, because {}",
                         made.is_surface != 0 ? "surface" : "texture", error.what()),
             Severity::note);
  }
}

}  // namespace gridscope::record
