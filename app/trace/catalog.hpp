// Named things of one kind, in the order in which they were made. A copy is cheap.
#pragma once

#include <string>
#include <utility>

#include "app/trace/shared_list.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {

// T has a `name`, and a static `kind` for messages: "array". Finding, adding and erasing take
// constant time: an erased item leaves a hole, and holes are closed once they are the majority.
template <class T>
class Catalog {
  using Items = SharedList<std::shared_ptr<T>>;

 public:
  class Iterator {
   public:
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    Iterator() = default;
    Iterator(const Items* items, int64_t position) : items_(items), position_(position) {
      while (position_ < items_->size() && !(*items_)[position_]) ++position_;
    }
    const T& operator*() const { return *(*items_)[position_]; }
    const T* operator->() const { return &**this; }
    Iterator& operator++() { return *this = {items_, position_ + 1}; }
    Iterator operator++(int) { return std::exchange(*this, {items_, position_ + 1}); }
    bool operator==(const Iterator&) const = default;

   private:
    const Items* items_ = nullptr;
    int64_t position_ = 0;
  };

  int64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Iterator begin() const { return {&items_, 0}; }
  Iterator end() const { return {&items_, items_.size()}; }
  const T& back() const { return *items_.back(); }

  const T* find(std::string_view name) const {
    const int64_t position = position_of(name);
    return position < 0 ? nullptr : items_[position].get();
  }

  // Both refuse a name that is not there. An edit must leave the name alone.
  const T& at(std::string_view name) const { return *items_[require(name)]; }
  T& edit(std::string_view name) { return unshare(items_.edit(require(name))); }

  // Replaces the one of the same name, or adds it.
  void put(T item) {
    if (const int64_t position = position_of(item.name); position >= 0) {
      items_.edit(position) = std::make_shared<T>(std::move(item));
      return;
    }
    items_.push_back(std::make_shared<T>(std::move(item)));
    ++size_;
    enter(items_.size() - 1);
  }

  // The item takes the place of the one of that name, under its own name, which must be free.
  void replace(std::string_view name, T item) {
    const int64_t position = require(name);
    items_.edit(position) = std::make_shared<T>(std::move(item));
    enter(position);
  }

  void erase(std::string_view name) {
    const int64_t position = position_of(name);
    if (position < 0) return;
    items_.edit(position) = nullptr;
    --size_;
    while (!items_.empty() && !items_.back()) items_.pop_back();
    if (items_.size() > 2 * size_) rebuild();
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(size_);
    for (const T& item : *this) all.push_back(item.name);
    return all;
  }

 private:
  int64_t first_slot(std::string_view name) const {
    return static_cast<int64_t>(std::hash<std::string_view>{}(name) % slots_.size());
  }

  // A slot may be out of date, so it counts only if the item there has the name.
  int64_t position_of(std::string_view name) const {
    if (slots_.empty()) return -1;
    for (int64_t slot = first_slot(name); slots_[slot] >= 0; slot = (slot + 1) % slots_.size()) {
      const int64_t position = slots_[slot];
      if (position < items_.size() && items_[position] && items_[position]->name == name)
        return position;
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

  void take_slot(int64_t position) {
    int64_t slot = first_slot(items_[position]->name);
    while (slots_[slot] >= 0) slot = (slot + 1) % slots_.size();
    slots_.edit(slot) = static_cast<int32_t>(position);
    ++slots_taken_;
  }

  void enter(int64_t position) {
    if (2 * (slots_taken_ + 1) > slots_.size()) return rebuild();
    take_slot(position);
  }

  void rebuild() {
    items_.erase_if([](const std::shared_ptr<T>& item) { return !item; });
    slots_ = {};
    slots_taken_ = 0;
    for (int64_t i = 0; i < 4 * size_ + 4; ++i) slots_.push_back(-1);
    for (int64_t position = 0; position < size_; ++position) take_slot(position);
  }

  Items items_;
  SharedList<int32_t> slots_;  // a hash table of positions, with linear probing
  int64_t slots_taken_ = 0;
  int64_t size_ = 0;
};

}  // namespace gridscope
