#include "gpu/array/exact_sum.hpp"

#include <cmath>

namespace gridscope {

double ExactSum::divided_by(int64_t count) const {
  long double sum = 0;
  for (int i = 0; i < digit_count; ++i) {
    sum += std::ldexp(static_cast<long double>(digits_[i]), least_exponent + i * digit_bits);
  }
  return static_cast<double>(sum / count);
}

}  // namespace gridscope
