// The timeline's allocations and names. Its operations are in timeline_operations.cpp.
#include "app/record/timeline.hpp"

#include "app/capture/names.hpp"
#include "app/record/declarations.hpp"

namespace gridscope::record {
namespace {

constexpr std::array memory_kinds{"device memory",      "from a memory pool",  "managed memory",
                                  "mapped host memory", "a module's variable", "CUDA array"};

// It has the allocation to itself, but for padding.
bool fills(const Array& array, const Region& region) {
  const ByteRange span = array.layout.span();
  const int64_t slack_bytes = region.made.pitch_bytes - region.made.row_bytes;
  return span.begin == 0 && span.end + slack_bytes >= region.whole().width_bytes;
}

// The first array that the program named, or else the memory that was used last: the first is
// often a library's own, and never written.
std::string most_telling(const Workspace& workspace) {
  std::string found;
  EventId latest = -1;
  for (const Array& array : workspace.arrays) {
    const Allocation& allocation = workspace.allocation_of(array);
    if (allocation.made_by->id > workspace.cursor) continue;
    if (!workspace.recording.is_unnamed(array.name)) return array.name;
    const int64_t count = allocation.accesses.count_until(workspace.cursor);
    const EventId used = count == 0 ? 0 : allocation.accesses.entry(count - 1).event();
    if (used <= latest) continue;
    latest = used;
    found = array.name;
  }
  return found;
}

}  // namespace

Workspace Timeline::workspace() const {
  Workspace copy = workspace_;
  report.add_to(copy);
  if (first_lost_ > 1) copy.cursor = first_lost_ - 1;
  copy.panes[0].subject = most_telling(copy);
  copy.panel = "Timeline";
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
    if (is_new) workspace_.calls.push_back(std::make_shared<const Call>(*std::move(call)));
    event.call = entry->second;
  }
  ++workspace_.recording.event_count;
  return workspace_.append(std::move(event));
}

std::string Timeline::free_name(const std::string& wanted) {
  std::string name = wanted;
  int64_t& count = counts_["@" + wanted];
  while (!names_.insert(name).second) name = fmt::format("{}@{}", wanted, ++count + 1);
  return name;
}

Call Timeline::call_from(uint32_t stack, const std::string& kernel, Call call) {
  call.site = stack;
  if (std::string caller = callers.caller_of(stack, kernel); !caller.empty())
    call.stack = {{std::move(caller)}};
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
  region.name = fmt::format("{}{}", stem, ++counts_[stem]);
  if (!names_.insert(region.name).second) region.name = free_name(region.name);
  region.allocation = workspace_.allocations.size() + 1;
  const Array array = array_of(region);

  std::string detail = format_count(region.whole().width_bytes) + " bytes";
  if (made.pitch_bytes != 0) detail += fmt::format(", pitch {}", made.pitch_bytes);
  const char* memory = memory_kinds.at(static_cast<std::size_t>(made.kind));
  if (made.kind != MemoryKind::device) detail += fmt::format(", {}", memory);
  Call call{.allocating = Call::Allocating{memory}};
  if (made.kind != MemoryKind::array) call.allocating->address = static_cast<int64_t>(made.address);
  if (const Pool pool = callers.pool_of(made.stack);
      pool == Pool::cupy || (pool != Pool::none && has_pools)) {
    report.note_limit(
        "A framework keeps its arrays in a pool, so an overrun from one into the next, or a read "
        "of "
        "a dead array's bytes, is not found. For PyTorch and JAX, record with --no-pool.");
  }
  Event event = lifetime_event(EventKind::alloc, region, made.stream);
  event.detail = detail;
  const EventRef maker = append(std::move(event), call_from(made.stack, "", std::move(call)));
  workspace_.allocations.push_back({.id = region.allocation,
                                    .size_bytes = region.whole().width_bytes,
                                    .pitch_bytes = static_cast<int64_t>(made.pitch_bytes),
                                    .row_bytes = static_cast<int64_t>(made.row_bytes),
                                    .made_by = maker});
  workspace_.arrays.put(array);
}

