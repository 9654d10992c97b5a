#include "app/analysis/cpp_types.hpp"

#include <algorithm>
#include <map>

namespace gridscope {

std::optional<Type> built_in_type(std::string_view name) {
  static const std::map<std::string_view, std::string_view> others{
      {"signed char", "char"},
      {"unsigned char", "uchar"},
      {"unsigned short", "ushort"},
      {"unsigned int", "uint"},
      {"long", "int64"},
      {"unsigned long", "uint64"},
      {"long long", "int64"},
      {"unsigned long long", "uint64"},
      {"__half", "half"},
      {"__half2", "half2"},
      {"__nv_bfloat16", "bfloat16"},
      {"__nv_fp8_e4m3", "float8_e4m3fn"},
      {"__nv_fp8_e5m2", "float8_e5m2"},
      {"__nv_fp8_e8m0", "float8_e8m0fnu"},
      {"dim3", "uint3"}};
  if (others.contains(name)) return Type::parse(others.at(name));
  if (name.ends_with("::complex<float>")) return Type::complex(Scalar::f32);
  if (name.ends_with("::complex<double>")) return Type::complex(Scalar::f64);
  const std::string_view stem = name.substr(0, name.find_last_not_of("1234") + 1);
  constexpr std::array stems{"char", "uchar", "short",    "ushort",    "int",   "uint",
                             "long", "ulong", "longlong", "ulonglong", "float", "double"};
  if (name == "bool" || (name.size() <= stem.size() + 1 && std::ranges::count(stems, stem) != 0))
    return Type::parse(name);
  return {};
}

}  // namespace gridscope
