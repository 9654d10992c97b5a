#include "gpu/core/type.hpp"

#include <algorithm>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {

struct Type::Data {
  std::string name;
  int64_t size_bytes = 0;
  int64_t align_bytes = 1;
  bool complex = false;
  std::vector<Lane> lanes;
  std::vector<Field> fields;
};

namespace {

constexpr int64_t max_align_bytes = 4096;

void check_alignment(int64_t align_bytes) {
  if (align_bytes < 1 || align_bytes > max_align_bytes ||
      !std::has_single_bit(static_cast<uint64_t>(align_bytes))) {
    refuse("alignas({}) is not valid: give a power of two from 1 to {}", align_bytes,
           max_align_bytes);
  }
}

std::string declaration_of(const Field& field) {
  std::string text = field.align_bytes != 0 ? fmt::format("alignas({}) ", field.align_bytes) : "";
  text += fmt::format("{} {}", field.type.name(), field.name);
  for (const int64_t extent : field.extents) text += fmt::format("[{}]", extent);
  return text + ";";
}

int64_t alignment_in_struct(const Field& field, bool packed) {
  const int64_t own = packed ? 1 : field.type.align_bytes();
  if (field.align_bytes == 0) return own;
  check_alignment(field.align_bytes);
  return std::max(own, field.align_bytes);
}

}  // namespace

int64_t Field::count() const {
  int64_t product = 1;
  for (const int64_t extent : extents) product = checked_multiply(product, extent, name);
  return product;
}

Type Type::vector(Scalar scalar, int lanes, std::string name, int align_bytes) {
  Data data{.name = std::move(name), .size_bytes = int64_t{size_of(scalar)} * lanes};
  if (data.name.empty()) {
    const char* separator = scalar == Scalar::bf16 || is_float8(scalar) ? "x" : "";
    data.name = name_of(scalar) + (lanes > 1 ? separator + std::to_string(lanes) : "");
  }
  // Three lanes are aligned like one; two and four to their size, up to 16.
  data.align_bytes = lanes == 3 ? size_of(scalar) : std::min<int64_t>(data.size_bytes, 16);
  if (align_bytes != 0) data.align_bytes = align_bytes;
  for (int lane = 0; lane < lanes; ++lane) data.lanes.push_back({scalar, lane * size_of(scalar)});
  return Type(std::make_shared<Data>(std::move(data)));
}

Type Type::complex(Scalar part) {
  Data data = *vector(part, 2, fmt::format("complex{}", 16 * size_of(part))).data_;
  data.complex = true;
  return Type(std::make_shared<Data>(std::move(data)));
}

Type Type::structure(std::vector<Field> fields, int64_t align_bytes, bool packed) {
  if (fields.empty()) refuse("a struct needs at least one field, as in \"struct {{ float x; }}\"");
  check_alignment(align_bytes);
  Data data{.name = "struct ", .align_bytes = align_bytes};
  if (packed) data.name += "__attribute__((packed)) ";
  if (align_bytes > 1) data.name += fmt::format("alignas({}) ", align_bytes);
  data.name += "{";
  for (Field& field : fields) {
    const int64_t count = field.count();
    if (count > (max_type_lanes - std::ssize(data.lanes)) / field.type.lane_count()) {
      refuse("field '{}' takes the type past {} scalars; make it an axis of the array instead",
             field.name, format_count(max_type_lanes));
    }
    const int64_t field_align = alignment_in_struct(field, packed);
    field.offset_bytes = round_up(data.size_bytes, field_align);
    for (int64_t i = 0; i < count; ++i) {
      for (Lane lane : field.type.lanes()) {
        lane.offset_bytes += field.offset_bytes + i * field.type.size_bytes();
        data.lanes.push_back(lane);
      }
    }
    data.size_bytes = field.offset_bytes + field.size_bytes();
    data.align_bytes = std::max(data.align_bytes, field_align);
    data.name += " " + declaration_of(field);
  }
  data.name += " }";
  data.size_bytes = round_up(data.size_bytes, data.align_bytes);
  data.fields = std::move(fields);
  return Type(std::make_shared<Data>(std::move(data)));
}

const std::string& Type::name() const { return data_->name; }
int64_t Type::size_bytes() const { return data_->size_bytes; }
int64_t Type::align_bytes() const { return data_->align_bytes; }
bool Type::is_complex() const { return data_->complex; }
std::span<const Field> Type::fields() const { return data_->fields; }
std::span<const Lane> Type::lanes() const { return data_->lanes; }

std::string Type::lane_name(int lane) const {
  if (is_complex()) return lane == 0 ? "re" : "im";
  if (!is_struct()) return lane_count() == 1 ? "" : std::string(1, "xyzw"[lane]);
  for (const Field& field : fields()) {
    const int per_item = field.type.lane_count();
    if (lane >= field.count() * per_item) {
      lane -= field.count() * per_item;
      continue;
    }
    std::string name = field.name;
    int64_t items_inside = field.count();
    for (const int64_t extent : field.extents) {
      items_inside /= extent;
      name += fmt::format("[{}]", lane / per_item / items_inside % extent);
    }
    const std::string inner = field.type.lane_name(lane % per_item);
    return inner.empty() ? name : fmt::format("{}.{}", name, inner);
  }
  return "";
}

std::vector<Number> Type::decode(const std::byte* element) const {
  std::vector<Number> values;
  values.reserve(lanes().size());
  for (const Lane& lane : lanes()) {
    values.push_back(Number::load(lane.scalar, element + lane.offset_bytes));
  }
  return values;
}

}  // namespace gridscope
