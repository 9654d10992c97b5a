#include "app/workspace/recipe.hpp"

#include "app/workspace/history.hpp"

namespace gridscope {
namespace {

bool covers(const Footprint& footprint, ByteRange range) {
  const ByteRange span = footprint.span();
  return footprint.size_bytes() == span.size() && span.begin <= range.begin &&
         span.end >= range.end;
}

void apply(const Access& access, std::span<std::byte> bytes, int64_t offset_bytes) {
  const Footprint& footprint = access.footprint;
  const int64_t end = offset_bytes + std::ssize(bytes);
  const int64_t rows = footprint.rows * footprint.slices;
  const int64_t first = SharedList<Touch>::partition_point(
      rows, [&](int64_t row) { return footprint.row(row).end <= offset_bytes; });
  for (int64_t number = first; number < rows; ++number) {
    const ByteRange row = footprint.row(number);
    if (row.begin >= end) break;
    const int64_t last = std::min(row.end, end);
    const int64_t start = std::max(row.begin, offset_bytes);
    // Every element size divides 4, so the row repeats with that period.
    std::array<std::byte, 4> pattern{};
    for (int i = 0; i < 4; ++i)
      pattern[(start + i) & 3] = access.fill->byte_at(start + i - row.begin);
    for (int64_t at = start; at < last; ++at) bytes[at - offset_bytes] = pattern[at & 3];
  }
}

// Takes one write into the recipe of a chunk that it reaches. True once nothing earlier matters.
bool absorb(Recipe& recipe, const Touch& touch, int64_t number, int64_t allocation_bytes) {
  if (const auto stored = touch.contents->chunks.find(number);
      stored != touch.contents->chunks.end()) {
    recipe.base = stored->second;
    return true;
  }
  const Access& access = touch.access();
  recipe.lost = !access.fill;
  if (recipe.lost) return true;
  recipe.fills.push_back(&access);
  return covers(access.footprint, range_of_chunk(number, allocation_bytes));
}

}  // namespace

std::pair<int64_t, int64_t> chunks_of(const Footprint& footprint) {
  if (footprint.size_bytes() == 0) return {0, 0};
  const ByteRange span = footprint.span();
  return {span.begin / chunk_bytes, divide_up(span.end, chunk_bytes)};
}

ChunkSet all_chunks(const Allocation& allocation) {
  const auto numbers = std::views::iota(int64_t{0}, divide_up(allocation.size_bytes, chunk_bytes));
  return {numbers.begin(), numbers.end()};
}

void Recipe::cook(std::span<std::byte> bytes, int64_t offset_bytes) const {
  if (base) {
    base->unpack(bytes);
  } else {
    std::ranges::fill(bytes, std::byte{unwritten_byte});
  }
  for (const Access* access : fills | std::views::reverse) apply(*access, bytes, offset_bytes);
}

std::map<int64_t, Recipe> recipes_for(const Allocation& allocation, int64_t touch_count,
                                      ChunkSet chunks) {
  std::map<int64_t, Recipe> recipes;
  for (const int64_t number : chunks) recipes.emplace_hint(recipes.end(), number, Recipe{});
  for (int64_t i = touch_count - 1; i >= 0 && !chunks.empty(); --i) {
    const Touch& touch = allocation.touches[i];
    if (!touch.contents) continue;
    const auto [begin, end] = chunks_of(touch.access().footprint);
    for (auto open = chunks.lower_bound(begin); open != chunks.end() && *open < end;) {
      Recipe& recipe = recipes[*open];
      recipe.last_touch = std::max(recipe.last_touch, i);
      open = absorb(recipe, touch, *open, allocation.size_bytes) ? chunks.erase(open)
                                                                 : std::next(open);
    }
  }
  return recipes;
}

}  // namespace gridscope
