// Stands in for the injected library: it keeps "device" memory, and says what a program does to it.
#pragma once

#include <map>

#include "gpu/record/wire.hpp"

namespace gridscope::record {

class FakeProgram {
 public:
  static constexpr Stream legacy{};
  static constexpr Stream blocking{1, 0, StreamKind::blocking};
  static constexpr Stream first{2, 0, StreamKind::non_blocking};
  static constexpr Stream second{3, 0, StreamKind::non_blocking};

  static constexpr uint64_t first_address = 0x7F0000000200;

  explicit FakeProgram(const std::string& rank = "") {
    send(Hello{.command = "fake", .rank = rank});
  }

  void send(Message message);
  const std::string& stream() const { return stream_; }

  // Returns its address. It holds garbage.
  uint64_t allocate(uint64_t size_bytes, MemoryKind kind = MemoryKind::device);
  void free(uint64_t address) { send(Freed{memory_.at(address).region}); }
  void expose(uint64_t address);

  // Operations gather in a batch until settle(). Accesses belong to the newest kernel.
  void launch(const std::string& name, Stream stream = legacy,
              const std::vector<uint64_t>& pointers = {});
  void launch(Operation kernel);
  void read(uint64_t address, uint64_t size_bytes, uint32_t flags = 0);
  void write(uint64_t address, std::span<const std::byte> bytes, uint32_t flags = 0);
  void write(uint64_t address, const std::vector<float>& values, uint32_t flags = 0) {
    write(address, std::as_bytes(std::span(values)), flags);
  }
  void write_unseen(uint64_t address, const std::vector<float>& values);
  void memset(Box box, uint8_t value, Stream stream = legacy);
  void settle(bool with_contents = true);

  std::span<const std::byte> bytes(uint64_t address) const { return memory_.at(address).bytes; }

 private:
  struct Memory {
    uint64_t region;
    std::vector<std::byte> bytes;
    bool is_written = false;
  };
  struct Tile {
    TileBits bits{};
    uint32_t flags = 0;
  };

  void mark(uint64_t address, uint64_t size_bytes, int shift, uint32_t flags);
  void store(uint64_t address, std::span<const std::byte> bytes);

  std::string stream_;
  std::map<uint64_t, Memory> memory_;
  std::map<uint64_t, Tile> tiles_;
  uint64_t next_address_ = first_address;
  uint32_t launch_ = 0;
};

}  // namespace gridscope::record
