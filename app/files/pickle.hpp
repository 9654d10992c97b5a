// Reads a Python pickle as data. Nothing in it is run: a call is only noted, with its arguments.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

namespace gridscope {

struct PickledValue {
  enum class Kind {
    other,    // None, a float, bytes, or an integer of over 64 bits
    integer,  // also a bool
    text,
    sequence,  // a list, a tuple or a set
    dictionary,
    global,      // `text` is "module.name"
    call,        // `text` names what would be called, and `arguments` what with
    persistent,  // `arguments` is the id by which the program that wrote it knows an object
  };
  Kind kind = Kind::other;
  int64_t number = 0;
  std::string text;
  // Both may be shared, or lead in a circle. The object that a call makes can be given either.
  std::vector<const PickledValue*> items;
  std::vector<std::pair<const PickledValue*, const PickledValue*>> entries;
  const PickledValue* arguments = nullptr;
  const PickledValue* state = nullptr;  // an object's attributes
};

// Owns its values.
class Pickle {
 public:
  static constexpr int64_t most_values = 1 << 23;

  // `take` gives the next so many bytes, or refuses. It is not asked for any past the pickle's end.
  explicit Pickle(const std::function<std::string(uint64_t)>& take);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const PickledValue& root() const { return *root_; }
  const std::deque<PickledValue>& all() const { return values_; }

 private:
  std::deque<PickledValue> values_;
  const PickledValue* root_ = nullptr;
};

}  // namespace gridscope
