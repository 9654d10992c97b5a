// The reader of each file format. Callers go through array_file.hpp, which names the file in
// errors.
#pragma once

#include "app/files/stored_array.hpp"

namespace gridscope {

ArrayFile describe_npy(const std::filesystem::path& path);
ArrayFile describe_npz(const std::filesystem::path& path);
ArrayFile describe_safetensors(const std::filesystem::path& path);
ArrayFile describe_png(const std::filesystem::path& path);
ArrayFile describe_jpeg(const std::filesystem::path& path);
ArrayFile describe_exr(const std::filesystem::path& path);
ArrayFile describe_netpbm(const std::filesystem::path& path);

// A .npy that is `size_bytes` long, wherever it lies. Data that is not numbers comes back skipped.
ArrayFile describe_npy_stream(const std::function<ByteReader()>& open, int64_t size_bytes);

}  // namespace gridscope
