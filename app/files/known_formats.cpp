#include "app/files/known_formats.hpp"

#include <algorithm>

#include "app/files/formats.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

using namespace std::string_view_literals;
using Signature = KnownFormat::Signature;

Signature weak(std::string_view bytes, std::size_t offset = 0) { return {bytes, offset, true}; }

KnownFormat unread(std::string_view name, std::string_view extensions,
                   std::vector<Signature> signatures, std::string_view advice) {
  return {name, extensions, std::move(signatures), nullptr, advice};
}

std::vector<KnownFormat> readable_formats() {
  return {
      {".npy", ".npy", {{"\x93NUMPY"}}, describe_npy},
      {"zip archive", ".npz", {{"PK\x03\x04"}, {"PK\x05\x06"}}, describe_zip},
      {"PyTorch checkpoint",
       ".pt .pth .ckpt",
       {{legacy_torch_signature, 2}, {legacy_torch_signature, 11}},
       describe_legacy_torch},
      {"safetensors", ".safetensors", {weak("{", 8), {"\0\0\0\0{\""sv, 4}}, describe_safetensors},
      {"PNG", ".png", {{"\x89PNG"}}, describe_png},
      {"JPEG", ".jpg .jpeg", {{"\xFF\xD8\xFF"}}, describe_jpeg},
      {"EXR", ".exr", {{"\x76\x2F\x31\x01"}}, describe_exr},
      {"TIFF", ".tif .tiff", {{"II*\0"sv}, {"MM\0*"sv}, {"II+\0"sv}, {"MM\0+"sv}}, describe_tiff},
      {"PFM", ".pfm", {weak("Pf"), weak("PF")}, describe_pfm},
      {"Netpbm",
       ".pgm .ppm .pnm",
       {weak("P2"), weak("P3"), weak("P5"), weak("P6")},
       describe_netpbm},
      {"Radiance HDR", ".hdr .pic", {{"#?RADIANCE"}, {"#?RGBE"}, weak("#?")}, describe_radiance},
      {"PLY", ".ply", {{"ply\n"}, {"ply\r"}}, describe_ply},
      {"OpenVDB", ".vdb", {{" BDV\0\0\0\0"sv}}, describe_openvdb},
      {"NanoVDB", ".nvdb", {{"NanoVDB"}}, describe_nanovdb},
  };
}

std::vector<KnownFormat> scientific_formats() {
  return {
      unread("MATLAB", ".mat", {{"MATLAB "}},
             "convert it in Python: numpy.save('a.npy', scipy.io.loadmat(path)[name]), or with "
             "h5py from version 7.3 on"),
      unread("HDF5", ".h5 .hdf5 .hdf .he5",
             {{"\x89HDF\r\n"}, {"\x89HDF\r\n", 512}, {"\x89HDF\r\n", 1024}, {"\x89HDF\r\n", 2048}},
             "convert it in Python: numpy.save('a.npy', h5py.File(path)[name][()])"),
      unread("NetCDF", ".nc .cdf", {{"CDF\x01"}, {"CDF\x02"}, {"CDF\x05"}},
             "convert it in Python: numpy.save('a.npy', xarray.open_dataset(path)[name].values)"),
      unread("NIfTI", ".nii .nii.gz",
             {{"n+1\0"sv, 344}, {"ni1\0"sv, 344}, {"n+2\0\r\n"sv, 4}, weak("\x1F\x8B")},
             "convert it in Python: numpy.save('a.npy', nibabel.load(path).get_fdata())"),
      unread("DICOM", ".dcm", {{"DICM", 128}},
             "convert it in Python: numpy.save('a.npy', pydicom.dcmread(path).pixel_array)"),
      unread("NRRD", ".nrrd .nhdr", {{"NRRD000"}},
             "convert it in Python: numpy.save('a.npy', nrrd.read(path)[0])"),
      unread("MetaImage", ".mha .mhd", {{"ObjectType ="}},
             "convert it in Python: numpy.save('a.npy', itk.array_from_image(itk.imread(path)))"),
      unread("MRC", ".mrc", {weak("MAP ", 208)},
             "convert it in Python: numpy.save('a.npy', mrcfile.read(path))"),
      unread("FITS", ".fits .fit", {{"SIMPLE  ="}},
             "convert it in Python: numpy.save('a.npy', astropy.io.fits.getdata(path))"),
      unread("VTK", ".vtk .vti .vtu .vtp", {{"# vtk DataFile"}, weak("<")},
             "convert it in Python: numpy.save('a.npy', pyvista.read(path)[name])"),
      unread("Matrix Market", ".mtx", {{"%%MatrixMarket"}},
             "convert it in Python: numpy.save('a.npy', scipy.io.mmread(path).toarray())"),
      unread("Parquet", ".parquet", {{"PAR1"}},
             "convert it in Python: pandas.read_parquet(path).to_csv('a.csv', index=False)"),
      unread("Arrow", ".arrow .feather", {{"ARROW1"}},
             "convert it in Python: pandas.read_feather(path).to_csv('a.csv', index=False)"),
      unread("GGUF", ".gguf", {{"GGUF"}},
             "in Python, take a tensor t of gguf.GGUFReader(path).tensors, and numpy.save "
             "gguf.dequantize(t.data, t.tensor_type)"),
      unread("ONNX", ".onnx", {weak("\x08")},
             "in Python, numpy.save onnx.numpy_helper.to_array(t) for each t of "
             "onnx.load(path).graph.initializer"),
      unread("a Python pickle", ".pkl .pickle .joblib", {weak("\x80")},
             "load it in Python if you trust it, and write its arrays with numpy.savez"),
  };
}

