#include "app/record/reviewer.hpp"

#include <cstring>

#include "app/analysis/audit.hpp"
#include "app/analysis/byte_history.hpp"
#include "app/record/finding_texts.hpp"
#include "app/record/limits.hpp"
#include "gpu/memset/memset_review.hpp"

namespace gridscope::record {
namespace {

// Handles are small numbers, so an argument that is known to be something else does not count.
std::vector<uint64_t> possible_handles(const Operation& kernel, const Call& call) {
  std::vector<uint64_t> words;
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const std::string& bytes = kernel.arguments[i];
    const std::string& type = call.launch->arguments.at(i).type;
    if (type == "long" || type == "unsigned long" || type == "long long") continue;
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8)
      std::memcpy(&words.emplace_back(), &bytes[at], 8);
  }
  return words;
}

void add_missing(Tally& all, const Tally& more) {
  if (all.first_byte < 0) all.first_byte = more.first_byte;
  all.bytes += more.bytes;
}

}  // namespace

TextureMade Reviewer::add_texture(Region& region, TextureMade made) {
  const auto offset_bytes = static_cast<int64_t>(made.address - region.made.address);
  const int64_t room_bytes = region.whole().width_bytes - offset_bytes;
  Footprint texels{offset_bytes, static_cast<int64_t>(made.size_bytes)};
  if (made.pitch_bytes != 0) {
    const Texels& format = made.texels;
    texels = {offset_bytes,
              static_cast<int64_t>(format.size[0] * format.lanes * lane_bytes_of(format.format)),
              static_cast<int64_t>(format.size[1]), static_cast<int64_t>(made.pitch_bytes)};
  }
  if (texels.size_bytes() != 0 && texels.span().size() > room_bytes) {
    if (region.made.is_mapping == 0) {
      const Finding finding =
          texture_overrun(region, texels, made.pitch_bytes != 0, trace_.present());
      report_.raise(finding, finding.message);
    }
    if (made.pitch_bytes == 0) made.size_bytes = texels.width_bytes = room_bytes;
    if (made.pitch_bytes != 0)
      made.texels.size[1] = texels.rows =
          (room_bytes + texels.pitch_bytes - texels.width_bytes) / texels.pitch_bytes;
  }
  textures_[made.handle] = {&region, texels};
  return made;
}

void Reviewer::review(const Draft& draft, const Event& event) {
  if (draft.operation.kind > Operation::Kind::copy) return;
  for (const Stray& stray : draft.strays) {
    const std::string what =
        fmt::format("{} {} {}", stray.was_freed, name_of(stray.mode), stray.offset_bytes < 0);
    report_.raise(finding_of(stray, draft, event),
                  what + place_of(trace_, event, stray.region->name));
  }
  review_escapes(draft, event);
  if (!draft.is_kernel()) {
    review_transfer(draft, event);
  } else if (draft.operation.launch != 0) {
    review_conflicts(draft, event);
    review_textures(draft, event);
    note_limits(draft, report_);
  }
  review_scattered_reads(draft, event);
}

void Reviewer::review_scattered_reads(const Draft& draft, const Event& event) {
  const auto raise = [&](const Region& region, int64_t read_bytes, const Tally& unwritten) {
    if (unwritten.bytes == 0 || region.allocation == 0) return;
    report_.raise(uninitialised_read(event, region.name, read_bytes, unwritten),
                  place_of(trace_, event, region.name));
  };
  // Scattered structs cannot show their padding by its pattern, so only a gap that is too long for
  // padding counts, or a read that finds nothing at all.
  const auto missing_from = [](Region& region, const Footprint& read) {
    constexpr int64_t most_padding_bytes = 7;
    const Tally unwritten = region.unwritten.within(read, most_padding_pieces);
    const bool is_sure = unwritten.bytes == read.size_bytes() ||
                         std::ranges::any_of(unwritten.pieces, [](const Footprint& gap) {
                           return gap.width_bytes > most_padding_bytes;
                         });
    return is_sure ? unwritten : Tally();
  };
  for (const auto& [region, mode, bounds, runs] : draft.scattered) {
    if (mode != AccessMode::read) continue;
    Tally unwritten;
    int64_t read_bytes = 0;
    for (const ByteRange run : runs) {
      add_missing(unwritten, missing_from(*region, footprint_of(run)));
      read_bytes += run.size();
    }
    raise(*region, read_bytes, unwritten);
  }
  for (const RegionAccess& one : draft.accesses) {
    const Footprint& where = one.access.footprint;
    if (!one.access.writes() && one.access.certainty == Certainty::exact &&
        one.region->unwritten.is_hidden_by_bounds(where))
      raise(*one.region, where.size_bytes(), missing_from(*one.region, where));
  }
}

