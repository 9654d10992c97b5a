// The timeline's allocations, names and findings. Its operations are in timeline_operations.cpp.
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
  for (const auto& [reason, gap] : gaps_) {
    const std::string times = gap.count > 1 ? fmt::format(" ({} times, from event {} on)",
                                                          format_count(gap.count), gap.first)
                                            : "";
    copy.findings.push_back(
        {.kind = gap.severity == Severity::error ? "not-checked" : "incomplete",
         .severity = gap.severity,
         .message = fmt::format("The capture is incomplete{}: {}.", times, reason),
         .event = gap.first});
  }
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
  if (std::string caller = callers.caller_of(made.stack); !caller.empty())
    call.stack = {{std::move(caller)}};
  const EventRef maker =
      append({0, EventKind::alloc, region.name, detail, stream_of_the_host}, std::move(call));
  workspace_.allocations.push_back({.id = region.allocation,
                                    .size_bytes = region.whole().width_bytes,
                                    .pitch_bytes = static_cast<int64_t>(made.pitch_bytes),
                                    .row_bytes = static_cast<int64_t>(made.row_bytes),
                                    .made_by = maker});
  workspace_.arrays.put(array);
}

void Timeline::free(Region& region) {
  region.mirror = Mirror();
  region.writes = {};
  if (region.allocation == 0) return;
  const EventId event = append({0, EventKind::free, region.name, "", stream_of_the_host}, {})->id;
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
    if (shown.lasting != 0) lasting_[{array.allocation, array.layout.span().begin}] = array;
    if (!region->is_named && fills(array, *region)) {
      rename(*region, array);
    } else {
      workspace_.arrays.put(array);
    }
    return array.name;
  } catch (const Error& error) {
    raise({.kind = "not-shown",
           .message = fmt::format("The array {:?} was left out: {}.", shown.name, error.what()),
           .event = present()},
          shown.name);
    return "";
  }
}

void Timeline::add_texture(Region* region, const TextureMade& made) {
  try {
    if (region == nullptr) refuse("its memory is not in the capture");
    allocate(*region);
    Texture texture = texture_of(*region, made);
    const auto is_same = [&](const Texture& other) {
      return other.elements.allocation == region->allocation &&
             other.description == texture.description;
    };
    if (std::ranges::any_of(workspace_.get<Textures>().all, is_same)) return;
    texture.name = fmt::format("texture{}", ++counts_["texture"]);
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

void Timeline::raise(Finding finding, const std::string& about) {
  constexpr std::size_t most_findings = 1000;
  // Each severity has its own share, so that warnings cannot crowd out an error.
  std::set<std::string>& raised = raised_[finding.severity];
  if (raised.size() == most_findings) {
    return note_gap(
        fmt::format("only the first {} {}s were kept", most_findings, name_of(finding.severity)));
  }
  if (raised.insert(finding.kind + about).second) workspace_.findings.push_back(std::move(finding));
}

void Timeline::note_gap(const std::string& reason, Severity severity) {
  ++gaps_.try_emplace(reason, Gap{severity, present(), 0}).first->second.count;
}

}  // namespace gridscope::record
