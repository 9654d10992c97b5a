// Events and calls that stay in a capture's file until they are asked for.
#pragma once

#include <map>

#include "app/trace/call.hpp"
#include "app/trace/shared_list.hpp"

namespace gridscope {

// Any thread may ask. Both refuse a record that is damaged.
class Archive {
 public:
  virtual ~Archive() = default;
  // It gives the same pointer for as long as anybody holds that.
  virtual EventRef event(EventId id) const = 0;
  virtual CallRef call(CallId id) const = 0;
};

// A list by position, whose first items are an archive's and whose others are in memory.
template <class Ref, Ref (Archive::*Fetch)(int64_t) const>
class ArchivedList {
 public:
  ArchivedList() = default;
  ArchivedList(std::shared_ptr<const Archive> archive, int64_t count)
      : archive_(std::move(archive)), archived_(count) {}

  int64_t size() const { return archived_ + added_.size(); }
  int64_t size_in_memory() const { return added_.size(); }
  bool empty() const { return size() == 0; }
  Ref operator[](int64_t i) const {
    if (i >= archived_) return added_[i - archived_];
    return replaced_ && replaced_->contains(i) ? replaced_->at(i) : ((*archive_).*Fetch)(i + 1);
  }
  Ref back() const { return (*this)[size() - 1]; }

  void push_back(Ref item) { added_.push_back(std::move(item)); }
  void replace(int64_t i, Ref item) {
    (i >= archived_ ? added_.edit(i - archived_) : unshare(replaced_)[i]) = std::move(item);
  }

 private:
  std::shared_ptr<const Archive> archive_;
  int64_t archived_ = 0;
  SharedList<Ref> added_;
  std::shared_ptr<std::map<int64_t, Ref>> replaced_;  // of the archive's
};

using Events = ArchivedList<EventRef, &Archive::event>;
using Calls = ArchivedList<CallRef, &Archive::call>;

}  // namespace gridscope
