// The checks of what values an operation read and wrote: unwritten ones, NaNs, and their widths.
#include "app/analysis/origins.hpp"
#include "app/record/finding_texts.hpp"
#include "app/record/reviewer.hpp"
#include "app/record/write_summaries.hpp"

namespace gridscope::record {
namespace {

// Scattered structs cannot show their padding by its pattern, so only a gap that is too long for
// padding counts, or a read that finds nothing at all.
Tally surely_unwritten(Holder& holder, const Footprint& read) {
  constexpr int64_t most_padding_bytes = 7;
  const Tally unwritten = holder.unwritten.within(read, most_padding_pieces);
  const bool is_sure = unwritten.bytes == read.size_bytes() ||
                       std::ranges::any_of(unwritten.pieces, [](const Footprint& gap) {
                         return gap.width_bytes > most_padding_bytes;
                       });
  return is_sure ? unwritten : Tally();
}

// Whose unwritten bytes count for the read.
Holder& judge_of(const RegionAccess& read) {
  const bool is_own = read.is_in_tenant() && read.tenant->is_checked && read.tenant->until == 0 &&
                      !read.region->tenants.is_for_graphs;
  return is_own ? static_cast<Holder&>(*read.tenant) : *read.region;
}

}  // namespace

std::optional<Culprit> Reviewer::unwritten_reader(const Draft& draft, const Region& region,
                                                  Holder& holder) {
  return origins_.find_culprit(draft, AccessMode::read, [&](uint64_t address) {
    const int64_t offset_bytes = region.offset_of(address);
    return offset_bytes >= holder.bytes.begin && offset_bytes < holder.bytes.end &&
           holder.unwritten.within({offset_bytes, 1}).bytes != 0;
  });
}

void Reviewer::raise_unwritten(const Draft& draft, const Event& event, const RegionAccess& read,
                               int64_t read_bytes, const Tally& unwritten) {
  if (unwritten.bytes == 0 || read.region->allocation == 0) return;
  // A block that is no tensor is a library's workspace.
  const CallStack& reader = *trace_.call_of(event)->stack;
  if (read.tenant &&
      is_frameworks_scratch(read.tenant->maker ? *read.tenant->maker : reader, reader))
    return report_.note_limit(scratch_limit);
  const Holder& holder = read.holder();
  Finding finding =
      uninitialised_read(event, holder.name, read_bytes, unwritten, holder.bytes.begin);
  if (read.is_in_tenant()) {
    read.tenant->is_mentioned = true;
    finding.message += " A tensor from `empty` holds whatever the pool's last tenant left.";
  }
  report_.raise(std::move(finding), place_of(trace_, event, read.region->name),
                unwritten_reader(draft, *read.region, judge_of(read)));
}

bool Reviewer::review_reads(const Draft& draft, const Event& event) {
  bool reads_unwritten = false;
  for (const auto& [region, mode, bounds, runs, tenant] : draft.scattered) {
    if (mode != AccessMode::read) continue;
    const RegionAccess read{
        .region = region, .access = {.footprint = bounds.back()}, .tenant = tenant};
    Tally unwritten;
    int64_t read_bytes = 0;
    for (const ByteRange run : runs) {
      const Tally more = surely_unwritten(judge_of(read), footprint_of(run));
      if (unwritten.first_byte < 0) unwritten.first_byte = more.first_byte;
      unwritten.bytes += more.bytes;
      read_bytes += run.size();
    }
    reads_unwritten = reads_unwritten || unwritten.bytes != 0;
    raise_unwritten(draft, event, read, read_bytes, unwritten);
  }
  for (const RegionAccess& one : draft.accesses) {
    const Footprint& where = one.access.footprint;
    if (one.access.writes() || one.access.certainty == Certainty::unknown) continue;
    reads_unwritten = reads_unwritten || one.is_stray;
    Holder& holder = judge_of(one);
    const Tally unwritten = holder.unwritten.within(where, most_padding_pieces);
    const bool is_exact = one.access.certainty == Certainty::exact;
    if (one.is_stray || unwritten.bytes == 0 ||
        (!is_exact && unwritten.bytes != where.size_bytes()))
      continue;
    reads_unwritten = true;
    if (!one.region->is_checked_by_block) {
      // The audit has the others.
      if (is_exact && holder.unwritten.is_hidden_by_bounds(where))
        raise_unwritten(draft, event, one, where.size_bytes(), surely_unwritten(holder, where));
      continue;
    }
    Access read = one.access;
    read.allocation = one.region->allocation;
    if (!one.tenant || judge_gaps(trace_, event, read, unwritten, one.tenant->writers).kind ==
                           GapVerdict::Kind::values)
      raise_unwritten(draft, event, one, where.size_bytes(), unwritten);
  }
  return reads_unwritten;
}

// The gradient of a norm, for one, divides by zero and then masks the result.
void Reviewer::settle_unconfirmed(const std::string& operation) {
  if (!unconfirmed_ || unconfirmed_->operation == operation) return;
  const Unconfirmed last = *std::exchange(unconfirmed_, {});
  const auto has_nan = [](const TenantRef& one) {
    return one->until == 0 && one->taints[0].bounds.size() != 0;
  };
  if (std::ranges::any_of(last.holders, has_nan)) return;
  trace_.recording.onsets.erase_if(
      [&](const Onset& one) { return one.is_nan && one.first.event >= last.event; });
  if (!last.is_first) return;
  report_.take_back("first-nan", "");
  has_first_nan_ = false;
}

void Reviewer::review_onsets(const Draft& draft, const Event& event, bool reads_unwritten) {
  const CallRef call = trace_.call_of(event);
  const CallStack& stack = *call->stack;
  const bool is_backward = stack.module.find("Backward") != std::string::npos;
  const std::string operation = is_backward ? stack.module : stack.op + place_text(stack.source());
  settle_unconfirmed(operation);
  for (const auto& [onset, write] : find_onsets(draft, event, *call, reads_unwritten)) {
    add_onset(trace_.recording, onset);
    if (!onset.is_nan || !draft.is_kernel()) continue;
    if (!unconfirmed_ && write->tenant && !stack.op.empty() && !call->node)
      unconfirmed_ = {operation, event.id, {}, !has_first_nan_};
    if (std::exchange(has_first_nan_, true)) continue;
    if (write->tenant) write->tenant->is_mentioned = true;
    report_.raise(first_nan(onset, trace_.arrays.at(write->holder().name), event, *call), "",
                  onset.first);
  }
  for (const RegionAccess& one : draft.accesses) {
    if (!unconfirmed_ || !one.access.writes() || one.holder().taints[0].bounds.size() == 0)
      continue;
    if (one.tenant) unconfirmed_->holders.push_back(one.tenant);
    if (!one.tenant) unconfirmed_.reset();
  }
  keep_untyped(draft, event.id);
}

// A kernel that takes floats for doubles touches neither more nor other bytes than it was given.
void Reviewer::review_widths(const Draft& draft, const Event& event) {
  if (!event.op.empty()) return;  // the framework's own kernels know their types
  for (const RegionAccess& one : draft.accesses) {
    const int widths = one.access.widths_bytes;
    if (!one.is_in_tenant() || one.tenant->scalar != Scalar::f64 || widths != 4 ||
        one.access.certainty != Certainty::exact || one.access.footprint.rows > 1 ||
        one.access.footprint.size_bytes() * 2 != one.tenant->bytes.size())
      continue;
    const auto pointer = std::ranges::find(draft.pointers, one.tenant, &Pointer::tenant);
    if (pointer == draft.pointers.end()) continue;
    one.tenant->is_mentioned = true;
    const std::string& parameter =
        trace_.call_of(event)->launch->arguments.at(pointer->argument).type;
    report_.raise(narrow_access(one, parameter, trace_.arrays.at(one.tenant->name), event),
                  std::to_string(pointer->argument) + place_of(trace_, event, ""));
  }
}

}  // namespace gridscope::record
