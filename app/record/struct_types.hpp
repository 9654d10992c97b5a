// A program's own struct as a type of gridscope's, from debug information.
#pragma once

#include <elfutils/libdw.h>

#include <optional>

#include "gpu/core/type.hpp"

namespace gridscope::record {

// Nothing for a struct with a union or a bit field, or whose fields would not lie where they do.
std::optional<Type> type_described_by(Dwarf_Die die);

}  // namespace gridscope::record
