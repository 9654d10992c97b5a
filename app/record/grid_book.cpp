#include "app/record/grid_book.hpp"

#include "app/capture/grid_json.hpp"
#include "app/capture/names.hpp"

namespace gridscope::record {

std::vector<FoundBuffer> find_vdb_buffers(Region& region, int64_t offset_bytes,
                                          std::span<const std::byte> bytes) {
  // Every allocator of CUDA's aligns to this, and looking at each 32 bytes would slow all
  // recordings.
  constexpr int64_t step_bytes = 256;
  constexpr int64_t name_bytes =
      64;  // which is as much as is sure to be in one piece with the magic
  constexpr int64_t needed_bytes = offsetof(vdb::GridHeader, name) + name_bytes;
  std::vector<FoundBuffer> found;
  if (region.is_hosts() || region.made.kind == MemoryKind::array) return found;
  for (int64_t at = static_cast<int64_t>(-(region.made.address + offset_bytes) % step_bytes);
       at + needed_bytes <= std::ssize(bytes); at += step_bytes) {
    if (std::memcmp(&bytes[at], "NanoVDB", 7) != 0) continue;
    vdb::GridHeader header{};
    std::memcpy(&header, &bytes[at], needed_bytes);
    const int64_t first = offset_bytes + at;
    if (!header.is_known() || header.size_bytes < vdb::headers_bytes ||
        std::cmp_greater(header.size_bytes, region.bytes.end - first))
      continue;
    std::string name = header.name.data();
    std::ranges::replace_if(
        name, [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) == 0; },
        '_');
    found.push_back({&region,
                     {first, first + static_cast<int64_t>(header.size_bytes)},
                     name.empty() ? "volume" : name});
  }
  return found;
}

bool GridBook::has_room() {
  constexpr int64_t most_grids = 64;
  if (std::cmp_less(workspace_.get<GridState>().grids.size(), most_grids)) return true;
  report_.note_gap(
      "the program has over 64 grids at a time, and only those are listed; `grid new` reads the "
      "others",
      Severity::note, workspace_.present());
  return false;
}

void GridBook::add_step(const std::string& name, const GridParts& parts) {
  GridState& state = workspace_.edit<GridState>();
  if (state.grids.find(name) == nullptr) {
    const UserGrid grid{name, parts};
    state.displays[name] = grid.first_display("value");
    state.grids.put(grid);
  }
  SharedList<GridStep>& steps = state.grids.edit(name).steps;
  if (!steps.empty() && steps.back().event == workspace_.present()) steps.pop_back();
  steps.push_back({workspace_.present(), parts.blocks, parts.nodes});
}

void GridBook::show(const GridShown& shown) {
  try {
    check_spelling(shown.name);
    GridParts parts{.blocks = arrays_.last_shown(shown.name + ".blocks"),
                    .nodes = {arrays_.last_shown(shown.name + ".nodes")},
                    .cell_width = std::bit_cast<double>(shown.cell_bits)};
    if (parts.blocks.empty() || parts.nodes[0].empty()) refuse("one of its arrays was");
    check_cell_width(parts.cell_width);
    const Array& blocks = workspace_.arrays.at(parts.blocks);
    parts.options.dim =
        columns_of_coordinates({.type = blocks.type, .layout = blocks.layout}, blocks.name) == 2
            ? 2
            : 3;
    if (!shown.columns.empty()) parts.read_as_voxels(columns_from(shown.columns));
    if (!shown_.contains(shown.name) && !has_room()) return;
    std::string& name = shown_[shown.name];
    if (name.empty()) name = arrays_.reserve_name(shown.name);
    add_step(name, parts);
  } catch (const Error& error) {
    report_.raise(
        {.kind = "not-shown",
         .message = fmt::format("The grid {:?} was left out: {}.", shown.name, error.what()),
         .event = workspace_.present()},
        shown.name);
  }
}

void GridBook::add(const FoundBuffer& buffer) {
  if (buffer.region->allocation == 0) return;
  // A buffer takes the place of an earlier one of its name that is gone, as a frame's does.
  std::string name;
  for (auto [entry, end] = found_.equal_range(buffer.name); entry != end; ++entry) {
    const Array& earlier = workspace_.arrays.at(
        workspace_.get<GridState>().grids.at(entry->second).steps.back().blocks);
    const bool is_alive = workspace_.until(earlier) == 0;
    const bool is_here = earlier.allocation == buffer.region->allocation &&
                         earlier.layout.offset_bytes == buffer.bytes.begin;
    if (is_here && is_alive && earlier.layout.span() == buffer.bytes) return;
    if (is_here || (!is_alive && name.empty())) name = entry->second;
  }
  if (name.empty()) {
    if (!has_room()) return;
    name = found_.emplace(buffer.name, arrays_.reserve_name(buffer.name))->second;
  }
  add_step(name, {GridMakeup::nanovdb,
                  arrays_.add_bytes(*buffer.region, buffer.bytes, name + ".buffer")});
}

}  // namespace gridscope::record
