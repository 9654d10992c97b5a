// Messages as bytes: a header, then the fields in order, with a count before each list.
#pragma once

#include <cstring>
#include <stdexcept>

#include "gpu/record/messages.hpp"

namespace gridscope::record {

struct FrameHeader {
  uint64_t type = 0;  // the position in Message
  uint64_t size_bytes = 0;
};

inline constexpr uint64_t most_frame_bytes = uint64_t{64} << 20;

template <class T>
concept HasFields = requires(T value) { value.fields(); };
template <class T>
concept IsPlain = !HasFields<T> && std::is_trivially_copyable_v<T>;

class Encoder {
 public:
  // The frame is head(), then tail(): bulk data is not copied.
  explicit Encoder(Message& message) : head_(sizeof(FrameHeader), '\0') {
    std::visit([&](auto& content) { put(content); }, message);
    const FrameHeader header{message.index(), head_.size() - sizeof(FrameHeader) + tail_.size()};
    std::memcpy(head_.data(), &header, sizeof header);
  }

  std::span<const std::byte> head() const { return std::as_bytes(std::span(head_)); }
  std::span<const std::byte> tail() const { return tail_; }

 private:
  void put(std::span<const std::byte>& bytes) { tail_ = bytes; }

  template <class T>
  void put(T& value) {
    if constexpr (HasFields<T>) {
      std::apply([&](auto&... field) { (put(field), ...); }, value.fields());
    } else if constexpr (IsPlain<T>) {
      head_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      uint64_t count = value.size();
      put(count);
      if constexpr (IsPlain<typename T::value_type>) {
        head_.append(reinterpret_cast<const char*>(value.data()), count * sizeof value[0]);
      } else {
        for (auto& item : value) put(item);
      }
    }
  }

  std::string head_;
  std::span<const std::byte> tail_;
};

class Decoder {
 public:
  // Throws if the bytes are not a message of that type.
  template <std::size_t Index = 0>
  static Message decode(uint64_t type, std::span<const std::byte> bytes) {
    if constexpr (Index == std::variant_size_v<Message>) {
      throw std::runtime_error("a message of unknown type");
    } else {
      if (type != Index) return decode<Index + 1>(type, bytes);
      std::variant_alternative_t<Index, Message> content;
      Decoder(bytes).get(content);
      return content;
    }
  }

 private:
  explicit Decoder(std::span<const std::byte> bytes) : rest_(bytes) {}

  void require(uint64_t count, std::size_t item_bytes) const {
    if (count > rest_.size() / item_bytes) throw std::runtime_error("a message that is cut short");
  }

  void take(void* to, std::size_t size_bytes) {
    require(size_bytes, 1);
    if (size_bytes != 0) std::memcpy(to, rest_.data(), size_bytes);
    rest_ = rest_.subspan(size_bytes);
  }

  void get(std::span<const std::byte>& bytes) { bytes = rest_; }

  template <class T>
  void get(T& value) {
    if constexpr (HasFields<T>) {
      std::apply([&](auto&... field) { (get(field), ...); }, value.fields());
    } else if constexpr (IsPlain<T>) {
      take(&value, sizeof value);
    } else {
      using Item = typename T::value_type;
      uint64_t count = 0;
      get(count);
      require(count, IsPlain<Item> ? sizeof(Item) : sizeof count);
      value.resize(count);
      if constexpr (IsPlain<Item>) {
        take(value.data(), count * sizeof(Item));
      } else {
        for (Item& item : value) get(item);
      }
    }
  }

  std::span<const std::byte> rest_;
};

}  // namespace gridscope::record
