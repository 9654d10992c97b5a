#include "app/record/finding_texts.hpp"

#include "app/analysis/folded_findings.hpp"
#include "gpu/core/text.hpp"

namespace gridscope::record {
namespace {

using Triple = std::array<int64_t, 3>;

Triple coordinates_in(uint64_t number, const std::array<uint32_t, 3>& sizes) {
  Triple at{};
  for (int axis = 0; axis < 3; ++axis) {
    at.at(axis) = static_cast<int64_t>(number % std::max(sizes.at(axis), 1U));
    number /= std::max(sizes.at(axis), 1U);
  }
  return at;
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

}  // namespace

Finding finding_of(const Stray& stray, const Draft& draft, const Event& event) {
  const Region& region = *stray.region;
  const int64_t size_bytes = region.whole().width_bytes;
  const bool was_refused = !draft.operation.refusal.empty();
  const std::string start =
      fmt::format("The {} {}{}{} {} bytes", mention_of(event), was_refused ? "would " : "",
                  name_of(stray.mode), was_refused ? "" : "s", format_count(stray.size_bytes));
  Finding finding{.kind = "overrun", .severity = Severity::error, .event = event.id};
  if (region.allocation != 0) finding.subject = region.name;
  const std::string name = region.allocation != 0 ? region.name : "a block of host memory";
  if (stray.was_freed) {
    finding.kind = "use-after-free";
    finding.message = fmt::format("{} of {}, which has been freed. Free it later.", start, name);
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
  if (stray.victim != nullptr)
    finding.message +=
        fmt::format(" They reach into {}, which it was not given.", stray.victim->name);
  if (region.allocation != 0) {
    finding.offset_bytes = std::clamp<int64_t>(stray.offset_bytes, 0, size_bytes - 1);
  }
  return finding;
}

Finding finding_of(const Conflict& conflict, const Region* region, const Draft& draft,
                   const Event& event) {
  const Operation& kernel = draft.operation;
  Finding finding{.kind = "write-conflict",
                  .event = event.id,
                  .block = coordinates_in(conflict.block, kernel.grid),
                  .thread = coordinates_in(conflict.thread, kernel.block)};
  std::string bytes = "the same bytes of a __device__ variable or the heap";
  if (region != nullptr) {
    finding.subject = region->name;
    finding.offset_bytes = static_cast<int64_t>(conflict.address - region->made.address);
    bytes = fmt::format("byte {} of {}", format_count(finding.offset_bytes), region->name);
  }
  const bool knows_other =
      uint64_t{kernel.grid[0]} * kernel.grid[1] * kernel.grid[2] <= distinct_blocks;
  finding.message = fmt::format(
      "In the {}, {} and {} {} {} with nothing to order them, so {}. Conflicts in this launch: {} "
      "or more. Use an atomic, or give each thread an element of its own.",
      mention_of(event),
      knows_other ? thread_text(kernel, conflict.other_block, conflict.other_thread)
                  : "another thread",
      thread_text(kernel, conflict.block, conflict.thread),
      conflict.was_read != 0 ? "read and then store" : "store different values to", bytes,
      conflict.was_read != 0 ? "an update can be lost" : "either may win",
      format_count(static_cast<int64_t>(conflict.count)));
  return finding;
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

Finding escaped_capture(const Event& escaped, const Event& reader, const Region& region,
                        int64_t first_byte) {
  return {"escaped-capture",
          Severity::warning,
          fmt::format(
              "The {} ran at once, on another stream, while its thread was capturing a graph. It "
              "is not part of that graph, whose {} reads what it left in {} at every launch. "
              "Give it the stream that is being captured.",
              mention_of(escaped), mention_of(reader), region.name),
          region.name,
          first_byte,
          reader.id,
          escaped.id};
}

}  // namespace gridscope::record
