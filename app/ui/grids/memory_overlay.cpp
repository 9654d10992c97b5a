#include "app/ui/grids/memory_overlay.hpp"

#include "app/ui/widgets/widgets.hpp"

namespace gridscope {
namespace {

// Writes small things from left to right.
class Row {
 public:
  explicit Row(ImVec2 start) : at_(start) {}

  void text(const std::string& words, Rgba color, float gap = px(10)) {
    Ui::current().note_text(words);
    ImGui::GetWindowDrawList()->AddText(at_, color, words.c_str());
    at_.x += text_size(words).x + gap;
  }

  void swatch(const std::string& label, const Pattern& pattern) {
    draw_swatch({at_ + ImVec2(0, px(1)), at_ + ImVec2(px(11), px(12))}, pattern);
    at_.x += px(16);
    text(label, theme().dim);
  }

  void key(const ColorKey& key) {
    text(key.heading(), theme().text);
    if (key.scale) bar(*key.scale);
    for (const auto& [label, color] : key.swatches) swatch(label, {color});
  }

 private:
  void bar(const ColorScale& scale) {
    text(fmt::format("{:.3g}", scale.low()), theme().dim, px(4));
    const int width = static_cast<int>(px(56));
    for (int i = 0; i < width; ++i, ++at_.x) {
      ImGui::GetWindowDrawList()->AddRectFilled(at_ + ImVec2(0, px(3)), at_ + ImVec2(1, px(11)),
                                                scale.color_at((i + 0.5F) / width));
    }
    at_.x += px(4);
    text(fmt::format("{:.3g}", scale.high()), theme().dim);
  }

  ImVec2 at_;
};

// Returns the line below it, for the legend.
Row draw_heading(const Area& area, const std::string& title, std::string facts,
                 const Tiling& tiling) {
  if (tiling.slots_per_tile > 1) facts += fmt::format(" · {} slots a pixel", tiling.slots_per_tile);
  ImGui::GetWindowDrawList()->AddLine(area.min, {area.min.x, area.max.y}, theme().border);
  Row row(area.min + ImVec2(px(14), px(13)));
  {
    const UseFont font(Font::strong, small_size + 1);
    row.text(title, theme().text);
  }
  const UseFont font(Font::body, small_size + 1);
  row.text(shortened(facts, area.width() - text_size(title).x - px(32)), theme().dim);
  return Row(area.min + ImVec2(px(14), px(35)));
}

Area tile_of(const Area& picture, const Region& region, const Tiling& tiling, int64_t slot) {
  const glm::ivec2 corner = region.corner() + tiling.corner_of(slot);
  const ImVec2 min = picture.min + ImVec2(corner.x, corner.y);
  return {min, min + ImVec2(tiling.inner_pixels(), tiling.inner_pixels())};
}

void draw_curve(ImVec2 from, ImVec2 to, ImVec2 pull, Rgba color) {
  for (const auto& [ink, width] : {std::pair(with_alpha(ink_on(color), 110), px(3.4F)),
                                   std::pair(with_alpha(color, 220), px(1.4F))}) {
    ImGui::GetWindowDrawList()->AddBezierCubic(from, from + pull, to - pull, to, ink, width);
  }
}

}  // namespace

void draw_memory_headings(const Area& picture, const GridPicture& painted,
                          const GridSource& source) {
  const GridLayout& layout = painted.layout;
  const BlockGrid& grid = source.blocks;
  const ProbeCensus& census = painted.census;
  const UseFont font(Font::body, small_size);
  std::string title = "Hash table";
  std::string facts = fmt::format("{} slots · {:.0f}% full · {:.2f} probes, {} at most",
                                  format_count(grid.table.capacity), 100 * census.load(grid),
                                  census.mean_reads(), census.longest);
  if (const auto& table = source.user_table) {
    facts = fmt::format("{} · {} slots · {:.0f}% full · longest cluster {}", table->array,
                        format_count(table->capacity), 100.0 * table->keys / table->capacity,
                        format_count(table->longest_cluster));
  } else if (source.is_table_borrowed) {
    title = "gridscope's index";
    facts = "not a table of yours; `grid new --hash` reads that";
  }
  draw_heading(area_of(picture, layout.hash_region), title, facts, layout.hash)
      .key(painted.hash_key);
  Row legend =
      draw_heading(area_of(picture, layout.pool_region), "Node pool",
                   fmt::format("{} slots of {} nodes · {} blocks", format_count(grid.slot_count),
                               format_count(grid.nodes_per_block()), format_count(grid.count)),
                   layout.pool);
  legend.key(painted.pool_key);
  if (grid.slots == nullptr) legend.swatch("spare", Ui::current().workspace().palette().padding);
}

void draw_memory_marks(const Area& picture, const GridLayout& layout, const GridSource& source,
                       const BlockProbe& probe, Rgba color, std::optional<ImVec2> from) {
  // Of a user's table only the slot that holds the key is known.
  std::vector<int32_t> read;
  if (probe.user_slot >= 0) read.push_back(probe.user_slot);
  for (int32_t i = 0; !source.user_table && i < std::ssize(probe.chain); ++i)
    read.push_back(source.blocks.table.slot_after(probe.first_slot, i));
  if (read.empty() || read.front() >= layout.hash.slots) return;
  Area found;
  for (const int32_t slot : read) {
    found = tile_of(picture, layout.hash_region, layout.hash, slot);
    draw_outline(found, color, px(slot == read.back() ? 2 : 1));
  }
  const Area slot =
      tile_of(picture, layout.pool_region, layout.pool, std::max<int64_t>(probe.slot, 0));
  if (probe.slot >= 0) draw_outline(slot, color);
  if (!from) return;
  Ui::current().mark("selected hash slot", found);
  Ui::current().mark("selected pool slot", slot);
  const ImVec2 entry(found.min.x, found.center().y);
  draw_curve(*from, entry, {(entry.x - from->x) / 2, 0}, color);
  if (probe.slot >= 0) {
    draw_curve({found.center().x, found.max.y}, {slot.center().x, slot.min.y},
               {0, (slot.min.y - found.max.y) / 2}, color);
  }
  // Tags open towards the middle, so that they stay in sight.
  const float middle = area_of(picture, layout.hash_region).center().x;
  const auto tag = [&](const Area& tile, const std::string& text) {
    const bool leftwards = tile.center().x > middle;
    draw_tag({leftwards ? tile.min.x - px(5) : tile.max.x + px(5), tile.max.y + px(3)}, text,
             {leftwards ? 1.0F : 0.0F, 0});
  };
  const std::string holds =
      probe.header == no_header ? "is empty" : "→ header " + format_count(probe.header);
  tag(found, fmt::format("slot {} {}", format_count(read.back()), holds));
  if (probe.slot >= 0) tag(slot, "slot " + format_count(probe.slot));
}

}  // namespace gridscope