void Reviewer::review_conflicts(const Draft& draft, const Event& event) {
  const Operation& kernel = draft.operation;
  std::map<const Region*, Conflict> by_region;  // the first, with the count of all
  for (const auto& [conflict, region] : draft.conflicts) {
    // The stores of a kernel that this one launched have threads of their own.
    if (conflict.grid_id != kernel.grid_id) continue;
    if ((kernel.unseen_traits & trait::strong_accesses) != 0) {
      report_.note_limit(
          "Threads of a kernel with volatile accesses store to the same bytes, and this Sanitizer "
          "library does not show whether those order them. Version 13.3 does.");
    } else if ((kernel.traits & trait::fences) != 0 && conflict.is_in_one_block()) {
      report_.note_limit(
          "Threads of one block store to the same bytes in a kernel with a fence, and are taken "
          "to be ordered through shared memory.");
    } else if (const auto [entry, is_new] = by_region.try_emplace(region, conflict); !is_new) {
      const uint64_t count = entry->second.count + conflict.count;
      if (conflict.address < entry->second.address) entry->second = conflict;
      entry->second.count = count;
    }
  }
  for (const auto& [region, conflict] : by_region) {
    const auto pointer = std::ranges::find(draft.pointers, region, &Pointer::region);
    const std::string which =
        std::to_string(pointer != draft.pointers.end() ? pointer->argument : -1);
    report_.raise(finding_of(conflict, region, draft, event), which + place_of(trace_, event, ""));
  }
}

void Reviewer::review_textures(const Draft& draft, const Event& event) {
  if ((draft.operation.traits & trait::textures) == 0) return;
  for (const uint64_t handle : possible_handles(draft.operation, *trace_.call_of(event))) {
    const auto found = textures_.find(handle);
    if (found == textures_.end() || found->second.texels.size_bytes() == 0) continue;
    const auto& [region, texels] = found->second;
    if (const Tally unwritten = region->unwritten.within(texels); unwritten.bytes != 0)
      report_.raise(unwritten_texture(*region, texels, unwritten, event),
                    place_of(trace_, event, region->name));
  }
}

void Reviewer::review_escapes(const Draft& draft, const Event& event) {
  const auto [first, end] = escapes_.equal_range(draft.operation.place.capture);
  for (const RegionAccess& one : draft.accesses) {
    if (one.region->allocation == 0 || one.access.certainty == Certainty::unknown) continue;
    if (one.access.writes()) continue;
    for (const Escape& escape : std::ranges::subrange(first, end) | std::views::values) {
      if (escape.region != one.region) continue;
      const int64_t byte = shared_bytes(escape.written, one.access.footprint).first_byte;
      const AccessRef last =
          byte < 0 ? AccessRef()
                   : trace_.allocation(one.region->allocation).last_write(byte, event.id - 1);
      if (last && last.event->id == escape.event)
        report_.raise(escaped_capture(*last.event, event, *one.region, byte),
                      place_of(trace_, *last.event, ""));
    }
  }
  if (draft.operation.escapes == 0) return;
  for (const RegionAccess& one : draft.accesses) {
    if (one.access.writes())
      escapes_.emplace(draft.operation.escapes, Escape{event.id, one.region, one.access.footprint});
  }
}

void Reviewer::review_transfer(const Draft& draft, const Event& event) {
  const Operation& operation = draft.operation;
  if (draft.accesses.empty() || operation.is_conditional != 0) return;
  const RegionAccess& one = draft.accesses.back();
  const Footprint& where = one.access.footprint;
  const auto meant = lasting_.find({one.region->allocation, where.offset_bytes});
  // Clearing or copying a whole pool is no mistake of the first array in it.
  if (!one.access.writes() || meant == lasting_.end() ||
      (where == one.region->whole() && meant->second.name != one.region->name)) {
    return;
  }
  const Target target = target_of(trace_, meant->second);
  std::vector<Finding> findings;
  if (operation.kind == Operation::Kind::memset && operation.to.slices == 1) {
    const int64_t element_bytes = operation.element_bytes;
    findings =
        review_memset({.offset_bytes = where.offset_bytes,
                       .value = operation.value,
                       .element_bytes = element_bytes,
                       .width = static_cast<int64_t>(operation.to.width_bytes) / element_bytes,
                       .height = static_cast<int64_t>(operation.to.rows),
                       .pitch_bytes = static_cast<int64_t>(operation.to.pitch_bytes)},
                      target);
  } else if (where != one.region->whole()) {
    findings = review_write(where, target);
  }
  for (Finding& finding : findings) {
    finding.event = event.id;
    const std::string place = place_of(trace_, event, finding.message);
    report_.raise(std::move(finding), place);
  }
}

}  // namespace gridscope::record
