// Between a value as people mean it, and the bit pattern that a memset repeats.
#pragma once

#include "gpu/core/type.hpp"
#include "gpu/memset/memset.hpp"

namespace gridscope {

// A whole number is the pattern itself. "-1.5f" is a float's bits, "1.5h" a half's, and a bare
// "1.5" is in `scalar` if that is a floating-point type. Refuses a typed value that no pattern of
// this element size makes.
uint32_t parse_memset_value(std::string_view text, int64_t element_bytes, Scalar scalar);

// The element size that suits a value and an array of this scalar, if the user names none.
int64_t natural_element_bytes(std::string_view value_text, Scalar scalar);

// What `scalar` reads as once the memset has filled it.
Number filled_value(const Memset& memset, Scalar scalar);

// "0xF0 → f0 f0 f0 f0 → -5.9654146e+29 as float"
std::string explain_value(const Memset& memset, Scalar scalar);

}  // namespace gridscope
