// Type::parse: type names, and structs in C syntax.
#include <algorithm>
#include <map>
#include <set>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"
#include "gpu/core/type.hpp"

namespace gridscope {
namespace {

using NamedTypes = std::map<std::string, Type, std::less<>>;

void add_vector_types(NamedTypes& types, const std::string& base, Scalar scalar) {
  types[base] = types[base + "1"] = Type::vector(scalar, 1, base);
  for (int lanes = 2; lanes <= 4; ++lanes) {
    const std::string name = base + std::to_string(lanes);
    types[name] = Type::vector(scalar, lanes, name);
  }
  if (size_of(scalar) != 8) return;
  for (const int align : {16, 32}) {
    const std::string name = fmt::format("{}4_{}a", base, align);
    types[name] = Type::vector(scalar, 4, name, align);
  }
}

NamedTypes make_named_types() {
  using enum Scalar;
  NamedTypes types;
  for (const Scalar scalar : {i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64}) {
    add_vector_types(types, name_of(scalar), scalar);
  }
  add_vector_types(types, "long", i64);
  add_vector_types(types, "ulong", u64);
  for (const Scalar scalar : {i8, u8, i16, u16, i32, u32, i64, u64}) {
    const std::string name =
        fmt::format("{}int{}", is_signed_integer(scalar) ? "" : "u", 8 * size_of(scalar));
    types[name] = types[name + "_t"] = Type::vector(scalar);
  }
  for (const Scalar scalar : {bf16, e4m3, e5m2, e4m3fnuz, e5m2fnuz, e8m0}) {
    for (int lanes = 1; lanes <= 4; ++lanes) {
      const Type type = Type::vector(scalar, lanes);
      types[type.name()] = type;
    }
  }
  constexpr std::pair<const char*, Scalar> float8s[] = {{"e4m3", e4m3},
                                                        {"e5m2", e5m2},
                                                        {"e4m3fnuz", e4m3fnuz},
                                                        {"e5m2fnuz", e5m2fnuz},
                                                        {"e8m0", e8m0}};
  for (const auto& [bits, scalar] : float8s) {
    for (const char* prefix : {"", "f8_", "fp8_", "__nv_fp8_"}) {
      types[fmt::format("{}{}", prefix, bits)] = Type::vector(scalar);
    }
    for (const int lanes : {2, 4}) {
      types[fmt::format("__nv_fp8x{}_{}", lanes, bits)] = Type::vector(scalar, lanes);
    }
  }
  types["bool"] = Type::vector(boolean);
  types["complex64"] = types["cufloatcomplex"] = types["cucomplex"] = Type::complex(f32);
  types["complex128"] = types["cudoublecomplex"] = Type::complex(f64);
  constexpr std::pair<const char*, const char*> aliases[] = {
      {"float16", "half"},         {"float32", "float"},
      {"float64", "double"},       {"__half", "half"},
      {"__half2", "half2"},        {"__nv_bfloat16", "bfloat16"},
      {"bfloat162", "bfloat16x2"}, {"__nv_bfloat162", "bfloat16x2"},
      {"size_t", "ulong"},         {"dim3", "uint3"}};
  for (const auto& [alias, name] : aliases) types[alias] = types.at(name);
  return types;
}

const NamedTypes& named_types() {
  static const NamedTypes types = make_named_types();
  return types;
}

bool is_word_letter(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return std::isalnum(code) != 0 || letter == '_' || code >= 0x80;
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : rest_(text) { advance(); }

  Type whole_type() {
    Type result = type(0);
    accept(";");
    if (!token_.empty()) unexpected("the end of the type");
    return result;
  }

 private:
  void skip_space_and_comments() {
    while (!rest_.empty()) {
      const bool block = rest_.starts_with("/*");
      if (block || rest_.starts_with("//")) {
        const std::size_t end = rest_.find(block ? "*/" : "\n", 2);
        rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + (block ? 2 : 1));
      } else if (std::isspace(static_cast<unsigned char>(rest_.front())) != 0) {
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  std::string_view advance() {
    const std::string_view previous = token_;
    skip_space_and_comments();
    std::size_t length = 0;
    while (length < rest_.size() && is_word_letter(rest_[length])) ++length;
    token_ = rest_.substr(0, std::max<std::size_t>(length, 1));
    rest_.remove_prefix(token_.size());
    return previous;
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    refuse(
        "expected {} in the type, found {}; a type is a name such as float4, or "
        "\"struct {{ float mass; int id[2]; }}\"",
        wanted, token_.empty() ? "its end" : fmt::format("'{}'", token_));
  }

  void require(std::string_view token) {
    if (!accept(token)) unexpected(fmt::format("'{}'", token));
  }

  bool at_word() const { return !token_.empty() && is_word_letter(token_.front()); }

  std::string word(std::string_view wanted) {
    if (!at_word()) unexpected(wanted);
    return std::string(advance());
  }

  // Returns the alignment asked for, or 0.
  int64_t attributes(bool& packed) {
    int64_t align_bytes = 0;
    while (true) {
      if (accept("alignas") || accept("__align__")) {
        require("(");
        align_bytes = parse_integer(word("an alignment"), "an alignment");
        require(")");
      } else if (accept("__attribute__")) {
        for (const char* token : {"(", "(", "packed", ")", ")"}) require(token);
        packed = true;
      } else {
        return align_bytes;
      }
    }
  }

  // C's several-word integers, under their CUDA names.
  std::string base_name() {
    accept("const");
    const bool is_unsigned = accept("unsigned");
    const bool has_sign = is_unsigned || accept("signed");
    std::string name;
    if (accept("long")) name = accept("long") ? "longlong" : "long";
    if (name.empty() && accept("short")) name = "short";
    if (name.empty() && !has_sign) return word("a type name");
    if (name.empty()) name = accept("char") ? "char" : "int";
    accept("int");
    return is_unsigned ? "u" + name : name;
  }

  Type type(int depth) {
    if (accept("struct")) return structure(depth + 1);
    const std::string name = base_name();
    const auto found = named_types().find(lower_case(name));
    if (found != named_types().end()) return found->second;
    std::vector<std::string> names;
    for (const auto& entry : named_types()) names.push_back(entry.first);
    refuse("unknown type '{}': use CUDA's names (float4, uchar), NumPy's (float32) or a struct{}",
           name, suggest(name, names));
  }

  Field declarator(const Type& base, int64_t align_bytes) {
    Field field{.type = base, .align_bytes = align_bytes};
    while (accept("*")) field.type = Type::vector(Scalar::u64);
    field.name = word("a field name");
    while (accept("[")) {
      field.extents.push_back(parse_integer(word("an array length"), "an array length"));
      if (field.extents.back() < 1) refuse("field '{}' needs a length of 1 or more", field.name);
      require("]");
    }
    return field;
  }

  Type structure(int depth) {
    if (depth > max_type_nesting) refuse("structs nest more than {} deep", max_type_nesting);
    bool packed = false;
    const int64_t align_bytes = attributes(packed);
    if (at_word()) advance();  // the tag
    require("{");
    std::vector<Field> fields;
    std::set<std::string> names;
    while (!accept("}")) {
      const int64_t field_align = attributes(packed);
      const Type base = type(depth);
      do {
        fields.push_back(declarator(base, field_align));
        if (!names.insert(fields.back().name).second) {
          refuse("the struct has two fields named '{}'; rename one", fields.back().name);
        }
      } while (accept(","));
      if (token_ != "}") require(";");
    }
    const int64_t align_after = attributes(packed);
    return Type::structure(std::move(fields), std::max({align_bytes, align_after, int64_t{1}}),
                           packed);
  }

  std::string_view rest_;
  std::string_view token_;  // empty at the end
};

}  // namespace

Type Type::parse(std::string_view text) { return TypeParser(text).whole_type(); }

}  // namespace gridscope
