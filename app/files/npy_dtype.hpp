// NumPy's descriptions of element types, read into fields and written from types.
#pragma once

#include <optional>

#include "app/files/python_literal.hpp"
#include "gpu/core/layout.hpp"
#include "gpu/core/type.hpp"

namespace gridscope {

inline constexpr std::size_t max_npy_name_bytes = 1024;

// A leaf of a record. A plain array's record is one field with no name.
struct NpyField {
  std::string name;          // "position.x" where records nest
  std::optional<Type> type;  // nothing if it is not a number
  std::string what;          // otherwise, what it is
  bool is_untyped = false;   // all that NumPy writes of ml_dtypes' floats is their size
  bool big_endian = false;
  Layout layout;  // within the record; its axes are those of sub-arrays
};

struct NpyRecord {
  std::vector<NpyField> fields;
  int64_t size_bytes = 0;
  bool structured = false;
  bool pickled = false;  // it holds Python objects, so the data is a pickle and not records
};

NpyRecord read_npy_dtype(const PythonLiteral& descr);
Index read_npy_shape(const PythonLiteral& shape);
// One field of every record: the records' axes, then the field's own.
Layout field_layout(const Layout& records, const Layout& field);

// NumPy has no bfloat16 or 8-bit floats: this is `type` with float in their place, which holds each
// value exactly.
Type npy_stored_type(const Type& type);
// The 'descr' and 'shape' of an array of a stored type. A vector's lanes become a last axis.
std::string npy_descr(const Type& type);
std::string npy_shape(const Type& type, Index shape);

}  // namespace gridscope
