// PLY, as text or binary: the properties of its vertices as arrays, or its faces as a mesh.
#include <algorithm>
#include <cmath>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "app/files/plain_text.hpp"
#include "app/files/polygons.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

struct PlyProperty {
  std::string name;
  Scalar scalar = Scalar::f32;
  std::optional<Scalar> length;  // of a list
};

struct PlyElement {
  std::string name;
  int64_t count = 0;
  std::vector<PlyProperty> properties;

  bool has_lists() const {
    return std::ranges::any_of(properties,
                               [](const PlyProperty& one) { return one.length.has_value(); });
  }
  int64_t record_bytes() const {  // without the lists
    int64_t bytes = 0;
    for (const PlyProperty& property : properties)
      bytes += property.length ? 0 : size_of(property.scalar);
    return bytes;
  }
};

struct PlyHeader {
  std::string format;
  std::vector<PlyElement> elements;

  bool is_text() const { return format == "ascii"; }
  bool is_big_endian() const { return format == "binary_big_endian"; }
};

Scalar ply_scalar(std::string_view name) {
  for (const char* known :
       {"char", "uchar", "short", "ushort", "int", "uint", "float", "double", "int8", "uint8",
        "int16", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float32", "float64"}) {
    if (lower_case(name) == known) return Type::parse(name).scalar();
  }
  refuse("its header names the type {:.40?}, which PLY lacks", name);
}

PlyProperty read_property(std::string_view words) {
  PlyProperty property;
  std::string_view type = take_word(words);
  if (lower_case(type) == "list") {
    property.length = ply_scalar(take_word(words));
    type = take_word(words);
  }
  property.scalar = ply_scalar(type);
  property.name = take_word(words);
  return property;
}

PlyHeader take_ply_header(std::string_view& rest) {
  PlyHeader header;
  while (!rest.empty()) {
    std::string_view words = take_line(rest);
    const std::string keyword = lower_case(take_word(words));
    if (keyword == "format") {
      header.format = lower_case(take_word(words));
    } else if (keyword == "element") {
      const std::string name = lower_case(take_word(words));
      const auto count = read_whole_number(take_word(words));
      if (!count || count->negative || count->magnitude > INT64_MAX)
        refuse("its header gives no count of {:.40?}", name);
      header.elements.push_back({name, static_cast<int64_t>(count->magnitude)});
    } else if (keyword == "property" && !header.elements.empty()) {
      header.elements.back().properties.push_back(read_property(words));
    } else if (keyword == "end_header") {
      if (header.is_text() || header.is_big_endian() || header.format == "binary_little_endian")
        return header;
      refuse(
          "its format is {:.40?}, and PLY's are ascii, binary_little_endian and binary_big_endian",
          header.format);
    }
  }
  refuse("it has no PLY header that ends in end_header");
}

// Reads the items of the elements in turn. In text, each item has a line of its own.
class PlyBody {
 public:
  PlyBody(const PlyHeader& header, std::string_view rest)
      : is_text_(header.is_text()), is_big_endian_(header.is_big_endian()), rest_(rest) {}

  // take(property, values), for each property of each item.
  template <class Take>
  void read(const PlyElement& element, const Take& take) {
    if (element.properties.empty()) return;
    element_ = &element;
    std::vector<Number> values;
    for (item_ = 0; item_ < element.count; ++item_) {
      stop_if_cancelled();
      while (is_text_ && trimmed(line_).empty() && !rest_.empty()) line_ = take_line(rest_);
      for (const PlyProperty& property : element.properties) {
        values.clear();
        const double count = property.length ? next(*property.length).to_double() : 1;
        while (static_cast<double>(values.size()) < count) values.push_back(next(property.scalar));
        take(property, values);
      }
      if (!trimmed(line_).empty()) {
        refuse("{} {} has more numbers than its header lists; write it again", element.name,
               item_ + 1);
      }
    }
  }

 private:
  [[noreturn]] void refuse_cut() const {
    refuse("it is cut short, or its header lies: {} {} of {} is not all there; write it again",
           element_->name, item_ + 1, element_->count);
  }

  Number next(Scalar scalar) {
    if (is_text_) return next_word(scalar);
    const int size = size_of(scalar);
    if (std::ssize(rest_) < size) refuse_cut();
    std::array<std::byte, 8> bytes{};
    std::memcpy(bytes.data(), rest_.data(), size);
    rest_.remove_prefix(size);
    if (is_big_endian_) swap_byte_order(std::span(bytes).first(size), size);
    return Number::load(scalar, bytes.data());
  }

  Number next_word(Scalar scalar) {
    const std::string_view word = take_word(line_);
    if (word.empty()) refuse_cut();
    std::optional<Number> number;
    if (const auto whole = is_float(scalar) ? std::nullopt : read_whole_number(word)) {
      number = Number::exactly(scalar, (whole->negative ? -1.0L : 1.0L) * whole->magnitude);
    } else if (const std::optional<double> value = read_real(word)) {
      number = is_float(scalar) ? Number::nearest(scalar, *value) : Number::exactly(scalar, *value);
    }
    if (!number)
      refuse("{} {} has {:.40?}, which is no {}", element_->name, item_ + 1, word, name_of(scalar));
    return *number;
  }

  bool is_text_;
  bool is_big_endian_;
  std::string_view rest_;
  std::string_view line_;
  const PlyElement* element_ = nullptr;
  int64_t item_ = 0;
};

const PlyElement& vertices_in(const PlyHeader& header) {
  const auto found = std::ranges::find(header.elements, "vertex", &PlyElement::name);
  if (found == header.elements.end()) refuse("its header lists no vertices");
  if (found->record_bytes() == 0) refuse("its header gives 'vertex' no properties");
  return *found;
}

// As a splat file or a scan has them, the vertices are read straight from the disk.
std::shared_ptr<const ByteSource> streamed_vertices(const std::filesystem::path& path,
                                                    const PlyHeader& header, ByteRange body) {
  const PlyElement& vertices = header.elements.front();
  const int64_t record_bytes = vertices.record_bytes();
  if (vertices.count > body.size() / record_bytes) {
    refuse("it is cut short, or its header lies: vertex {} of {} is not all there; write it again",
           body.size() / record_bytes + 1, vertices.count);
  }
  return std::make_shared<ByteSource>(vertices.count * record_bytes, record_bytes,
                                      [=] { return file_reader(path, body.begin); });
}

std::shared_ptr<const ByteSource> parsed_vertices(const InputFile& input) {
  constexpr int64_t most_bytes = int64_t{4} << 30;
  if (input.size_bytes() > most_bytes)
    refuse("it has {}, and the limit is {} unless it is binary_little_endian",
           format_bytes(input.size_bytes()), format_bytes(most_bytes));
  const std::string bytes = input.start(input.size_bytes());
  std::string_view rest = bytes;
  const PlyHeader header = take_ply_header(rest);
  const PlyElement& vertices = vertices_in(header);
  PlyBody body(header, rest);
  for (const PlyElement* earlier = header.elements.data(); earlier != &vertices; ++earlier)
    body.read(*earlier, [](auto&&...) {});
  std::vector<std::byte> records;
  body.read(vertices, [&](const PlyProperty& property, const std::vector<Number>& values) {
    if (property.length) return;
    records.resize(records.size() + size_of(property.scalar));
    values[0].store(&records[records.size() - size_of(property.scalar)]);
  });
  return source_of(std::move(records));
}

int32_t corner_of(const Number& number) {
  const double value = number.to_double();
  if (!(value >= 0 && value <= INT32_MAX)) refuse("a face names vertex {}", number.text());
  return static_cast<int32_t>(value);
}

// -1 starts a new strip. Every other triangle of a strip runs the other way round.
void add_strips(const std::vector<Number>& corners, Polygons& mesh) {
  std::size_t start = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (corners[i].to_double() < 0) start = i + 1;
    if (i < start + 2) continue;
    const std::size_t odd = (i - start) % 2;
    for (const std::size_t at : {i - 2 + odd, i - 1 - odd, i})
      mesh.corners.push_back(corner_of(corners[at]));
    mesh.sizes.push_back(3);
  }
}

