// How an event's effects and a call's fields are packed into their blobs.
#pragma once

#include <functional>

#include "app/capture/packing.hpp"

namespace gridscope {

// A chunk of a write's contents, by where it lies in the file.
struct FiledChunk {
  int64_t number = 0;  // in its allocation
  int64_t id = 0;
  ChunkHash hash{};
};

Packer pack_effects(const Event& event,
                    const std::function<std::vector<FiledChunk>(const Access&)>& chunks_of);
// Into an event that has its id. `limits_bytes` says how far each allocation's accesses may reach.
void unpack_effects(Unpacker from, Event& event, std::span<const int64_t> limits_bytes,
                    const std::function<ChunkRef(const FiledChunk&)>& chunk_at);

// Refuses rows or slices that overlap, and a footprint that passes the limit.
void check_footprint(const Footprint& where, int64_t limit_bytes);

// All but the stack. Text goes by its number in the table of strings.
Packer pack_call(const Call& call, const std::function<int64_t(const std::string&)>& number_of);
Call unpack_call(Unpacker from, std::span<const std::string> strings);

// Equal for equal calls.
ChunkHash digest_of(const Call& call);

}  // namespace gridscope
