// The reader of each file format. Callers go through array_file.hpp, which names the file in
// errors.
#pragma once

#include <optional>

#include "app/files/stored_array.hpp"

namespace gridscope {

ArrayFile describe_npy(const std::filesystem::path& path);
ArrayFile describe_zip(const std::filesystem::path& path);  // a .npz, or what torch.save writes
ArrayFile describe_safetensors(const std::filesystem::path& path);
ArrayFile describe_png(const std::filesystem::path& path);
ArrayFile describe_jpeg(const std::filesystem::path& path);
ArrayFile describe_exr(const std::filesystem::path& path);
ArrayFile describe_tiff(const std::filesystem::path& path);
ArrayFile describe_netpbm(const std::filesystem::path& path);
ArrayFile describe_pfm(const std::filesystem::path& path);
ArrayFile describe_radiance(const std::filesystem::path& path);
ArrayFile describe_ply(const std::filesystem::path& path);
ArrayFile describe_nanovdb(const std::filesystem::path& path);
ArrayFile describe_openvdb(const std::filesystem::path& path);

class ZipArchive;
// `folder` is the one in the archive that holds data.pkl, with its slash.
ArrayFile describe_torch(const ZipArchive& archive, const std::string& folder);
// What torch.save wrote before 1.6. It starts with a pickle of this number.
ArrayFile describe_legacy_torch(const std::filesystem::path& path);
inline constexpr std::string_view legacy_torch_signature =
    "\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";

// Whether text that starts so has a line of nothing but numbers.
bool looks_like_table(std::string_view start);
// The numbers become the lanes of `type`. Without one, they become a type that holds them all.
ArrayFile describe_table(const std::filesystem::path& path, const std::optional<Type>& type);

int64_t npy_header_bytes(const std::filesystem::path& path);
// A .npy that is `size_bytes` long, wherever it lies. Data that is not numbers comes back skipped.
ArrayFile describe_npy_stream(const std::function<ByteReader()>& open, int64_t size_bytes,
                              bool is_file = false);

}  // namespace gridscope
