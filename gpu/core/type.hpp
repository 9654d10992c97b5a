// An element type as a run-time value: scalar × lanes, or a struct of fields.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/core/number.hpp"

namespace gridscope {

inline constexpr int64_t max_type_lanes = 1 << 16;
inline constexpr int max_type_nesting = 32;

// One scalar of an element. Structs are flattened to lanes too, so one decoder serves all types.
struct Lane {
  Scalar scalar = Scalar::u8;
  int32_t offset_bytes = 0;
};

struct Field;

// Immutable, and cheap to copy.
class Type {
 public:
  Type() : Type(vector(Scalar::u8)) {}
  // With CUDA's size and alignment. `name` and `align_bytes` override the usual ones.
  static Type vector(Scalar scalar, int lanes = 1, std::string name = "", int align_bytes = 0);
  static Type complex(Scalar part);
  // Places the fields as a C compiler would, and fills in their offsets.
  static Type structure(std::vector<Field> fields, int64_t align_bytes = 1, bool packed = false);
  // CUDA's and NumPy's names, and structs in C syntax. `parse(type.name())` gives `type` back.
  static Type parse(std::string_view text);

  const std::string& name() const;
  int64_t size_bytes() const;
  int64_t align_bytes() const;
  bool is_struct() const { return !fields().empty(); }
  bool is_complex() const;  // two lanes, real and imaginary
  std::span<const Field> fields() const;
  std::span<const Lane> lanes() const;
  int lane_count() const { return static_cast<int>(lanes().size()); }
  Scalar scalar() const { return lanes().front().scalar; }  // of every lane, unless a struct
  std::string lane_name(int lane) const;                    // "y", "id[1]", "v.x"; "" for a scalar

  std::vector<Number> decode(const std::byte* element) const;

  bool operator==(const Type& other) const { return name() == other.name(); }

 private:
  struct Data;
  explicit Type(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  std::shared_ptr<const Data> data_;
};

struct Field {
  std::string name;
  Type type;
  std::vector<int64_t> extents;  // of `int id[2][3]`; empty for a single value
  int64_t align_bytes = 0;       // from alignas; 0 for the type's own
  int64_t offset_bytes = 0;

  int64_t count() const;
  int64_t size_bytes() const { return count() * type.size_bytes(); }
};

}  // namespace gridscope
