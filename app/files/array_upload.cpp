#include "app/files/array_upload.hpp"

#include <future>

#include "gpu/array/elements.hpp"
#include "gpu/array/staging.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

constexpr int64_t usual_chunk_bytes = 16 << 20;

using ChunkSink = std::function<void(int64_t offset_bytes, std::span<const std::byte> chunk)>;

// Reads each chunk while `take` works on the one before.
void stream(Device& device, const ByteSource& source, Progress& progress, const ChunkSink& take) {
  if (source.size_bytes == 0) return;
  const int64_t chunk_bytes =
      std::min(round_up(usual_chunk_bytes, source.unit_bytes), source.size_bytes);
  const ByteReader read = source.open();
  const Buffer staging =
      allocate_staging(device, std::min(2 * chunk_bytes, source.size_bytes), source.size_bytes);
  const auto chunk_at = [&](int64_t offset_bytes) {
    return std::span(staging.data() + offset_bytes % (2 * chunk_bytes),
                     std::min(chunk_bytes, source.size_bytes - offset_bytes));
  };
  const std::string label = fmt::format("Reading {}", format_bytes(source.size_bytes));
  read(chunk_at(0));
  for (int64_t offset = 0; offset < source.size_bytes; offset += chunk_bytes) {
    progress.report(label, static_cast<double>(offset) / source.size_bytes);
    std::future<void> next;
    if (offset + chunk_bytes < source.size_bytes) {
      next = std::async(std::launch::async, std::cref(read), chunk_at(offset + chunk_bytes));
    }
    take(offset, chunk_at(offset));
    if (next.valid()) next.get();
  }
}

// The source's bytes fill `rows` in order. A chunk may begin and end inside a row.
void upload_rows(Device& device, const ByteSource& source, std::byte* to, const Footprint& rows,
                 Progress& progress) {
  stream(device, source, progress, [&](int64_t offset_bytes, std::span<const std::byte> chunk) {
    while (!chunk.empty()) {
      const int64_t column = offset_bytes % rows.width_bytes;
      Footprint part = rows;
      part.offset_bytes = rows.row(offset_bytes / rows.width_bytes).begin + column;
      part.width_bytes = std::min<int64_t>(rows.width_bytes - column, std::ssize(chunk));
      part.rows = part.width_bytes == rows.width_bytes ? std::ssize(chunk) / rows.width_bytes : 1;
      device.upload(to, part, chunk.data());
      offset_bytes += part.size_bytes();
      chunk = chunk.subspan(part.size_bytes());
    }
  });
}

}  // namespace

void upload_source(Device& device, const ByteSource& source, std::byte* to, Progress& progress) {
  upload_rows(device, source, to, {.width_bytes = source.size_bytes}, progress);
}

void upload_elements(Device& device, const StoredArray& stored, const ArrayView& to,
                     Progress& progress) {
  if (stored.layout.count() == 0) return;
  const ByteSource& source = *stored.source;
  const std::optional<Footprint> rows = as_rows(to.layout);
  if (rows && stored.layout.is_dense() && stored.layout.span() == ByteRange{0, source.size_bytes}) {
    return upload_rows(device, source, to.allocation, *rows, progress);
  }
  const Buffer whole = device.allocate(source.size_bytes);
  upload_source(device, source, whole.data(), progress);
  copy_elements(device, whole.data(), stored.layout, to.allocation, to.layout);
}

}  // namespace gridscope
