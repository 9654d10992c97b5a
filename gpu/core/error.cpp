#include "gpu/core/error.hpp"

namespace gridscope {

int64_t checked_add(int64_t a, int64_t b, std::string_view what) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) {
    refuse("{} overflows 64 bits ({} + {}); use smaller numbers", what, a, b);
  }
  return sum;
}

int64_t checked_multiply(int64_t a, int64_t b, std::string_view what) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    refuse("{} overflows 64 bits ({} × {}); use smaller numbers", what, a, b);
  }
  return product;
}

}  // namespace gridscope
