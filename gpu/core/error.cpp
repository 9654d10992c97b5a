#include "gpu/core/error.hpp"

#include <filesystem>

namespace gridscope {

Error current_exception_as_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::input, "the host is out of memory; use a smaller size, or free something"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {ErrorKind::input, fmt::format("cannot use the path '{:.300}': {}",
                                          error.path1().string(), error.code().message())};
  } catch (const std::exception& error) {
    return {ErrorKind::internal,
            fmt::format("internal error: {}; this is a fault in gridscope, so please report it "
                        "with the output of `journal`",
                        error.what())};
  }
}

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
