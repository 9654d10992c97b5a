// One member of the files of a series, as chunks that are read only when they are looked at.
#pragma once

#include "app/files/array_file.hpp"
#include "app/trace/history.hpp"

namespace gridscope {

// No file stays open, since there may be thousands. The chunks of one that has changed refuse.
class SeriesMember {
 public:
  SeriesMember(std::string member, FileReading reading);

  // The chunks that hold the file's bytes, in an allocation that may be longer.
  std::shared_ptr<Contents> contents_of(const std::filesystem::path& path, int64_t size_bytes,
                                        std::optional<int64_t> offset_in_file,
                                        int64_t allocation_bytes) const;

 private:
  struct Decoder;
  struct File;

  std::shared_ptr<Decoder> decoder_;
};

}  // namespace gridscope
