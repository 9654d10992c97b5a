#include "app/record/write_summaries.hpp"

#include <bit>

#include "app/analysis/cpp_types.hpp"

namespace gridscope::record {
namespace {

// -1 for a scalar that the device does not sum up.
int kind_of(std::optional<Scalar> scalar) {
  constexpr std::array<std::optional<Scalar>, float_kinds> scalars{Scalar::f16, Scalar::bf16,
                                                                   Scalar::f32, Scalar::f64};
  const auto* found = std::ranges::find(scalars, scalar);
  return found == scalars.end() ? -1 : static_cast<int>(found - scalars.begin());
}

Sighting first_in(const Summary& piece, int kind, int which) {
  return std::bit_cast<Sighting>(~piece.as[kind].not_firsts[which]);
}

int64_t offset_of_first(const Region& region, const Summary& piece, int kind, int which) {
  return region.offset_of(piece.address() + 2 * uint64_t{first_in(piece, kind, which).halves});
}

// Whether the write holds the piece's first byte, and its array the last.
bool holds(const RegionAccess& write, const Summary& piece) {
  const Region& region = *write.region;
  return write.access.writes() && ~piece.not_begin >= region.made.address &&
         write.access.footprint.contains(region.offset_of(~piece.not_begin)) &&
         region.offset_of(piece.end) <= write.holder().bytes.end;
}

bool take(Draft& draft, const Summary& piece) {
  const auto write = std::ranges::find_if(draft.accesses, [&](const RegionAccess& one) {
    return holds(one, piece) && (piece.launch() != 0 || one.access.certainty != Certainty::exact);
  });
  if (write == draft.accesses.end()) return false;
  auto held = std::ranges::find_if(
      draft.summaries, [&](const HeldSummary& one) { return &one.holder() == &write->holder(); });
  if (held == draft.summaries.end())
    held = draft.summaries.insert(held,
                                  {write->region, write->is_in_tenant() ? write->tenant : nullptr});
  held->pieces.push_back(piece);
  held->is_inferred = held->is_inferred || piece.launch() == 0;
  return true;
}

bool is_overwritten(const Draft& draft, const Holder& holder) {
  return std::ranges::any_of(draft.accesses, [&](const RegionAccess& one) {
    return &one.holder() == &holder && !one.overwritten.empty();
  });
}

// Where the device has read them with the other sign, that gives their range only if their top bits
// agree.
void add_integer_range(WriteSummary& summary, Scalar scalar, std::span<const Summary> pieces) {
  const int size_bytes = size_of(scalar);
  IntegerSummary all{};
  for (const Summary& piece : pieces) {
    const IntegerSummary& own = piece.integers[std::countr_zero(unsigned(size_bytes))];
    all = {std::max(all.not_least, own.not_least), std::max(all.most, own.most)};
  }
  if (~all.not_least > all.most) return;
  const double least = bits_to_double(scalar, ~all.not_least ^ order_flip(size_bytes));
  const double most = bits_to_double(scalar, all.most ^ order_flip(size_bytes));
  if (least > most) return;
  summary.scalar = scalar;
  summary.least = least;
  summary.most = most;
}

WriteSummary summary_of(const HeldSummary& held) {
  const Holder& holder = held.holder();
  WriteSummary summary{held.region->allocation, holder.bytes.begin};
  const int kind = kind_of(holder.scalar);
  FloatSummary all{};
  for (const Summary& piece : held.pieces) {
    summary.size_bytes += static_cast<int64_t>(piece.bytes);
    summary.hash =
        (summary.hash + write_hash::from(piece, held.region->made.address + holder.bytes.begin)) %
        write_hash::prime;
    if (kind < 0) continue;
    all.not_least = std::max(all.not_least, piece.as[kind].not_least);
    all.most = std::max(all.most, piece.as[kind].most);
    for (int which = 0; which < 2; ++which) {
      if (piece.as[kind].counts[which] == 0) continue;
      const int64_t first = offset_of_first(*held.region, piece, kind, which);
      int64_t& kept = summary.firsts_bytes.at(which);
      kept = summary.counts.at(which) == 0 ? first : std::min(kept, first);
      summary.counts.at(which) += static_cast<int64_t>(piece.as[kind].counts[which]);
    }
  }
  if (held.is_inferred) summary.hash = 0;
  if (holder.scalar && !is_float(*holder.scalar))
    add_integer_range(summary, *holder.scalar, held.pieces);
  if (kind < 0) return summary;
  summary.scalar = holder.scalar;
  const auto value_of = [&](uint64_t rank) {
    return bits_to_double(*holder.scalar, bits_of_rank(static_cast<Float>(kind), rank));
  };
  summary.least = all.most != 0 ? value_of(~all.not_least) : 1;
  summary.most = all.most != 0 ? value_of(all.most) : 0;
  return summary;
}

bool is_tainted(const RegionAccess& read, int which) {
  Taint& taint = read.holder().taints.at(which);
  const Footprint& where = read.access.footprint;
  const ByteRange both{std::max(where.span().begin, taint.bounds.begin),
                       std::min(where.span().end, taint.bounds.end)};
  if (both.size() <= 0 || !may_overlap(where, footprint_of(taint.bounds))) return false;
  return taint.rewritten.missing_from(both == where.span() ? where : footprint_of(both)).bytes != 0;
}

void add_taint(Holder& holder, int which, ByteRange more) {
  Taint& taint = holder.taints.at(which);
  if (taint.bounds.size() != 0)
    more = {std::min(more.begin, taint.bounds.begin), std::max(more.end, taint.bounds.end)};
  taint = {more};
}

void clear_taint(const RegionAccess& write, int which) {
  Taint& taint = write.holder().taints.at(which);
  if (taint.bounds.size() == 0 || write.access.certainty != Certainty::exact) return;
  taint.rewritten.add(write.access.footprint);
  if (taint.rewritten.missing_from(footprint_of(taint.bounds)).bytes == 0) taint = {};
}

// A memset of all ones is a common way to poison memory with NaNs.
bool fills_with(const RegionAccess& write, int which) {
  const std::optional<Scalar> scalar = write.holder().scalar;
  if (!write.access.fill) return false;
  if (kind_of(scalar) < 0) return which == 0 && (write.access.fill->value & 0xFF) == 0xFF;
  std::array<std::byte, 8> bytes{};
  for (int i = 0; i < 8; ++i) bytes.at(i) = write.access.fill->byte_at(i);
  const double value = load_double(*scalar, bytes.data());
  return which == 0 ? std::isnan(value) : std::isinf(value);
}

// Libraries keep integers in a workspace of doubles, and a negative one looks like a NaN.
bool is_stored_in_parts(const Draft& draft, const Holder& holder) {
  return holder.scalar == Scalar::f64 &&
         std::ranges::all_of(draft.accesses, [&](const RegionAccess& one) {
           return !one.access.writes() || &one.holder() != &holder ||
                  (one.access.widths_bytes != 0 && one.access.widths_bytes < sizeof(double));
         });
}

bool is_deliberate(const Draft& draft, const Event& event, const Call& call,
                   const WriteSummary& written, int which) {
  if (!draft.is_kernel()) return false;
  const auto is_given = [&](const Call::Argument& argument) {
    const std::optional<Type> type = built_in_type(argument.type);
    if (!type || type->size_bytes() != std::ssize(argument.bytes)) return false;
    const double value =
        load_double(type->scalar(), std::as_bytes(std::span(argument.bytes)).data());
    return which == 0 ? std::isnan(value) : std::isinf(value);
  };
  const bool reads = std::ranges::any_of(
      draft.accesses, [](const RegionAccess& one) { return !one.access.writes(); });
  return event.op.find("fill") != event.op.npos || event.op.find("full") != event.op.npos ||
         std::ranges::any_of(call.launch->arguments, is_given) ||
         (!reads && draft.certainty == Certainty::exact && written.scalar &&
          written.counts.at(which) * size_of(*written.scalar) == written.size_bytes);
}

Culprit culprit_of(const Draft& draft, const HeldSummary& held, const WriteSummary& written,
                   int which) {
  Culprit culprit{.allocation = written.allocation, .offset_bytes = written.firsts_bytes.at(which)};
  const std::array<uint32_t, 3>& grid = draft.operation.grid;
  const int kind = kind_of(written.scalar);
  for (const Summary& piece : held.pieces) {
    const Sighting first = first_in(piece, kind, which);
    if (piece.as[kind].counts[which] == 0 || first.has_thread == 0 ||
        offset_of_first(*held.region, piece, kind, which) != culprit.offset_bytes ||
        uint64_t{grid[0]} * grid[1] * grid[2] > distinct_blocks)
      continue;
    culprit.block = first.block;
    culprit.thread = first.thread;
  }
  return culprit;
}

// Only the hooks saw what an overwritten node stored, and they tell it by the tile. So a node that
// writes several types could have been misread.
bool stored_lost_nan(const Draft& draft, const RegionAccess& write) {
  const int kind = kind_of(write.holder().scalar);
  return kind >= 0 && (write.nan_kinds >> kind & 1) != 0 && is_overwritten(draft, write.holder()) &&
         std::ranges::all_of(draft.accesses, [&](const RegionAccess& one) {
           return !one.access.writes() || one.holder().scalar == write.holder().scalar;
         });
}

}  // namespace

std::optional<Scalar> common_scalar(const Type& type) {
  const bool is_uniform =
      type.size_bytes() == int64_t{type.lane_count()} * size_of(type.scalar()) &&
      std::ranges::count(type.lanes(), type.scalar(), &Lane::scalar) == type.lane_count();
  return is_uniform ? std::optional(type.scalar()) : std::nullopt;
}

bool is_summed_up(std::optional<Scalar> scalar) { return kind_of(scalar) >= 0; }

void add_onset(Recording& recording, const Onset& onset) {
  SharedList<Onset>& all = recording.onsets;
  if (all.size() >= Recording::most_onsets &&
      std::ranges::count(all, onset.is_nan, &Onset::is_nan) >= Recording::most_onsets)
    return;
  all.push_back(onset);
  for (int64_t i = all.size() - 1; i > 0 && all[i - 1].first.event > all[i].first.event; --i)
    std::swap(all.edit(i - 1), all.edit(i));
}

void keep_untyped(const Draft& draft, EventId event) {
  constexpr std::size_t most_kept = 64;
  for (const HeldSummary& held : draft.summaries) {
    Region& region = *held.region;
    if (held.tenant || region.scalar) continue;
    const bool is_kept = !draft.is_kernel() && region.untyped.size() < most_kept;
    if (is_kept) region.untyped.emplace_back(event, held.pieces[0]);
    if (!is_kept || held.pieces.size() > 1) region.lacks_summaries = true;
  }
}

void share_summaries(std::span<Draft> drafts, const Tiles& tiles) {
  std::unordered_map<uint32_t, Draft*> by_number;
  for (Draft& draft : drafts)
    by_number[std::max(draft.operation.launch, draft.operation.copy_number)] = &draft;
  for (const Summary& piece : tiles.summaries) {
    if (piece.launch() == 0) {
      std::ranges::find_if(drafts | std::views::reverse,
                           [&](Draft& draft) { return take(draft, piece); });
    } else if (const auto found = by_number.find(piece.launch()); found != by_number.end()) {
      take(*found->second, piece);
    }
  }
}

std::vector<WriteSummary> summaries_of(const Draft& draft) {
  std::vector<WriteSummary> summaries;
  std::set<const Holder*> done;
  // In the order of the arguments, which is the same in every run, as that of addresses is not.
  const auto add = [&](const Holder& holder) {
    const auto held = std::ranges::find_if(
        draft.summaries, [&](const HeldSummary& one) { return &one.holder() == &holder; });
    if (held != draft.summaries.end() && held->region->allocation != 0 &&
        done.insert(&holder).second && !is_overwritten(draft, holder))
      summaries.push_back(summary_of(*held));
  };
  for (const Pointer& pointer : draft.pointers) add(pointer.holder());
  for (const HeldSummary& held : draft.summaries) add(held.holder());
  return summaries;
}

std::vector<Onset> take_untyped(Region& region) {
  std::vector<Onset> onsets;
  for (const auto& [event, piece] : std::exchange(region.untyped, {})) {
    const WriteSummary written = summary_of({&region, nullptr, {piece}});
    for (int which = 0; which < 2; ++which) {
      if (written.counts.at(which) == 0) continue;
      const int64_t first = written.firsts_bytes.at(which);
      add_taint(region, which, {first, region.offset_of(piece.end)});
      onsets.push_back({{event, region.allocation, first}, which == 0, written.counts.at(which)});
    }
  }
  return onsets;
}

std::vector<HeldOnset> find_onsets(const Draft& draft, const Event& event, const Call& call,
                                   bool reads_unwritten) {
  std::vector<HeldOnset> onsets;
  for (int which = 0; which < 2; ++which) {
    bool is_inherited =
        reads_unwritten || std::ranges::any_of(draft.accesses, [&](const RegionAccess& one) {
          return !one.access.writes() && is_tainted(one, which);
        });
    // Some reads of this kernel had no hook, so all that it was given counts.
    for (const Pointer& pointer : draft.pointers) {
      if (draft.certainty != Certainty::exact &&
          pointer.holder().taints.at(which).bounds.size() != 0)
        is_inherited = true;
    }
    for (const RegionAccess& one : draft.accesses) {
      if (one.access.writes()) clear_taint(one, which);
    }
    for (const RegionAccess& one : draft.accesses) {
      if (!one.access.writes() || one.region->allocation == 0) continue;
      const bool is_lost = which == 0 && stored_lost_nan(draft, one);
      if (is_lost || fills_with(one, which))
        add_taint(one.holder(), which, one.access.footprint.span());
      if (!is_lost || is_inherited || is_deliberate(draft, event, call, {}, which)) continue;
      Culprit culprit{event.id, one.region->allocation, one.access.footprint.offset_bytes};
      const auto is_there = [&](const Call::Store& store) {
        return store.allocation == culprit.allocation;
      };
      if (call.launch && std::ranges::count_if(call.launch->stores, is_there) == 1)
        culprit.place = store_of(call, culprit.allocation, culprit.offset_bytes);
      onsets.push_back({{culprit}, &one});
    }
    for (const HeldSummary& held : draft.summaries) {
      if (held.region->allocation == 0 || is_overwritten(draft, held.holder())) continue;
      const WriteSummary written = summary_of(held);
      const int64_t count = written.counts.at(which);
      if (count == 0 || is_stored_in_parts(draft, held.holder())) continue;
      Culprit culprit = culprit_of(draft, held, written, which);
      const uint64_t end = std::ranges::max(held.pieces, {}, &Summary::end).end;
      add_taint(held.holder(), which,
                {culprit.offset_bytes, count == 1 ? culprit.offset_bytes + size_of(*written.scalar)
                                                  : held.region->offset_of(end)});
      if (is_inherited || is_deliberate(draft, event, call, written, which)) continue;
      culprit.event = event.id;
      culprit.place = store_of(call, culprit.allocation, culprit.offset_bytes);
      const auto write = std::ranges::find_if(
          draft.accesses, [&](const RegionAccess& one) { return &one.holder() == &held.holder(); });
      onsets.push_back({{culprit, which == 0, count}, &*write});
    }
  }
  return onsets;
}

}  // namespace gridscope::record
