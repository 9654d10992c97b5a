// Named things of one kind, in the order in which they were made.
#pragma once

#include <string>

#include "app/workspace/shared_list.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {

// T has a `name`, and a static `kind` for messages: "array".
template <class T>
class Catalog : public SharedList<T> {
 public:
  const T* find(std::string_view name) const {
    const int64_t position = position_of(name);
    return position < 0 ? nullptr : &(*this)[position];
  }

  // Both refuse a name that is not there.
  const T& at(std::string_view name) const { return (*this)[require(name)]; }
  T& edit(std::string_view name) { return SharedList<T>::edit(require(name)); }

  // Replaces the one of the same name, or adds it.
  void put(T item) {
    const int64_t position = position_of(item.name);
    if (position < 0) return this->push_back(std::move(item));
    SharedList<T>::edit(position) = std::move(item);
  }

  void erase(std::string_view name) {
    this->erase_if([&](const T& item) { return item.name == name; });
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(this->size());
    for (const T& item : *this) all.push_back(item.name);
    return all;
  }

 private:
  int64_t position_of(std::string_view name) const {
    for (int64_t i = this->size() - 1; i >= 0; --i) {
      if ((*this)[i].name == name) return i;
    }
    return -1;
  }

  int64_t require(std::string_view name) const {
    const int64_t position = position_of(name);
    if (position >= 0) return position;
    const std::string hint = suggest(name, names());
    refuse("there is no {} named '{}'{}", T::kind, name,
           hint.empty() ? "; `list` shows what there is" : hint);
  }
};

}  // namespace gridscope
