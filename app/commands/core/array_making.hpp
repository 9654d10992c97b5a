// What every command that makes an array shares: its flags, its memory and its reply.
#pragma once

#include "app/commands/command.hpp"

namespace gridscope {

// --shape, with --strides and --offset where they are given; dense otherwise.
Layout layout_from(const Arguments& arguments, const Type& type, int64_t base_offset_bytes = 0);

// Allocates for an array that has its name, type and a dense layout, and adds it to the workspace.
// `pitch` is the value of --pitch: a number of bytes, "auto", or "" for none.
const Array& allocate_array(Engine& engine, Array array, const std::string& pitch);

// The elements of an array that allocate_array made, in logical order, without the padding.
Footprint rows_of(const Array& array, const Allocation& allocation);

// The reply of `info`.
Json describe_array(const Workspace& workspace, const Array& array);

// Refuses an array whose memory a subject has lent.
void check_writable(const Workspace& workspace, const Array& array);

}  // namespace gridscope
