#include "app/files/mesh_checks.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

struct Property {
  int count_bytes = 0;  // of a list's length; 0 for a single value
  int value_bytes = 0;
};

struct PlyElement {
  std::string_view name;
  uint64_t count = 0;
  std::vector<Property> properties;

  bool is_geometry() const { return name == "vertex" || name == "face" || name == "tristrips"; }
};

struct PlyHeader {
  std::string_view format;
  std::vector<PlyElement> elements;
  std::string geometry_lines;
};

std::string_view take_line(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  rest.remove_prefix(line.size());
  if (rest.starts_with('\r')) rest.remove_prefix(1);
  if (rest.starts_with('\n')) rest.remove_prefix(1);
  return line;
}

// Empty past the last word.
std::string_view take_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(word.size());
  return word;
}

int size_of_type(std::string_view name) {
  static const std::map<std::string_view, int> sizes{
      {"char", 1},  {"uchar", 1},   {"int8", 1},   {"uint8", 1},  {"short", 2}, {"ushort", 2},
      {"int16", 2}, {"uint16", 2},  {"int", 4},    {"uint", 4},   {"int32", 4}, {"uint32", 4},
      {"float", 4}, {"float32", 4}, {"double", 8}, {"float64", 8}};
  const auto found = sizes.find(name);
  if (found == sizes.end()) refuse("its header names the type {:?}, which PLY lacks", name);
  return found->second;
}

Property read_property(std::string_view words) {
  const std::string_view type = take_word(words);
  if (type != "list") return {.value_bytes = size_of_type(type)};
  const int count_bytes = size_of_type(take_word(words));
  return {count_bytes, size_of_type(take_word(words))};
}

PlyHeader take_header(std::string_view& rest) {
  PlyHeader header;
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    std::string_view words = line;
    const std::string_view keyword = take_word(words);
    if (keyword == "end_header") return header;
    if (keyword == "format") header.format = take_word(words);
    if (keyword == "element") {
      const std::string_view name = take_word(words);
      const auto count = read_whole_number(take_word(words));
      if (!count || count->negative) refuse("its header gives no count of {:?}", name);
      header.elements.push_back({name, count->magnitude});
    } else if (keyword == "property" && !header.elements.empty()) {
      header.elements.back().properties.push_back(read_property(words));
    } else {
      continue;
    }
    if (header.elements.back().is_geometry()) header.geometry_lines.append(line).push_back('\n');
  }
  refuse("it has no PLY header that ends in end_header");
}

// Both give one item of an element, or nothing if the file lacks a part of it.
std::optional<std::string_view> take_text_item(std::string_view& rest, const PlyElement& element) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  const std::string_view line = take_line(rest);
  std::string_view words = line;
  for (const Property& property : element.properties) {
    const auto count = property.count_bytes == 0 ? WholeNumber{.magnitude = 1}
                                                 : read_whole_number(take_word(words));
    if (!count) return std::nullopt;
    for (uint64_t i = 0; i < count->bits(); ++i) {
      if (take_word(words).empty()) return std::nullopt;
    }
  }
  return line;
}

std::optional<std::string_view> take_binary_item(std::string_view& rest, const PlyElement& element,
                                                 bool big_endian) {
  std::size_t size = 0;
  for (const auto [count_bytes, value_bytes] : element.properties) {
    if (size + count_bytes > rest.size()) return std::nullopt;
    uint64_t count = count_bytes == 0 ? 1 : 0;
    for (int i = 0; i < count_bytes; ++i) {
      count =
          count << 8 | static_cast<uint8_t>(rest[size + (big_endian ? i : count_bytes - 1 - i)]);
    }
    size += count_bytes;
    if (count > (rest.size() - size) / value_bytes) return std::nullopt;
    size += count * value_bytes;
  }
  const std::string_view item = rest.substr(0, size);
  rest.remove_prefix(size);
  return item;
}

}  // namespace

std::string tidy_ply(std::string_view bytes) {
  const PlyHeader header = take_header(bytes);
  const bool is_text = header.format == "ascii";
  const bool big_endian = header.format == "binary_big_endian";
  if (!is_text && !big_endian && header.format != "binary_little_endian") {
    refuse("its format is {:?}, and PLY's are ascii, binary_little_endian and binary_big_endian",
           header.format);
  }
  std::string tidy =
      fmt::format("ply\nformat {} 1.0\n{}end_header\n", header.format, header.geometry_lines);
  for (const PlyElement& element : header.elements) {
    if (element.properties.empty() && !element.is_geometry()) continue;
    if (element.properties.empty() && element.count > 0) {
      refuse("its header gives '{}' no properties", element.name);
    }
    for (uint64_t i = 0; i < element.count; ++i) {
      const auto item =
          is_text ? take_text_item(bytes, element) : take_binary_item(bytes, element, big_endian);
      if (!item) {
        refuse("it is cut short, or its header lies: {} {} of {} is not all there; write it again",
               element.name, i + 1, element.count);
      }
      if (element.is_geometry()) tidy.append(*item).append(is_text ? "\n" : "");
    }
  }
  return tidy;
}

void check_stl(std::string_view bytes) {
  constexpr std::size_t header_bytes = 84;  // the last four are the count
  constexpr std::size_t triangle_bytes = 50;
  uint32_t count = 0;
  if (bytes.size() >= header_bytes) std::memcpy(&count, &bytes[header_bytes - 4], 4);
  const std::size_t needed_bytes = header_bytes + count * triangle_bytes;
  if (bytes.size() == needed_bytes) return;
  // A binary file may start with "solid" too.
  if (bytes.substr(0, header_bytes).find("solid") != std::string_view::npos &&
      bytes.substr(0, 4 * header_bytes).find('\0') == std::string_view::npos) {
    // Some writers stop after the last triangle.
    const std::string_view text = bytes.substr(0, bytes.find_last_not_of(" \t\r\n") + 1);
    if (text.ends_with("endfacet") || text.rfind("endsolid") != std::string_view::npos) return;
    refuse("it is cut short: a text STL ends in endsolid; write it again");
  }
  refuse(
      "it is cut short, or its header lies: a binary STL of {} triangles has {} bytes, and it has "
      "{}; write it again",
      format_count(count), format_count(static_cast<int64_t>(needed_bytes)),
      format_count(std::ssize(bytes)));
}

}  // namespace gridscope
