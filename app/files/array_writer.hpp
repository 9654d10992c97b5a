// Saves arrays as .npy, CSV or raw bytes, with exact values. Files are replaced atomically.
#pragma once

#include <filesystem>

#include "gpu/array/array_view.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/device/device.hpp"

namespace gridscope {

// The extension chooses the format. Elements are written in logical order, without padding.
void export_array(Device& device, const ArrayView& array, const std::filesystem::path& path,
                  Progress& progress);

// `elements` are in host memory, dense and in C order.
void write_npy(const std::filesystem::path& path, const Type& type, const Index& shape,
               std::span<const std::byte> elements);

}  // namespace gridscope
