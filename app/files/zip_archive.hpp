// A zip archive whose entries are checked against its size, and read as streams.
#pragma once

#include "app/files/stored_array.hpp"

struct zip;

namespace gridscope {

class ZipArchive {
 public:
  struct Entry {
    std::string name;
    uint64_t index = 0;
    int64_t size_bytes = 0;  // unpacked
  };

  explicit ZipArchive(const std::filesystem::path& path);

  const std::vector<Entry>& entries() const { return entries_; }
  // Each reader keeps the archive open, and refuses data that does not match its checksum.
  std::function<ByteReader()> opener(const Entry& entry) const;

 private:
  std::shared_ptr<zip> archive_;
  std::vector<Entry> entries_;
};

}  // namespace gridscope
