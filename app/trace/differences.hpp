// Turns smooth or counting numbers into bytes that compress well, and back, without loss.
#pragma once

#include <cstddef>
#include <span>

namespace gridscope {

// A lag counts 32-bit words: 1 suits floats, 2 doubles, 3 and 4 their vectors.
inline constexpr int most_lag = 4;

// The lag that gives the smallest differences.
int best_lag(std::span<const std::byte> bytes);

// Each word less the one `lag` before it, with the sign in the lowest bit; then all the first bytes
// of those, all the second, and so on. Bytes after the last whole word stay. Sizes are equal.
void to_differences(std::span<const std::byte> bytes, int lag, std::span<std::byte> differences);
void from_differences(std::span<const std::byte> differences, int lag, std::span<std::byte> bytes);

}  // namespace gridscope
