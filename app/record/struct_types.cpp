#include "app/record/struct_types.hpp"

#include <dwarf.h>

#include "app/analysis/cpp_types.hpp"
#include "gpu/core/error.hpp"

namespace gridscope::record {
namespace {

int64_t attribute_of(Dwarf_Die* die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
  return static_cast<int64_t>(number);
}

// Without typedefs and qualifiers.
Dwarf_Die type_die_of(Dwarf_Die* die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &type) == nullptr ||
      dwarf_peel_type(&type, &type) != 0)
    refuse("no type");
  return type;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die* die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(die, &child); end == 0; end = dwarf_siblingof(&child, &child))
    children.push_back(child);
  return children;
}

Type type_from(Dwarf_Die die, int depth);

Field field_from(Dwarf_Die* member, int depth) {
  Dwarf_Die type = type_die_of(member);
  const char* name = dwarf_diename(dwarf_tag(member) == DW_TAG_member ? member : &type);
  if (name == nullptr || dwarf_hasattr(member, DW_AT_bit_size) != 0) refuse("no plain member");
  Field field{.name = std::string(name, std::strcspn(name, "<")),
              .align_bytes = attribute_of(member, DW_AT_alignment)};
  for (; dwarf_tag(&type) == DW_TAG_array_type; type = type_die_of(&type)) {
    for (Dwarf_Die& axis : children_of(&type)) {
      field.extents.push_back(
          std::max(attribute_of(&axis, DW_AT_count), attribute_of(&axis, DW_AT_upper_bound) + 1));
    }
  }
  field.type = type_from(type, depth + 1);
  return field;
}

Type struct_from(Dwarf_Die* die, int depth) {
  std::vector<Field> fields;
  std::vector<int64_t> offsets_bytes;
  for (Dwarf_Die& child : children_of(die)) {
    const int tag = dwarf_tag(&child);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
        dwarf_hasattr(&child, DW_AT_declaration) != 0)
      continue;
    fields.push_back(field_from(&child, depth));
    offsets_bytes.push_back(attribute_of(&child, DW_AT_data_member_location));
  }
  if (fields.empty()) refuse("no fields");
  for (const bool packed : {false, true}) {
    const int64_t align_bytes = std::max<int64_t>(attribute_of(die, DW_AT_alignment), 1);
    Type type = Type::structure(fields, align_bytes, packed);
    if (type.size_bytes() == dwarf_bytesize(die) &&
        std::ranges::equal(type.fields(), offsets_bytes, {}, &Field::offset_bytes))
      return type;
  }
  refuse("another layout");
}

Type type_from(Dwarf_Die die, int depth) {
  if (depth > max_type_nesting || dwarf_peel_type(&die, &die) != 0) refuse("no type");
  const int tag = dwarf_tag(&die);
  const int bits = 8 * dwarf_bytesize(&die);
  if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) {
    const char* name = dwarf_diename(&die);
    if (const auto known = name != nullptr ? built_in_type(name) : std::nullopt) return *known;
    return struct_from(&die, depth);
  }
  if (tag == DW_TAG_pointer_type) return Type::vector(Scalar::u64);
  if (tag != DW_TAG_base_type && tag != DW_TAG_enumeration_type) refuse("no plain type");
  switch (attribute_of(&die, DW_AT_encoding)) {
    case DW_ATE_boolean:
      return Type::vector(Scalar::boolean);
    case DW_ATE_float:
      return Type::parse(fmt::format("float{}", bits));
    case DW_ATE_signed:
    case DW_ATE_signed_char:
      return Type::parse(fmt::format("int{}", bits));
    default:
      return Type::parse(fmt::format("uint{}", bits));
  }
}

}  // namespace

std::optional<Type> type_described_by(Dwarf_Die die) {
  try {
    return Type::parse(type_from(die, 0).name());  // as a capture will have to
  } catch (const Error&) {
    return {};
  }
}

}  // namespace gridscope::record
