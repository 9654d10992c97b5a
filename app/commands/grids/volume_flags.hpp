// The flags that `grid display` and `display` share, for volumes.
#pragma once

#include "app/commands/command.hpp"
#include "gpu/world/display.hpp"

namespace gridscope {

inline constexpr const char* volume_flags =
    "[--volume off|auto|surface|threshold|fog] [--iso V|auto] [--threshold V|auto] "
    "[--opacity PLACE,OPACITY,...|auto] [--clip X,Y,Z,X,Y,Z|off]";

// A flag that belongs to one style also chooses it. False if none of them was given.
bool take_volume_flags(const Arguments& arguments, VolumeDisplay& volume);

// Takes those of `display` that are for an array in 3D, and adds the settings to its reply.
void display_in_space(Engine& engine, const Arguments& arguments, const Array& array, Json& reply);

}  // namespace gridscope
