// Gives device memory a name, a type and a shape in a gridscope recording. Outside a recording it
// does nothing. Copy this header into your project; it needs C++11 and no library of gridscope's.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#ifdef __linux__
#include <dlfcn.h>
#endif

namespace gridscope {
namespace client {

// Lets a braced list mix int, size_t and the like.
struct Integer {
  template <class T, class = typename std::enable_if<std::is_integral<T>::value>::type>
  Integer(T given) : value(static_cast<std::int64_t>(given)) {}
  std::int64_t value;
};

struct Integers {
  Integers() = default;
  Integers(std::initializer_list<Integer> list) {
    for (const Integer item : list) values.push_back(item.value);
  }
  template <class Range, class = decltype(std::declval<const Range&>().begin())>
  Integers(const Range& range) : values(range.begin(), range.end()) {}
  std::vector<std::int64_t> values;
};

using ShowFunction = void (*)(const char* name, const char* type, const void* data, int rank,
                              const std::int64_t* shape, const std::int64_t* strides_bytes,
                              std::int64_t element_bytes, int lasting);

// Null unless the CUDA driver has loaded the recorder into this process.
inline void* find_in_recorder(const char* function) {
#ifdef __linux__
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  if (path == nullptr || std::getenv("GRIDSCOPE_RECORD") == nullptr) return nullptr;
  void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library != nullptr) return dlsym(library, function);
#else
  static_cast<void>(function);
#endif
  return nullptr;
}

// Scalars by their size; anything else by its name, which suits CUDA's vector types.
template <class T>
std::string type_name() {
  const std::string bits = std::to_string(8 * sizeof(T));
  if (std::is_same<T, bool>::value) return "bool";
  if (std::is_floating_point<T>::value) return "float" + bits;
  if (std::is_integral<T>::value) return (std::is_signed<T>::value ? "int" : "uint") + bits;
#ifdef __GNUC__
  const std::string signature = __PRETTY_FUNCTION__;
  const std::size_t begin = signature.find("T = ") + 4;
  const std::string name = signature.substr(begin, signature.find_first_of(";]", begin) - begin);
  if (name == "__half" || name == "__half2") return name.substr(2);
  return name == "__nv_bfloat16" ? "bfloat16" : name;
#else
  return "";
#endif
}

inline void show(const std::string& name, const std::string& type, const void* data,
                 const Integers& shape, const Integers& strides, std::int64_t element_bytes,
                 bool is_lasting = true) {
  const auto send = reinterpret_cast<ShowFunction>(find_in_recorder("gridscope_show"));
  if (send == nullptr) return;
  const bool matches = strides.values.empty() || strides.values.size() == shape.values.size();
  send(name.c_str(), type.c_str(), data, matches ? static_cast<int>(shape.values.size()) : -1,
       shape.values.data(), strides.values.empty() ? nullptr : strides.values.data(), element_bytes,
       is_lasting ? 1 : 0);
}

// The recorder is loaded here if need be, since a stretch may begin before CUDA starts.
inline void mark_capture(int step) {
#ifdef __linux__
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  if (path == nullptr || std::getenv("GRIDSCOPE_RECORD") == nullptr) return;
  void* library = dlopen(path, RTLD_LAZY);
  void* mark = library != nullptr ? dlsym(library, "gridscope_capture") : nullptr;
  if (mark != nullptr) reinterpret_cast<void (*)(int)>(mark)(step);
#else
  static_cast<void>(step);
#endif
}

}  // namespace client

// For as long as one exists, a recording keeps contents, whatever --contents says.
class Capture {
 public:
  Capture() { client::mark_capture(1); }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { client::mark_capture(-1); }
};

// Shape and strides are slowest axis first. Strides are bytes; without them the array is dense.
template <class T>
void show(const std::string& name, const T* data, const client::Integers& shape,
          const client::Integers& strides_bytes = {}) {
  client::show(name, client::type_name<T>(), data, shape, strides_bytes, sizeof(T));
}

// The same with the type spelled out: "half2", or "struct { float mass; float3 v; }".
inline void show_as(const std::string& name, const std::string& type, const void* data,
                    const client::Integers& shape, const client::Integers& strides_bytes = {}) {
  client::show(name, type, data, shape, strides_bytes, 0);
}

// Names a sparse grid. Call it whenever the grid is whole: each call is a step, which may have
// other arrays and another count. `coordinates` has a row of integers for each block: x, y, z and
// perhaps its slot in `nodes`, which is [slots, z, y, x]. With `columns`, such as "b,z,y,x", it has
// a row for each voxel instead, and so has `nodes`.
template <class Coordinate, class Node>
void show_grid(const std::string& name, const Coordinate* coordinates,
               const client::Integers& coordinates_shape, const Node* nodes,
               const client::Integers& nodes_shape, double cell = 1,
               const std::string& columns = "") {
  void* send = client::find_in_recorder("gridscope_show_grid");
  if (send == nullptr) return;
  // Their counts change, so an access past them is no overrun.
  client::show(name + ".blocks", client::type_name<Coordinate>(), coordinates, coordinates_shape,
               {}, sizeof(Coordinate), false);
  client::show(name + ".nodes", client::type_name<Node>(), nodes, nodes_shape, {}, sizeof(Node),
               false);
  reinterpret_cast<void (*)(const char*, const char*, double)>(send)(name.c_str(), columns.c_str(),
                                                                     cell);
}

}  // namespace gridscope
