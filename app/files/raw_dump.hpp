// Helps to read a file that does not describe itself: guesses at its format, and a quick look.
#pragma once

#include "app/files/array_file.hpp"

namespace gridscope {

// From a name such as skull_256x256x128_uint8.raw; `uchar` where it names no type.
Type guess_raw_type(const std::filesystem::path& path);

// A shape of `elements` or fewer: the name's (which is x first) if it has exactly as many, or else
// a cube or a square, or else rows of a likely width.
Index guess_raw_shape(const std::filesystem::path& path, int64_t elements);

// An even sample of the middle slice, at most 384 × 384, of rank 2 and with one lane or three. It
// reads only the sampled rows of the file. The layout has elements.
HostArray sample_raw_file(const std::filesystem::path& path, const Type& type,
                          const Layout& layout);

}  // namespace gridscope
