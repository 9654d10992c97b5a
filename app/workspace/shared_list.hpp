// A list that is cheap to copy: copies share pages of items until one of them changes a page.
#pragma once

#include <cstdint>
#include <memory>
#include <ranges>
#include <vector>

namespace gridscope {

// The object, first copied if anybody else holds it.
template <class T>
T& unshare(std::shared_ptr<T>& held) {
  if (!held) held = std::make_shared<T>();
  if (held.use_count() > 1) held = std::make_shared<T>(*held);
  return *held;
}

template <class T>
class SharedList {
 public:
  class Iterator {
   public:
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    Iterator() = default;
    Iterator(const SharedList* list, int64_t position) : list_(list), position_(position) {}
    const T& operator*() const { return (*list_)[position_]; }
    const T* operator->() const { return &**this; }
    Iterator& operator++() { return ++position_, *this; }
    Iterator operator++(int) { return {list_, position_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const SharedList* list_ = nullptr;
    int64_t position_ = 0;
  };

  int64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](int64_t i) const { return (*(*pages_)[i / page_size])[i % page_size]; }
  const T& back() const { return (*this)[size_ - 1]; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size_}; }

  T& edit(int64_t i) { return unshare(unshare(pages_)[i / page_size])[i % page_size]; }

  void push_back(T item) {
    auto& pages = unshare(pages_);
    if (size_ % page_size == 0) pages.emplace_back();
    unshare(pages.back()).push_back(std::move(item));
    ++size_;
  }

  template <class Predicate>
  void erase_if(const Predicate& unwanted) {
    SharedList kept;
    for (const T& item : *this) {
      if (!unwanted(item)) kept.push_back(item);
    }
    *this = std::move(kept);
  }

  // The first position in [0, end) where `holds` fails; it must hold for a prefix only.
  template <class Predicate>
  static int64_t partition_point(int64_t end, const Predicate& holds) {
    const auto positions = std::views::iota(int64_t{0}, end);
    return std::ranges::partition_point(positions, holds) - positions.begin();
  }

 private:
  static constexpr int64_t page_size = 256;
  std::shared_ptr<std::vector<std::shared_ptr<std::vector<T>>>> pages_;
  int64_t size_ = 0;
};

}  // namespace gridscope
