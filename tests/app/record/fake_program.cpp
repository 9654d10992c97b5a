#include "tests/app/record/fake_program.hpp"

#include <utility>

namespace gridscope::record {

void FakeProgram::send(Message message) {
  const Encoder frame(message);
  for (const auto part : {frame.head(), frame.tail()}) {
    stream_.append(reinterpret_cast<const char*>(part.data()), part.size());
  }
}

uint64_t FakeProgram::allocate(uint64_t size_bytes, MemoryKind kind) {
  const uint64_t address = next_address_;
  next_address_ += (size_bytes / 512 + 2) * 512;
  const uint64_t region = memory_.size() + 1;
  memory_[address] = {region, std::vector(size_bytes, std::byte{0x5A})};
  send(Allocated{.region = region, .address = address, .size_bytes = size_bytes, .kind = kind});
  return address;
}

void FakeProgram::expose(uint64_t address) {
  send(Exposed{memory_.at(address).region});
  memory_.at(address).is_written = true;
}

void FakeProgram::launch(Operation kernel) {
  kernel.launch = ++launch_;
  send(std::move(kernel));
}

void FakeProgram::launch(const std::string& name, Stream stream,
                         const std::vector<uint64_t>& pointers) {
  Operation kernel{.name = name, .stream = stream, .grid = {4, 2, 1}, .block = {32, 2, 1}};
  for (const uint64_t& pointer : pointers) {
    kernel.arguments.emplace_back(reinterpret_cast<const char*>(&pointer), sizeof pointer);
  }
  launch(std::move(kernel));
}

void FakeProgram::mark(uint64_t address, uint64_t size_bytes, int shift, uint32_t flags) {
  for (uint64_t byte = address; byte < address + size_bytes; ++byte) {
    Tile& tile = tiles_[uint64_t{launch_} << launch_shift | byte >> tile_shift];
    tile.bits.words[byte % tile_bytes / 32] |= uint64_t{1} << (byte % 32 + shift);
    tile.flags |= flags;
  }
}

void FakeProgram::store(uint64_t address, std::span<const std::byte> bytes) {
  auto& [start, memory] = *std::prev(memory_.upper_bound(address));
  memory.is_written = true;
  for (uint64_t i = 0; i < bytes.size() && address - start + i < memory.bytes.size(); ++i) {
    memory.bytes[address - start + i] = bytes[i];
  }
}

void FakeProgram::read(uint64_t address, uint64_t size_bytes, uint32_t flags) {
  mark(address, size_bytes, 0, flags);
}

void FakeProgram::write(uint64_t address, std::span<const std::byte> bytes, uint32_t flags) {
  mark(address, bytes.size(), 32, flags);
  store(address, bytes);
}

void FakeProgram::write_unseen(uint64_t address, const std::vector<float>& values) {
  const uint32_t launch = std::exchange(launch_, 0);
  write(address, values);
  launch_ = launch;
}

void FakeProgram::memset(Box box, uint8_t value, Stream stream) {
  send(Operation{Operation::Kind::memset, "cuMemsetD2D8", stream, 0, {}, box, value, 1});
  for (uint64_t row = 0; row < box.rows; ++row) {
    store(box.address + row * box.pitch_bytes, std::vector(box.width_bytes, std::byte{value}));
  }
}

void FakeProgram::settle(bool with_contents) {
  Tiles tiles;
  for (const auto& [key, tile] : std::exchange(tiles_, {})) {
    const bool writes =
        std::ranges::any_of(tile.bits.words, [](uint64_t word) { return word >> 32 != 0; });
    tiles.reports.push_back({.key = key,
                             .write_end = writes ? uint32_t{tile_bytes} : 0,
                             .flags = tile.flags | TileReport::scattered,
                             .bits = static_cast<uint32_t>(tiles.bits.size())});
    tiles.bits.push_back(tile.bits);
  }
  send(std::move(tiles));
  for (auto& [address, memory] : memory_) {
    if (std::exchange(memory.is_written, false) && with_contents) {
      send(Bytes{memory.region, 0, memory.bytes});
    }
  }
  send(Settled{.saw_pointers = 1});
  launch_ = 0;
}

}  // namespace gridscope::record
