#include "app/files/raw_dump.hpp"

#include <ranges>

#include "app/files/input_file.hpp"
#include "gpu/array/cell_plane.hpp"
#include "gpu/array/component.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

std::vector<std::string> words_of(const std::filesystem::path& path) {
  std::string name = lower_case(path.filename().string());
  std::ranges::replace_if(name, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  return split(name, '_');
}

// "640x480" as {480, 640}; empty for any other word, or another number of elements.
Index shape_named(const std::string& word, int64_t elements) {
  Index shape;
  for (const std::string& part : split(word, 'x')) {
    const auto length = read_whole_number(part);
    if (!length || length->magnitude == 0 || elements % length->magnitude != 0) return {};
    shape.insert(shape.begin(), length->magnitude);
    elements /= shape.front();
  }
  return elements == 1 && shape.size() > 1 ? shape : Index{};
}

// The lanes, or a short last axis, that make the colour of a cell. Takes that axis off the layout.
std::vector<Component> colors_of(const Type& type, Layout& layout) {
  const int last = layout.rank - 1;
  std::vector<Component> components = components_of(type, 0);
  if (type.lane_count() == 1 && last >= 2 &&
      (layout.extents[last] == 3 || layout.extents[last] == 4)) {
    for (const int channel : {1, 2}) {
      components.push_back({type.scalar(), false, channel * layout.strides_bytes[last]});
    }
    --layout.rank;
  } else if (type.lane_count() >= 3 && !type.is_struct()) {
    components = components_of(type);
    components.resize(3);
  }
  return components;
}

}  // namespace

Type guess_raw_type(const std::filesystem::path& path) {
  constexpr std::pair<std::string_view, std::string_view> brief[] = {
      {"f16", "half"}, {"f32", "float"}, {"f64", "double"}, {"fp16", "half"},    {"fp32", "float"},
      {"u8", "uchar"}, {"i32", "int"},   {"u16", "ushort"}, {"bf16", "bfloat16"}};
  const std::vector<std::string> words = words_of(path);
  for (const std::string& word : words | std::views::reverse) {
    const auto* known = std::ranges::find(brief, word, [](auto& pair) { return pair.first; });
    try {
      return Type::parse(known != std::end(brief) ? known->second : std::string_view(word));
    } catch (const Error&) {
      continue;  // most words are not types
    }
  }
  return Type::vector(Scalar::u8);
}

Index guess_raw_shape(const std::filesystem::path& path, int64_t elements) {
  if (elements <= 16) return {elements};
  for (const std::string& word : words_of(path)) {
    if (Index shape = shape_named(word, elements); !shape.empty()) return shape;
  }
  const int64_t side = std::llround(std::sqrt(elements));
  const int64_t edge = std::llround(std::cbrt(elements));
  if (side * side == elements) return {side, side};
  if (edge * edge * edge == elements) return {edge, edge, edge};
  for (int64_t width = side; width <= 2 * side; ++width) {
    if (elements % width == 0) return {elements / width, width};
  }
  return {elements / side, side};
}

HostArray sample_raw_file(const std::filesystem::path& path, const Type& type,
                          const Layout& layout) {
  constexpr int64_t most_cells = 384;
  constexpr int64_t window_bytes = 16 << 10;
  const InputFile file(path);
  check_raw_layout(type, layout, file.size_bytes());
  Layout cells = layout;
  const std::vector<Component> colors = colors_of(type, cells);
  Index middle = cells.shape();
  for (int64_t& position : middle) position /= 2;
  const CellPlane plane =
      CellPlane::of(cells, {std::max(cells.rank - 2, -1), cells.rank - 1, {}, middle});
  const int64_t step = divide_up(std::max(plane.rows(), plane.columns()), most_cells);
  const Index shape{divide_up(plane.rows(), step), divide_up(plane.columns(), step)};

  const Type sampled = Type::vector(colors.front().scalar, std::ssize(colors));
  HostArray sample{sampled, Layout::dense(sampled.size_bytes(), shape)};
  const int scalar_bytes = size_of(sampled.scalar());
  // Neighbouring samples mostly lie close together, so one read serves many.
  const int64_t read_bytes =
      std::abs(plane.column_stride) * step > 4096 ? scalar_bytes : window_bytes;
  std::vector<std::byte> window;
  int64_t window_start = 0;
  for (int64_t i = 0; i < sample.layout.count(); ++i) {
    const auto element = plane.offset_at(i % shape[1] * step, i / shape[1] * step);
    for (const Component& color : colors) {
      const int64_t at = element.value_or(layout.offset_bytes) + color.offset_bytes;
      if (at < window_start || at + scalar_bytes > window_start + std::ssize(window)) {
        window.resize(std::min(read_bytes, file.size_bytes() - at));
        file.read(window_start = at, window);
      }
      const auto first = window.begin() + (at - window_start);
      sample.bytes.insert(sample.bytes.end(), first, first + scalar_bytes);
    }
  }
  return sample;
}

}  // namespace gridscope
