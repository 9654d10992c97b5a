#include "app/record/finding_texts.hpp"

#include "app/analysis/folded_findings.hpp"
#include "app/analysis/origins.hpp"
#include "gpu/core/text.hpp"

namespace gridscope::record {
namespace {

using Triple = std::array<int64_t, 3>;

Triple coordinates_in(uint64_t number, const std::array<uint32_t, 3>& sizes) {
  return coordinates_of(static_cast<int64_t>(number), {sizes[0], sizes[1], sizes[2]});
}

std::string victim_text(const Stray& stray) {
  const std::string name = stray.victim_tenant       ? stray.victim_tenant->name
                           : stray.victim != nullptr ? stray.victim->name
                                                     : "";
  if (name.empty())
    return stray.tenant && !stray.was_freed &&
                   stray.tenant->bytes.end + stray.size_bytes <= stray.tenant->block_end
               ? " They lie in the rounding of its block, so only some sizes show the damage."
               : "";
  if (stray.was_freed)
    return fmt::format(" The pool has given its block to {}, which is alive.", name);
  return fmt::format(" They reach into {}, which it was not given.", name);
}

// Without the axes that the launch does not use.
std::string coordinates_text(const Triple& at, const std::array<uint32_t, 3>& sizes) {
  const std::size_t rank = sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1;
  const std::string list = fmt::to_string(fmt::join(std::span(at).first(rank), ", "));
  return rank == 1 ? list : '(' + list + ')';
}

std::string thread_text(const Operation& kernel, uint64_t block, uint32_t thread) {
  return fmt::format("thread {} of block {}",
                     coordinates_text(coordinates_in(thread, kernel.block), kernel.block),
                     coordinates_text(coordinates_in(block, kernel.grid), kernel.grid));
}

const char* hint_for(const Conflict& conflict, const Operation& kernel) {
  if ((conflict.doubts & doubt::strong) != 0) return " `volatile` does not make an update atomic.";
  return (conflict.doubts & doubt::acquired) != 0 && (kernel.traits & trait::fences) == 0
             ? " The kernel's atomics do not protect these bytes, as only a lock with fences could."
             : "";
}

}  // namespace

Finding finding_of(const Stray& stray, const Draft& draft, const Event& event) {
  const Region& region = *stray.region;
  const Holder& holder = stray.tenant ? static_cast<const Holder&>(*stray.tenant) : region;
  const int64_t size_bytes = holder.bytes.size();
  const bool was_refused = !draft.operation.refusal.empty();
  const std::string start =
      fmt::format("The {} {}{}{} {} bytes", mention_of(event), was_refused ? "would " : "",
                  name_of(stray.mode), was_refused ? "" : "s", format_count(stray.size_bytes));
  Finding finding{.kind = "overrun", .severity = Severity::error, .event = event.id};
  if (region.allocation != 0) finding.subject = holder.name;
  const std::string name = region.allocation != 0 ? holder.name : "a block of host memory";
  if (stray.was_freed) {
    finding.kind = "use-after-free";
    finding.message =
        fmt::format("{} of {}, which {}", start, name,
                    !stray.tenant ? "has been freed. Free it later."
                    : draft.operation.place.graph != 0
                        ? "is a dead tensor: the graph still has its address. Keep the tensor "
                          "alive for as long as the graph is launched."
                        : "is a dead tensor: its block has gone back to the pool. Keep the tensor "
                          "alive for as long as its address is used.");
  } else if (stray.offset_bytes < 0) {
    finding.message = fmt::format("{} before the start of {}, from byte {} on. Check the index.",
                                  start, name, stray.offset_bytes);
  } else if (was_refused) {
    finding.message = fmt::format(
        "{} past the end of {}, which has {} bytes, so CUDA refused it with {}. Check the size.",
        start, name, format_count(size_bytes), draft.operation.refusal);
  } else {
    finding.message = fmt::format(
        "{} past the end of {}, which has {} bytes, from byte {} on. Check the index against the "
        "count, or allocate more.",
        start, name, format_count(size_bytes), format_count(stray.offset_bytes));
  }
  finding.message += victim_text(stray);
  if (region.allocation != 0)
    finding.offset_bytes =
        holder.bytes.begin + std::clamp<int64_t>(stray.offset_bytes, 0, size_bytes - 1);
  return finding;
}

Finding finding_of(const Conflict& conflict, const Region* region, const Holder* holder,
                   const Draft& draft, const Event& event) {
  const Operation& kernel = draft.operation;
  Finding finding{.kind = "write-conflict",
                  .event = event.id,
                  .block = coordinates_in(conflict.block, kernel.grid),
                  .thread = coordinates_in(conflict.thread, kernel.block)};
  std::string bytes = "the same bytes of a __device__ variable or the heap";
  if (region != nullptr) {
    finding.subject = holder->name;
    finding.offset_bytes = region->offset_of(conflict.address);
    bytes = fmt::format("byte {} of {},", format_count(finding.offset_bytes - holder->bytes.begin),
                        holder->name);
  }
  const bool knows_other =
      uint64_t{kernel.grid[0]} * kernel.grid[1] * kernel.grid[2] <= distinct_blocks;
  const std::string earlier = knows_other
                                  ? thread_text(kernel, conflict.other_block, conflict.other_thread)
                                  : "another thread";
  const std::string later = thread_text(kernel, conflict.block, conflict.thread);
  const std::string count = format_count(static_cast<int64_t>(conflict.count));
  if (conflict.atomic != Conflict::Atomic::neither) {
    const bool is_later_atomic = conflict.atomic == Conflict::Atomic::later;
    finding.message = fmt::format(
        "In the {}, {} stores to {} and {} uses an atomic there with nothing to order them, so an "
        "update can be lost. Conflicts in this launch: {} or more. Set the first value before the "
        "launch.",
        mention_of(event), is_later_atomic ? earlier : later, bytes,
        is_later_atomic ? later : earlier, count);
    return finding;
  }
  finding.message = fmt::format(
      "In the {}, {} and {} {} {} with nothing to order them, so {}. Conflicts in this launch: {} "
      "or more. Use an atomic, or give each thread an element of its own.{}",
      mention_of(event), earlier, later,
      conflict.was_read != 0 ? "read and then store" : "store different values to", bytes,
      conflict.was_read != 0 ? "an update can be lost" : "either may win", count,
      hint_for(conflict, kernel));
  return finding;
}

Finding first_nan(const Onset& onset, const Array& array, const Event& event, const Call& call) {
  const int64_t flat = ElementLocator(array.layout).locate(onset.first.offset_bytes).flat;
  const std::string type = array.type.name();
  std::string message = fmt::format(
      "The {}{} computes the first NaN, from inputs that have none, in {} ({} [{}])",
      mention_of(event),
      call.node ? fmt::format(", node {} of graph {},", call.node->number, call.node->instance)
                : "",
      array.name,
      type == "float"    ? "float32"
      : type == "double" ? "float64"
                         : type,
      fmt::join(array.layout.shape(), ", "));
  if (onset.count == 0) {
    message += ". A later node overwrote it; record without the graph to see the values.";
  } else if (flat >= 0) {
    message +=
        fmt::format(" at [{}]. NaNs that it writes there: {}.",
                    fmt::join(array.layout.index_of_flat(flat), ", "), format_count(onset.count));
  } else {
    message += '.';
  }
  return {"first-nan", Severity::warning, message, array.name, onset.first.offset_bytes, event.id};
}

Finding narrow_access(const RegionAccess& one, const std::string& parameter, const Array& array,
                      const Event& event) {
  return {"width-mismatch",
          Severity::warning,
          fmt::format("The {} makes {}-byte accesses to {}, whose elements are {} of {} bytes, and "
                      "{}s {} of its {} bytes. "
                      "Convert it to the type of the kernel's parameter{}.",
                      mention_of(event), one.access.widths_bytes, array.name, array.type.name(),
                      array.type.size_bytes(), name_of(one.access.mode),
                      format_count(one.access.footprint.size_bytes()),
                      format_count(one.tenant->bytes.size()),
                      parameter.empty() ? "" : ", " + parameter),
          array.name,
          one.access.footprint.offset_bytes,
          event.id};
}

Finding texture_overrun(const Region& region, const Footprint& texels, bool is_pitched,
                        EventId event) {
  const int64_t size_bytes = region.whole().width_bytes;
  return {"overrun",
          Severity::error,
          fmt::format(
              "A texture reaches {} bytes past the end of {}, which has {} bytes, so a fetch "
              "there reads other memory and is not cut off. Check {}.",
              format_count(texels.span().end - size_bytes), region.name, format_count(size_bytes),
              is_pitched ? "res.pitch2D.height and pitchInBytes" : "res.linear.sizeInBytes"),
          region.name,
          size_bytes - 1,
          event};
}

Finding unwritten_texture(const Region& region, const Footprint& texels, const Tally& unwritten,
                          const Event& event) {
  const Texels& format = region.made.texels;
  const char* advice =
      format.layered != 0
          ? "Check the extent of the copy that fills it: its depth counts the layers or faces."
      : format.levels > 1 ? "Fill every level, or lower maxMipmapLevelClamp."
                          : "Check the size of the copy that fills it.";
  return {
      "unwritten-texture",
      Severity::warning,
      fmt::format("The {} is given a texture of {}, and {} of its {} bytes were never written, "
                  "from byte {} on. {}",
                  mention_of(event), region.name, format_count(unwritten.bytes),
                  format_count(texels.size_bytes()), format_count(unwritten.first_byte), advice),
      region.name,
      unwritten.first_byte,
      event.id};
}

Finding batch_race(EventId earlier, const Event& event, const Region& region, const Tally& shared) {
  return {
      "race",
      Severity::error,
      fmt::format(
          "The {} and event {} are copies of one batch, which CUDA runs in any order. Both use the "
          "same {} bytes of {}, from byte {} on, and one writes them. Put them in separate calls.",
          mention_of(event), earlier, format_count(shared.bytes), region.name,
          format_count(shared.first_byte)),
      region.name,
      shared.first_byte,
      event.id,
      earlier};
}

Finding escaped_capture(const Event& escaped, const Event& reader, const Region& region,
                        int64_t first_byte, bool is_overwritten) {
  return {"escaped-capture",
          Severity::warning,
          fmt::format(
              "The {} ran at once, on another stream, while its thread was capturing a graph. It "
              "is not part of that graph, whose {} reads {}{}{} at every launch. "
              "Give it the stream that is being captured.",
              mention_of(escaped), mention_of(reader),
              is_overwritten ? "the bytes of " : "what it left in ", region.name,
              is_overwritten ? " without its change" : ""),
          region.name,
          first_byte,
          reader.id,
          escaped.id};
}

}  // namespace gridscope::record