void Timeline::free(Region& region, const Freed& how) {
  region.mirror = Mirror();
  region.unwritten = Unwritten();
  host_memory.forget(region);
  if (region.allocation == 0) return;
  const std::optional<Call> call =
      how.stream ? std::optional(call_from(how.stack, "", {})) : std::nullopt;
  const EventId event = append(lifetime_event(EventKind::free, region, how.stream), call)->id;
  workspace_.allocations.edit(region.allocation - 1).freed_by = event;
}

void Timeline::rename(Region& region, const Array& array) {
  workspace_.arrays.replace(std::exchange(region.name, array.name), array);
  region.is_named = true;
  EventRef& maker = workspace_.allocations.edit(region.allocation - 1).made_by;
  Event renamed = *maker;
  renamed.name = array.name;
  maker = std::make_shared<const Event>(std::move(renamed));
  workspace_.events.replace(maker->id - 1, maker);  // or else the file gets it later
}

void Timeline::show(Region* region, const Shown& shown) {
  const std::string key =
      fmt::format("{} {} {} {} {} {}", region != nullptr ? region->made.region : 0, shown.address,
                  shown.shape, shown.strides_bytes, shown.type, shown.name);
  const auto [entry, is_new] = declared_.try_emplace(key);
  if (is_new) entry->second = declare(region, shown);
  if (shown.lasting == 0 && !entry->second.empty()) {
    workspace_.recording.namings.push_back({present(), entry->second});
  }
}

std::string Timeline::declare(Region* region, const Shown& shown) {
  try {
    check_spelling(shown.name);
    if (region == nullptr) refuse("{:#x} is not in memory that CUDA allocated", shown.address);
    allocate(*region);
    Array array = array_of(*region, shown);
    array.name = free_name(shown.name);
    if (shown.lasting != 0) reviewer.add_lasting(array);
    if (!region->is_named && fills(array, *region)) {
      rename(*region, array);
    } else {
      workspace_.arrays.put(array);
    }
    return array.name;
  } catch (const Error& error) {
    report.raise(
        {.kind = "not-shown",
         .message = fmt::format("The array {:?} was left out: {}.", shown.name, error.what()),
         .event = present()},
        shown.name);
    return "";
  }
}

void Timeline::add_texture(Region* region, const TextureMade& made) {
  reviewer.drop_texture(made.handle);
  try {
    if (region == nullptr) refuse("its memory is not in the capture");
    allocate(*region);
    Texture texture = texture_of(*region, reviewer.add_texture(*region, made));
    const auto is_same = [&](const Texture& other) {
      return other.elements.allocation == region->allocation &&
             other.description == texture.description;
    };
    if (std::ranges::any_of(workspace_.get<Textures>().all, is_same)) return;
    texture.name = fmt::format("{}{}", texture_stem, ++counts_[std::string(texture_stem)]);
    if (!names_.insert(texture.name).second) texture.name = free_name(texture.name);
    texture.made_at = present();
    workspace_.edit<Textures>().all.put(std::move(texture));
  } catch (const Error& error) {
    note_gap(fmt::format("a texture object was left out, because {}", error.what()),
             Severity::note);
  }
}

void Timeline::add_writer(const Region& region, int64_t offset_bytes, EventId event,
                          ByteWriter writer) {
  SharedList<ThreadWrite>& writes = workspace_.recording.thread_writes;
  const int64_t block = writer.block == UINT32_MAX ? -1 : int64_t{writer.block};
  if (!writes.empty()) {
    const ThreadWrite& last = writes.back();
    if (last.event == event && last.block == block && last.thread == writer.thread &&
        last.allocation == region.allocation &&
        last.offset_bytes + last.size_bytes == offset_bytes) {
      ++writes.edit(writes.size() - 1).size_bytes;
      return;
    }
  }
  writes.push_back({event, region.allocation, offset_bytes, 1, block, writer.thread});
}

}  // namespace gridscope::record
