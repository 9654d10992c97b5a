// Works through an array that is larger than the device's memory, a piece at a time.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "gpu/core/layout.hpp"
#include "gpu/device/for_each.hpp"

namespace gridscope {

// The bytes that some work reads, in whole units. Once it has passed its limit it stops adding, so
// that finding out that a piece is too large costs no more than listing one that fits.
class Reach {
 public:
  explicit Reach(int64_t unit_bytes, int64_t limit_bytes = INT64_MAX)
      : unit_bytes_(unit_bytes), limit_bytes_(limit_bytes) {}

  void add(ByteRange range);
  void add(const Layout& layout);
  // The elements with flat indices [first, end).
  void add(const Layout& layout, int64_t first, int64_t end);

  bool is_over() const { return size_bytes_ > limit_bytes_; }
  // In no order, and they may overlap.
  const std::vector<ByteRange>& ranges() const { return ranges_; }

 private:
  int64_t unit_bytes_;
  int64_t limit_bytes_;
  int64_t size_bytes_ = 0;
  ByteRange last_units_;
  std::vector<ByteRange> ranges_;
};

// Brings bytes of one allocation onto the device. Their addresses are fixed beforehand.
class Pager {
 public:
  virtual ~Pager() = default;
  // Empty, with the unit in which memory is taken and the size of a piece.
  virtual Reach piece() const = 0;
  // From now on, what earlier pieces brought may leave again.
  virtual void begin_piece() const = 0;
  virtual void bring(std::span<const ByteRange> ranges) const = 0;
};

// What the items [begin, end) of some work read through a pager. Without one, all is there.
struct Need {
  const Pager* pager = nullptr;
  std::function<void(Reach&, int64_t begin, int64_t end)> add;
};
using Needs = std::vector<Need>;

// Calls `run` on rising ranges that make up the items [begin, end), each with its bytes present.
void in_pieces(int64_t begin, int64_t end, const Needs& needs,
               const std::function<void(int64_t begin, int64_t end)>& run);

// The same for for_each. The kernel adds its member `first` to the number of an item.
template <class Kernel>
void for_each_in_pieces(Device& device, int64_t count, Kernel kernel, const Need& need) {
  in_pieces(0, count, {need}, [&](int64_t begin, int64_t end) {
    kernel.first = begin;
    for_each(device, end - begin, kernel);
  });
}

}  // namespace gridscope
