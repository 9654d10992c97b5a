// The types of a kernel's parameters.
#pragma once

#include <optional>

#include "gpu/core/type.hpp"

namespace gridscope {

// C++'s numbers, and CUDA's and its libraries' small types, as the demangler spells them.
std::optional<Type> built_in_type(std::string_view name);

}  // namespace gridscope
