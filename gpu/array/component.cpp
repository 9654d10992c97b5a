#include "gpu/array/component.hpp"

namespace gridscope {

Number Component::number_of(uint64_t key) const {
  if (scalar == Scalar::i64) return {scalar, key ^ top_bit};
  if (scalar == Scalar::u64) return {scalar, key};
  const auto value = std::bit_cast<double>((key & top_bit) != 0 ? key ^ top_bit : ~key);
  if (is_float(scalar)) return Number::nearest(magnitude ? Scalar::f64 : scalar, value);
  const uint64_t mask = (uint64_t{1} << 8 * size_of(scalar)) - 1;
  return {scalar, static_cast<uint64_t>(static_cast<int64_t>(value)) & mask};
}

std::optional<uint64_t> Component::key_of(Number number) const {
  if (number.scalar != (magnitude ? Scalar::f64 : scalar)) return std::nullopt;
  return Component{number.scalar}.read(reinterpret_cast<const std::byte*>(&number.bits)).key;
}

std::vector<Component> components_of(const Type& type, std::optional<int> lane) {
  if (type.is_complex() && !lane) return {{.scalar = type.scalar(), .magnitude = true}};
  std::vector<Component> components;
  for (const Lane& each : lane ? type.lanes().subspan(*lane, 1) : type.lanes()) {
    components.push_back({.scalar = each.scalar, .offset_bytes = each.offset_bytes});
  }
  return components;
}

}  // namespace gridscope
