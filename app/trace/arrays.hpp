// The arrays of a trace: names and types for the bytes of allocations.
#pragma once

#include <filesystem>

#include "app/trace/catalog.hpp"
#include "app/trace/event.hpp"
#include "gpu/core/type.hpp"

namespace gridscope {

struct Array {
  static constexpr const char* kind = "array";
  std::string name;
  AllocationId allocation = 0;
  Type type;
  Layout layout;
  bool has_channels = false;     // an image: the last axis holds a pixel's channels
  std::filesystem::path source;  // the file that it came from, if any

  // The rest is for recordings.
  std::string title;           // the variable or the line that made it
  bool is_inferred = false;    // its type and shape are gridscope's guess
  bool is_summarised = false;  // every write's summary reads it as this type
  // A block of a pool has a life of its own. Others have 0 here, and live as their allocations do.
  EventId from = 0;         // the first event that could use it
  EventId until = 0;        // the last; 0 while it lives
  int64_t block_bytes = 0;  // with the pool's rounding
  int64_t stream = 0;       // that the pool took it for; 0 if that is not known
};

// Refuses a layout that leaves an allocation of this size, naming the array.
void check_fits(const Array& array, int64_t allocation_bytes);

// A catalog that also counts, so that no question has to visit every array.
class Arrays : private Catalog<Array> {
 public:
  using Catalog::at, Catalog::back, Catalog::begin, Catalog::empty, Catalog::end, Catalog::find,
      Catalog::names, Catalog::size;

  void put(Array array);
  void replace(const std::string& name, Array array);
  void erase(const std::string& name);

  int64_t count_over(AllocationId id) const { return id < over_.size() ? over_[id] : 0; }
  // Whether some name starts with this and a dot.
  bool has_members(std::string_view name) const { return parents_.find(name) != nullptr; }
  // The names that were erased since the last call, for whoever keeps something by name.
  std::vector<std::string> take_erased();

 private:
  struct Parent {
    static constexpr const char* kind = "array";
    std::string name;
    int64_t members = 0;
  };

  void count(const Array& array, int64_t step);

  SharedList<int64_t> over_;  // by allocation
  Catalog<Parent> parents_;
  SharedList<std::string> erased_;
};

}  // namespace gridscope