void read_positions(PlyBody& body, const PlyElement& vertices, Polygons& mesh) {
  const auto axis_of = [](const PlyProperty& property) {
    return property.name.size() == 1 && !property.length
               ? std::string_view("xyzXYZ").find(property.name[0])
               : std::string_view::npos;
  };
  if (std::ranges::count_if(vertices.properties,
                            [&](const PlyProperty& one) { return axis_of(one) < 6; }) < 2) {
    refuse("its vertices have no properties x, y and z");
  }
  body.read(vertices, [&](const PlyProperty& property, const std::vector<Number>& values) {
    if (&property == vertices.properties.data()) mesh.vertices.emplace_back(0);
    if (const std::size_t axis = axis_of(property); axis < 6) {
      mesh.vertices.back()[static_cast<int>(axis % 3)] = static_cast<float>(values[0].to_double());
    }
  });
}

void read_faces(PlyBody& body, const PlyElement& faces, Polygons& mesh) {
  const auto corners = std::ranges::find_if(faces.properties, [](const PlyProperty& property) {
    return property.length && lower_case(property.name).starts_with("vertex_ind");
  });
  if (corners == faces.properties.end() && faces.count > 0)
    refuse("its header gives '{}' no list named vertex_indices", faces.name);
  body.read(faces, [&](const PlyProperty& property, const std::vector<Number>& values) {
    if (&property != &*corners) return;
    if (faces.name == "tristrips") return add_strips(values, mesh);
    for (const Number& value : values) mesh.corners.push_back(corner_of(value));
    mesh.sizes.push_back(static_cast<int32_t>(values.size()));
  });
}

}  // namespace