std::vector<KnownFormat> other_formats() {
  constexpr std::string_view to_png = "convert it with ImageMagick: magick FILE a.png";
  constexpr std::string_view unpack = "unpack it first, and open the file inside";
  constexpr std::string_view to_table = "save the sheet as CSV";
  return {
      unread("DDS", ".dds", {{"DDS |\0\0\0"sv}},
             "convert it with OpenImageIO: oiiotool FILE -o a.exr"),
      unread("KTX", ".ktx .ktx2", {{"\xABKTX "}},
             "convert it with Khronos's tools: ktx extract FILE a"),
      unread("BMP", ".bmp", {weak("BM")}, to_png),
      unread("GIF", ".gif", {{"GIF87a"}, {"GIF89a"}}, to_png),
      unread("WebP", ".webp", {{"WEBPVP8", 8}}, to_png),
      unread("TGA", ".tga", {}, to_png),
      unread("WAV", ".wav", {{"WAVEfmt", 8}},
             "convert it in Python: numpy.save('a.npy', scipy.io.wavfile.read(path)[1])"),
      unread("a spreadsheet", ".xlsx .xls .ods", {{"\xD0\xCF\x11\xE0\xA1\xB1"}}, to_table),
      unread("UTF-16 text", ".csv .tsv .txt", {weak("\xFF\xFE"), weak("\xFE\xFF")},
             "save it as UTF-8"),
      unread("JSON", ".json", {weak("{"), weak("[")},
             "convert it in Python: numpy.save('a.npy', json.load(open(path)))"),
      unread("gzip", ".gz .tgz", {weak("\x1F\x8B")}, unpack),
      unread("Zstandard", ".zst", {{"\x28\xB5\x2F\xFD"}}, unpack),
      unread("xz", ".xz",
             {{"\xFD"
               "7zXZ"}},
             unpack),
      unread("bzip2", ".bz2", {weak("BZh")}, unpack),
      unread("tar", ".tar", {{"ustar", 257}}, unpack),
      unread("a mesh", ".obj .stl", {},
             "`sim body` and `sim collider mesh` take it; for its vertices, convert it to PLY"),
      unread("a capture", ".gscap", {{"GSCP", 68}}, "`load` opens it"),
  };
}

bool has_extension(const KnownFormat& format, const std::filesystem::path& path) {
  const std::string name = lower_case(path.filename().string());
  return std::ranges::any_of(split(format.extensions, ' '),
                             [&](const std::string& ending) { return name.ends_with(ending); });
}

}  // namespace

const std::vector<KnownFormat>& known_formats() {
  static const std::vector<KnownFormat> formats = [] {
    std::vector<KnownFormat> all = readable_formats();
    std::ranges::move(scientific_formats(), std::back_inserter(all));
    std::ranges::move(other_formats(), std::back_inserter(all));
    return all;
  }();
  return formats;
}

const KnownFormat* format_by_content(const std::filesystem::path& path, std::string_view start) {
  for (const KnownFormat& format : known_formats()) {
    for (const auto& [bytes, offset, is_weak] : format.signatures) {
      const bool is_there = start.size() > offset && start.substr(offset).starts_with(bytes);
      if (is_there && (!is_weak || has_extension(format, path))) return &format;
    }
  }
  return nullptr;
}

const KnownFormat* format_by_extension(const std::filesystem::path& path) {
  for (const KnownFormat& format : known_formats()) {
    if (has_extension(format, path)) return &format;
  }
  return nullptr;
}

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

bool is_text(std::string_view bytes) {
  constexpr unsigned char end_of_file = 0x1A;  // of DOS
  return std::ranges::all_of(bytes, [](unsigned char letter) {
    return letter >= ' ' || (letter >= '\t' && letter <= '\r') || letter == end_of_file;
  });
}

}  // namespace gridscope
