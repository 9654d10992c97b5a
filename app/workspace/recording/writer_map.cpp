#include "app/workspace/recording/writer_map.hpp"

#include <numeric>

#include "app/analysis/origins.hpp"
#include "app/workspace/arrays/array_state.hpp"
#include "app/workspace/recording/derived_array.hpp"

namespace gridscope {
namespace {

// A number for each place in the array's span at which an element could start. The newest write is
// painted first, and keeps what it covers.
class WriterSlots {
 public:
  static constexpr int32_t unknown = -1;

  explicit WriterSlots(const Array& array)
      : span_(array.layout.span()), slot_bytes_(array.type.size_bytes()) {
    constexpr int64_t most_slots = int64_t{1} << 30;
    for (const int64_t stride : array.layout.strides()) slot_bytes_ = std::gcd(slot_bytes_, stride);
    left_ = span_.size() / slot_bytes_;
    if (left_ > most_slots) {
      refuse("{} spans {} elements, and writers are mapped for up to {}; take a `slice` of it",
             array.name, format_count(left_), format_count(most_slots));
    }
    values_.resize(left_, open);
  }

  bool is_full() const { return left_ == 0; }

  void paint(ByteRange bytes, const auto& value_at) {
    const int64_t end = std::min(bytes.end, span_.end) - span_.begin;
    for (int64_t slot = divide_up(std::max<int64_t>(bytes.begin - span_.begin, 0), slot_bytes_);
         slot * slot_bytes_ < end; ++slot) {
      if (values_[slot] != open) continue;
      const int64_t value = value_at(span_.begin + slot * slot_bytes_);
      values_[slot] = value < 0 || value > INT32_MAX ? unknown : static_cast<int32_t>(value);
      --left_;
    }
  }

  void fill(const Footprint& where, int64_t value) {
    if (!may_overlap(where, footprint_of(span_))) return;
    for (int64_t row = 0; row < where.rows * where.slices; ++row)
      paint(where.row(row), [&](int64_t) { return value; });
  }

  int32_t at(int64_t offset_bytes) const {
    return std::max(values_[(offset_bytes - span_.begin) / slot_bytes_], unknown);
  }

 private:
  static constexpr int32_t open = -2;

  ByteRange span_;
  int64_t slot_bytes_;
  int64_t left_ = 0;
  std::vector<int32_t> values_;
};

class WriterPainter {
 public:
  WriterPainter(const Trace& trace, const Array& array, WriterKind kind)
      : slots(array), trace_(trace), allocation_(array.allocation), kind_(kind) {}

  void take(const Event& event) {
    const CallRef call = trace_.call_of(event);
    std::vector<Footprint> written;
    for (const Access& access : event.accesses) {
      if (access.allocation == allocation_ && access.writes() && !access.is_catch_up)
        written.push_back(access.footprint);
    }
    // A loop writes the same bytes again and again.
    if (written.empty() || std::ranges::count(seen_, written) != 0) return;
    const bool is_kernel = call && call->launch;
    if (is_kernel) take_kernel(event, *call->launch);
    const bool has_line = kind_ == WriterKind::line && call && !is_kernel;
    for (const Footprint& where : written)
      slots.fill(where, has_line ? number_of(call->stack->source()) : WriterSlots::unknown);
    constexpr std::size_t most_seen = 64;
    if (seen_.size() < most_seen) seen_.push_back(std::move(written));
  }

  WriterSlots slots;
  std::map<int64_t, SourcePlace> lines;

 private:
  void take_kernel(const Event& event, const Call::Launch& launch) {
    if (kind_ == WriterKind::line) return take_lines(event, launch);
    for (const ThreadRun& run : thread_runs(trace_, event, allocation_)) {
      slots.paint({run.offset_bytes, run.end_bytes()}, [&](int64_t byte) {
        return (kind_ == WriterKind::block ? block_of : thread_of)(run.writer_at(byte));
      });
    }
    for (const Call::BlockAccess& one : launch.blocks) {
      if (kind_ == WriterKind::block && one.allocation == allocation_ && one.is_exact &&
          one.mode == AccessMode::write)
        slots.fill(one.footprint, one.block);
    }
  }

  // A store's footprints may be mere bounds, if the kernel's own are.
  void take_lines(const Event& event, const Call::Launch& launch) {
    if (std::ranges::any_of(event.accesses, [&](const Access& one) {
          return one.allocation == allocation_ && one.writes() && !one.is_catch_up &&
                 !one.is_uncaptured() && one.certainty == Certainty::unknown;
        }))
      return;
    for (const Call::Store& store : launch.stores) {
      if (store.allocation != allocation_) continue;
      for (const Footprint& where : store.footprints) slots.fill(where, number_of(store.place));
    }
  }

  int64_t number_of(const SourcePlace& place) {
    if (place.file.empty()) return WriterSlots::unknown;
    const int64_t file = files_.try_emplace(place.file, files_.size()).first->second;
    return lines.try_emplace(file * 1'000'000 + place.line, place).first->first;
  }

  const Trace& trace_;
  AllocationId allocation_;
  WriterKind kind_;
  std::vector<std::vector<Footprint>> seen_;
  std::map<std::string, int64_t> files_;
};

}  // namespace

WriterMap add_writer_map(Workspace& workspace, const Array& array, WriterKind kind) {
  const EventId cursor =
      array.until != 0 ? std::min(array.until, workspace.cursor) : workspace.cursor;
  WriterPainter painter(workspace, array, kind);
  const AccessList& list = workspace.allocation_of(array).accesses;
  EventId last = 0;
  list.scan(list.count_until(array.from - 1), list.count_until(cursor), array.layout.span(),
            [&](int64_t, const IndexEntry& entry) {
              stop_if_cancelled();
              if (entry.writes() && std::exchange(last, entry.event()) != entry.event())
                painter.take(*workspace.event(last));
              return !painter.slots.is_full();
            });
  WriterMap map;
  std::vector<int32_t> values(array.layout.count());
  for (int64_t flat = 0; flat < std::ssize(values); ++flat) {
    values[flat] = painter.slots.at(array.layout.offset_of_flat(flat));
    map.known += values[flat] >= 0 ? 1 : 0;
    if (const auto line = painter.lines.extract(values[flat]))
      map.lines[line.key()] = line.mapped();
  }
  if (map.known == 0) return map;
  const auto bytes_of = [&](ByteRange part) {
    const auto bytes = std::as_bytes(std::span(values)).subspan(part.begin, part.size());
    return std::vector(bytes.begin(), bytes.end());
  };
  Array derived{.name = fmt::format("{}.{}s", array.name, name_of(kind)),
                .type = Type::vector(Scalar::i32),
                .layout = Layout::dense(4, array.layout.shape()),
                .title = fmt::format("the {} that wrote each element of {}, at event {}",
                                     name_of(kind), array.name, cursor)};
  map.name = add_derived(workspace, cursor, std::move(derived), bytes_of).name;
  return map;
}

}  // namespace gridscope
