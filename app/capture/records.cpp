#include "app/capture/records.hpp"

#include <bit>

#include "app/trace/access_list.hpp"
#include "app/trace/history.hpp"

namespace gridscope {
namespace {

// Bits of an access's first number. The two above them hold its certainty.
constexpr int64_t writes_bit = 1;
constexpr int64_t atomic_bit = 2;
constexpr int64_t fill_bit = 4;
constexpr int64_t rows_bit = 8;
constexpr int certainty_shift = 4;
constexpr int64_t bounds_bits = 3 << certainty_shift;

void pack_footprint(Packer& to, const Footprint& where) {
  const auto [offset, width, rows, pitch, slices, slice_pitch] = where;
  for (const int64_t value : {offset, width, rows, pitch, slices, slice_pitch}) to.number(value);
}

Footprint unpack_footprint(Unpacker& from) {
  const Footprint where{from.number(0), from.number(0), from.number(1),
                        from.number(),  from.number(1), from.number()};
  check_footprint(where, IndexEntry::most_bytes);
  return where;
}

void pack_summary(Packer& to, const WriteSummary& summary) {
  for (const int64_t value : {summary.allocation, summary.origin_bytes, summary.size_bytes,
                              static_cast<int64_t>(summary.hash),
                              summary.scalar ? static_cast<int64_t>(*summary.scalar) : -1})
    to.number(value);
  if (!summary.scalar) return;
  for (const int64_t value :
       {summary.counts[0], summary.counts[1], summary.firsts_bytes[0], summary.firsts_bytes[1],
        std::bit_cast<int64_t>(summary.least), std::bit_cast<int64_t>(summary.most)})
    to.number(value);
}

WriteSummary unpack_summary(Unpacker& from, int64_t allocations) {
  WriteSummary summary{from.number(1, allocations), from.number(0), from.number(0),
                       static_cast<uint64_t>(from.number())};
  const int64_t scalar = from.number(-1, names_of(Scalar()).size() - 1);
  if (scalar < 0) return summary;
  summary.scalar = static_cast<Scalar>(scalar);
  summary.counts = {from.number(0), from.number(0)};
  summary.firsts_bytes = {from.number(0), from.number(0)};
  summary.least = std::bit_cast<double>(from.number());
  summary.most = std::bit_cast<double>(from.number());
  return summary;
}

void pack_origins(Packer& to, const Call::Launch& launch,
                  const std::function<int64_t(const std::string&)>& number_of) {
  to.number(launch.has_lines ? 1 : 0);
  to.number(std::ssize(launch.stores));
  for (const auto& [place, allocation, footprints] : launch.stores) {
    for (const int64_t value :
         {number_of(place.file), place.line, allocation, std::ssize(footprints)})
      to.number(value);
    for (const Footprint& footprint : footprints) pack_footprint(to, footprint);
  }
  to.number(std::ssize(launch.blocks));
  for (const Call::BlockAccess& one : launch.blocks) {
    for (const int64_t value : {one.block, one.allocation, static_cast<int64_t>(one.mode),
                                static_cast<int64_t>(one.is_exact)})
      to.number(value);
    pack_footprint(to, one.footprint);
  }
  to.number(std::ssize(launch.threads));
  for (const auto& [allocation, runs] : launch.threads) {
    to.number(allocation);
    to.number(std::ssize(runs));
    for (const auto& [offset, cell_bytes, writer, cells, rows] : runs) {
      for (const int64_t value :
           {offset, cell_bytes, writer, cells.count, cells.step, rows.count, rows.step})
        to.number(value);
    }
  }
}

ThreadRun unpack_run(Unpacker& from) {
  constexpr int64_t most = IndexEntry::most_bytes;
  const auto steps = [&] {
    const ThreadRun::Steps read{from.number(1, most), from.number(-most, most)};
    if (checked_multiply(read.count - 1, std::abs(read.step), "a run of threads") > most)
      refuse("a run of threads leaves its launch");
    return read;
  };
  const ThreadRun run{from.number(0, most), from.number(1, most),
                      from.number(-most_block_threads, most), steps(), steps()};
  if (run.cells.count > most / run.cell_bytes / run.rows.count)
    refuse("a run of threads leaves its allocation");
  return run;
}

void unpack_origins(Unpacker& from, Call::Launch& launch,
                    const std::function<std::string()>& text) {
  launch.has_lines = from.number(0, 1) == 1;
  launch.stores.resize(from.count());
  for (Call::Store& store : launch.stores) {
    store = {{"", text(), from.number(0)}, from.number(1)};
    store.footprints.resize(from.count());
    for (Footprint& footprint : store.footprints) footprint = unpack_footprint(from);
  }
  launch.blocks.resize(from.count());
  for (Call::BlockAccess& one : launch.blocks) {
    one = {from.number(0), from.number(1), static_cast<AccessMode>(from.number(0, 1))};
    one.is_exact = from.number(0, 1) == 1;
    one.footprint = unpack_footprint(from);
  }
  launch.threads.resize(from.is_done() ? 0 : from.count());
  for (auto& [allocation, runs] : launch.threads) {
    allocation = from.number(1);
    runs.resize(from.count());
    for (ThreadRun& run : runs) run = unpack_run(from);
  }
}

Access unpack_access(Unpacker& from, std::span<const int64_t> limits_bytes) {
  const int64_t bits = from.number(0, (4 << certainty_shift) - 1);
  const bool has_sure_ends = (bits & bounds_bits) == bounds_bits;
  Access access{.allocation = from.number(1, std::ssize(limits_bytes)),
                .footprint = {from.number(0), from.number(0)},
                .mode = (bits & writes_bit) != 0 ? AccessMode::write : AccessMode::read,
                .certainty = has_sure_ends ? Certainty::unknown
                                           : static_cast<Certainty>(bits >> certainty_shift),
                .is_atomic = (bits & atomic_bit) != 0,
                .has_sure_ends = has_sure_ends};
  Footprint& where = access.footprint;
  if ((bits & rows_bit) != 0) {
    where = {where.offset_bytes, where.width_bytes, from.number(1),
             from.number(),      from.number(1),    from.number()};
  }
  check_footprint(where, limits_bytes[access.allocation - 1]);
  if ((bits & fill_bit) != 0) {
    access.fill = {static_cast<uint32_t>(from.number(0, UINT32_MAX)),
                   static_cast<int>(from.number(1, 4))};
  }
  return access;
}

void pack_launch(Packer& to, const Call::Launch& launch,
                 const std::function<int64_t(const std::string&)>& number_of) {
  to.number(number_of(launch.function));
  for (const int64_t size : launch.grid) to.number(size);
  for (const int64_t size : launch.block) to.number(size);
  to.number(std::ssize(launch.arguments));
  for (const Call::Argument& argument : launch.arguments) {
    to.number(argument.size_bytes);
    to.run(argument.bytes);
    to.number(number_of(argument.type));
    to.number(std::ssize(argument.pointers));
    for (const Call::Pointer& pointer : argument.pointers) {
      for (const int64_t value : {pointer.at_bytes, pointer.allocation, pointer.offset_bytes})
        to.number(value);
    }
  }
}

Call::Launch unpack_launch(Unpacker& from, const std::function<std::string()>& text) {
  Call::Launch launch{text()};
  for (int64_t& size : launch.grid) size = from.number(0);
  for (int64_t& size : launch.block) size = from.number(0);
  launch.arguments.resize(from.count());
  for (Call::Argument& argument : launch.arguments) {
    argument = {from.number(0), std::string(from.run()), text()};
    argument.pointers.resize(from.count());
    for (Call::Pointer& pointer : argument.pointers)
      pointer = {from.number(0), from.number(0), from.number(0)};
  }
  return launch;
}

}  // namespace

void check_footprint(const Footprint& where, int64_t limit_bytes) {
  int64_t reach = where.width_bytes;
  for (const auto& [count, pitch] : {std::pair(where.rows, where.pitch_bytes),
                                     std::pair(where.slices, where.slice_pitch_bytes)}) {
    if (count > 1 && pitch < std::max<int64_t>(reach, 1)) refuse("rows of an access overlap");
    reach = checked_add(checked_multiply(count - 1, pitch, "an access"), reach, "an access");
  }
  if (checked_add(where.offset_bytes, reach, "an access") > limit_bytes) {
    refuse("an access leaves its allocation of {} bytes", limit_bytes);
  }
}

Packer pack_effects(const Event& event,
                    const std::function<std::vector<FiledChunk>(const Access&)>& chunks_of) {
  Packer to;
  to.number(event.waits_as);
  to.number(std::ssize(event.dependencies));
  for (const EventId earlier : event.dependencies) to.number(event.id - earlier);
  to.number(std::ssize(event.accesses));
  for (const Access& access : event.accesses) {
    const auto [offset, width, rows, pitch, slices, slice_pitch] = access.footprint;
    const bool has_rows = access.footprint != Footprint{offset, width};
    to.number((access.writes() ? writes_bit : 0) | (access.is_atomic ? atomic_bit : 0) |
              (access.fill ? fill_bit : 0) | (has_rows ? rows_bit : 0) |
              (access.has_sure_ends ? bounds_bits : 0) |
              static_cast<int64_t>(access.certainty) << certainty_shift);
    for (const int64_t value : {access.allocation, offset, width}) to.number(value);
    if (has_rows) {
      for (const int64_t value : {rows, pitch, slices, slice_pitch}) to.number(value);
    }
    if (access.fill) {
      to.number(access.fill->value);
      to.number(access.fill->element_bytes);
    }
    if (!access.writes()) continue;
    const std::vector<FiledChunk> chunks = chunks_of(access);
    to.number(std::ssize(chunks));
    for (const FiledChunk& chunk : chunks) {
      to.number(chunk.number);
      to.number(chunk.id);
      to.run(as_text(chunk.hash));
    }
  }
  to.number(event.allocation);
  to.numbers(event.may_follow);
  for (const Access& access : event.accesses) to.number(access.widths_bytes);
  for (const Access& access : event.accesses)
    to.number(int{access.is_catch_up} + int{access.is_derived});
  to.run(event.op);
  to.number(std::ssize(event.ranges));
  for (const std::string& range : event.ranges) to.run(range);
  to.number(std::ssize(event.summaries));
  for (const WriteSummary& summary : event.summaries) pack_summary(to, summary);
  return to;
}

void unpack_effects(Unpacker from, Event& event, std::span<const int64_t> limits_bytes,
                    const std::function<ChunkRef(const FiledChunk&)>& chunk_at) {
  event.waits_as = from.number(0, event.id - 1);
  event.dependencies = from.numbers(1, event.id - 1);
  for (EventId& earlier : event.dependencies) earlier = event.id - earlier;
  event.accesses.resize(from.count());
  for (Access& access : event.accesses) {
    access = unpack_access(from, limits_bytes);
    if (!access.writes()) continue;
    access.contents = std::make_shared<Contents>();
    std::map<int64_t, ChunkRef>& chunks = access.contents->chunks;
    for (int64_t left = from.count(); left > 0; --left) {
      const FiledChunk filed{from.number(0), from.number(1), as_hash(from.run())};
      chunks.emplace_hint(chunks.end(), filed.number, chunk_at(filed));
    }
  }
  if (from.is_done()) return;
  event.allocation = from.number(0, std::ssize(limits_bytes));
  event.may_follow = from.numbers(1, event.id - 1);
  for (Access& access : event.accesses) access.widths_bytes = from.number(0, UINT8_MAX);
  if (from.is_done()) return;
  for (Access& access : event.accesses) {
    const int64_t origin = from.number(0, 2);
    access.is_catch_up = origin >= 1;
    access.is_derived = origin == 2;
  }
  event.op = from.run();
  event.ranges.resize(from.count());
  for (std::string& range : event.ranges) range = from.run();
  event.summaries.resize(from.count());
  for (WriteSummary& summary : event.summaries)
    summary = unpack_summary(from, std::ssize(limits_bytes));
}

Packer pack_call(const Call& call, const std::function<int64_t(const std::string&)>& number_of) {
  Packer to;
  const auto present = [&](const auto& part) { return to.number(part ? 1 : 0), part.has_value(); };
  to.number(static_cast<int64_t>(call.footprint));
  to.number(call.has_gaps ? 1 : 0);
  if (present(call.allocating)) {
    to.number(number_of(call.allocating->memory));
    if (present(call.allocating->address)) to.number(*call.allocating->address);
  }
  if (present(call.node)) {
    for (const int64_t value : {call.node->instance, call.node->updates, call.node->number})
      to.number(value);
    to.numbers(call.node->after);
  }
  if (present(call.launch)) pack_launch(to, *call.launch, number_of);
  to.number(call.site);
  if (present(call.is_checked)) to.number(*call.is_checked ? 1 : 0);
  if (call.launch) pack_origins(to, *call.launch, number_of);
  return to;
}

Call unpack_call(Unpacker from, std::span<const std::string> strings) {
  const auto text = [&] { return strings[from.number(1, std::ssize(strings)) - 1]; };
  const auto present = [&] { return from.number(0, 1) == 1; };
  Call call{.footprint = static_cast<Certainty>(from.number(0, 2)), .has_gaps = present()};
  if (present())
    call.allocating = {text(), present() ? std::optional(from.number()) : std::nullopt};
  if (present()) call.node = {from.number(), from.number(), from.number(), from.numbers()};
  if (present()) call.launch = unpack_launch(from, text);
  if (from.is_done()) return call;
  call.site = from.number(0);
  if (present()) call.is_checked = present();
  if (call.launch && !from.is_done()) unpack_origins(from, *call.launch, text);
  return call;
}

ChunkHash digest_of(const Call& call) {
  Packer all;
  const Packer fields = pack_call(call, [&](const std::string& text) { return all.run(text), 0; });
  all.run(as_text(hash_of(fields.bytes())));
  return hash_of(all.bytes());
}

}  // namespace gridscope