ArrayFile describe_ply(const std::filesystem::path& path) {
  constexpr int64_t max_header_bytes = 1 << 20;
  const InputFile input(path);
  const std::string start = input.start(max_header_bytes);
  std::string_view rest = start;
  const PlyHeader header = take_ply_header(rest);
  const PlyElement& vertices = vertices_in(header);
  const bool is_as_stored = !header.is_text() && !header.is_big_endian() &&
                            &vertices == header.elements.data() && !vertices.has_lists();
  const auto source =
      is_as_stored ? streamed_vertices(path, header,
                                       {std::ssize(start) - std::ssize(rest), input.size_bytes()})
                   : parsed_vertices(input);
  ArrayFile file{.has_members = true};
  int64_t offset_bytes = 0;
  for (const PlyProperty& property : vertices.properties) {
    if (property.length) {
      file.skipped.push_back({property.name, "lists of differing lengths"});
      continue;
    }
    const int64_t size = size_of(property.scalar);
    const Layout layout =
        Layout::strided(size, Index{vertices.count}, Index{vertices.record_bytes()},
                        vertices.count == 0 ? 0 : offset_bytes);
    file.arrays.push_back({property.name, Type::vector(property.scalar), layout, source});
    offset_bytes += size;
  }
  return file;
}

Polygons polygons_of_ply(std::string_view bytes) {
  const PlyHeader header = take_ply_header(bytes);
  const PlyElement& vertices = vertices_in(header);
  PlyBody body(header, bytes);
  Polygons mesh;
  for (const PlyElement& element : header.elements) {
    if (&element == &vertices) {
      read_positions(body, element, mesh);
    } else if (element.name == "face" || element.name == "tristrips") {
      read_faces(body, element, mesh);
    } else {
      body.read(element, [](auto&&...) {});
    }
  }
  return mesh;
}

}  // namespace gridscope
