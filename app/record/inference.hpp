// Guesses the type and the shape of an allocation that the program has said nothing about.
#pragma once

#include "app/record/callers.hpp"
#include "app/record/draft.hpp"

namespace gridscope::record {

// A better clue takes the place of a worse.
namespace clue {
inline constexpr int widths = 1;
inline constexpr int byte_pointer = 2;
inline constexpr int signature = 3;  // or a texture's format
inline constexpr int none_wanted = 4;
}  // namespace clue

struct InferredType {
  Type type;
  int clue = 0;
};

// From a kernel that is given the region or touches it.
std::optional<InferredType> infer_type(const Draft& draft, const Call& call, const Region& region,
                                       Callers& callers);

// Of all the region's elements, slowest axis first; empty if the operation gives no hint.
Index infer_shape(const Draft& draft, const Call& call, const Region& region,
                  int64_t element_bytes);

}  // namespace gridscope::record
