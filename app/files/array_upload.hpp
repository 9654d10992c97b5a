// Streams a file's arrays into device memory through two small host buffers.
#pragma once

#include "app/files/stored_array.hpp"
#include "gpu/array/array_view.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/device/device.hpp"

namespace gridscope {

// Copies a source as it is to `to`, which has room for all of it.
void upload_source(Device& device, const ByteSource& source, std::byte* to, Progress& progress);

// Copies the elements into `to`: the same type and shape, in C order, dense or pitched.
void upload_elements(Device& device, const StoredArray& stored, const ArrayView& to,
                     Progress& progress);

}  // namespace gridscope
