// A list that is cheap to copy: copies share pages of items until one of them changes a page.
#pragma once

#include <algorithm>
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

// The first position in [0, end) where `holds` fails; it must hold for a prefix only.
template <class Predicate>
int64_t count_while(int64_t end, const Predicate& holds) {
  const auto positions = std::views::iota(int64_t{0}, end);
  return std::ranges::partition_point(positions, holds) - positions.begin();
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
  const T& operator[](int64_t i) const {
    return (*(*(*books_)[i / book_size])[i % book_size / page_size])[i % page_size];
  }
  const T& back() const { return (*this)[size_ - 1]; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size_}; }

  T& edit(int64_t i) {
    return unshare(
        unshare(unshare(books_)[i / book_size])[i % book_size / page_size])[i % page_size];
  }

  void push_back(T item) {
    auto& books = unshare(books_);
    if (size_ % book_size == 0) books.emplace_back();
    Book& book = unshare(books.back());
    if (size_ % page_size == 0) book.emplace_back();
    unshare(book.back()).push_back(std::move(item));
    ++size_;
  }

  void pop_back() {
    auto& books = unshare(books_);
    Book& book = unshare(books.back());
    unshare(book.back()).pop_back();
    if (--size_ % page_size == 0) book.pop_back();
    if (size_ % book_size == 0) books.pop_back();
  }

  template <class Predicate>
  void erase_if(const Predicate& unwanted) {
    if (std::ranges::none_of(*this, unwanted)) return;
    SharedList kept;
    for (const T& item : *this) {
      if (!unwanted(item)) kept.push_back(item);
    }
    *this = std::move(kept);
  }

 private:
  // A change to a list that was copied copies one page, its book, and the list of books.
  static constexpr int64_t page_size = 32;
  static constexpr int64_t book_size = 64 * page_size;
  using Book = std::vector<std::shared_ptr<std::vector<T>>>;

  std::shared_ptr<std::vector<std::shared_ptr<Book>>> books_;
  int64_t size_ = 0;
};

}  // namespace gridscope
