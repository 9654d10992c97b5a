// NumPy's .npz: a zip archive of .npy files.
#include "app/files/formats.hpp"
#include "app/files/zip_archive.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

std::string joined(const std::string& outer, const std::string& inner) {
  return inner.empty() ? outer : fmt::format("{}.{}", outer, inner);
}

void append_entry(ArrayFile& file, const ZipArchive& archive, const ZipArchive::Entry& entry) {
  std::string name = entry.name;
  name.resize(name.size() - std::string_view(".npy").size());
  ArrayFile inner = describe_npy_stream(archive.opener(entry), entry.size_bytes);
  for (StoredArray& array : inner.arrays) {
    array.member = joined(name, array.member);
    file.arrays.push_back(std::move(array));
  }
  for (const SkippedMember& skipped : inner.skipped) {
    file.skipped.push_back({joined(name, skipped.member), skipped.reason});
  }
}

}  // namespace

ArrayFile describe_zip(const std::filesystem::path& path) {
  constexpr std::string_view pickle = "data.pkl";
  const ZipArchive archive(path);
  for (const ZipArchive::Entry& entry : archive.entries()) {
    const std::size_t folder_size = entry.name.find('/') + 1;
    if (entry.name.substr(folder_size) == pickle)
      return describe_torch(archive, entry.name.substr(0, folder_size));
    if (entry.name == "xl/workbook.xml" || entry.name == "content.xml") {
      refuse("it is a spreadsheet, which `open` does not read; save the sheet as CSV");
    }
  }
  ArrayFile file{.has_members = true};
  for (const ZipArchive::Entry& entry : archive.entries()) {
    if (!lower_case(entry.name).ends_with(".npy")) {
      file.skipped.push_back({entry.name, "a file that is not a .npy"});
      continue;
    }
    try {
      append_entry(file, archive, entry);
    } catch (const Error& error) {
      refuse("member '{}': {}", entry.name, error.what());
    }
  }
  return file;
}

}  // namespace gridscope
