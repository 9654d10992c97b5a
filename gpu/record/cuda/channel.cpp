#include "gpu/record/cuda/channel.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <utility>

#include "gpu/record/wire.hpp"

namespace gridscope::record {
namespace {

constexpr timeval patience{.tv_sec = 120};  // with a receiver that takes nothing at all
constexpr std::size_t most_gathered_bytes = 1 << 20;

}  // namespace

Channel::Channel(const char* path, bool starts_with_contents)
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)),
      wanted_(starts_with_contents ? Wanted::contents : Wanted::checks) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::strncpy(address.sun_path, path, sizeof address.sun_path - 1);
  constexpr int buffer_bytes = 8 << 20;
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(socket_, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) close();
  ring_file_ = memfd_create("gridscope", MFD_CLOEXEC);
  void* memory =
      ftruncate(ring_file_, sizeof(Ring)) == 0
          ? mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED, ring_file_, 0)
          : MAP_FAILED;
  if (memory == MAP_FAILED) close();
  ring_ = static_cast<Ring*>(memory);
}

void Channel::close() {
  if (const int open = socket_.exchange(-1); open >= 0) ::close(open);
}

void Channel::write(std::span<const std::byte> bytes) {
  while (!bytes.empty() && is_open()) {
    iovec data{const_cast<std::byte*>(bytes.data()), bytes.size()};
    msghdr message{.msg_iov = &data, .msg_iovlen = 1};
    alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(sizeof(int))> control{};
    if (ring_file_ >= 0) {
      message.msg_control = control.data();
      message.msg_controllen = control.size();
      cmsghdr* header = CMSG_FIRSTHDR(&message);
      header->cmsg_len = CMSG_LEN(sizeof(int));
      header->cmsg_level = SOL_SOCKET;
      header->cmsg_type = SCM_RIGHTS;
      std::memcpy(CMSG_DATA(header), &ring_file_, sizeof(int));
    }
    const ssize_t sent = sendmsg(socket_, &message, MSG_NOSIGNAL);
    if (sent >= 0) {
      if (ring_file_ >= 0) ::close(std::exchange(ring_file_, -1));
      bytes = bytes.subspan(sent);
    } else if (errno != EINTR) {
      close();
    }
  }
}

void Channel::send(Message message) {
  const Encoder frame(message);
  gathered_.insert(gathered_.end(), frame.head().begin(), frame.head().end());
  if (frame.tail().empty() && gathered_.size() < most_gathered_bytes) return;
  flush();
  write(frame.tail());
}

void Channel::flush() {
  write(gathered_);
  gathered_.clear();
}

std::byte* Channel::free_slot() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(patience.tv_sec);
  while (is_open() && filled_ - ring_->taken >= Ring::slot_count) {
    constexpr timespec pause{.tv_nsec = 50'000};
    pollfd receiver{.fd = socket_, .events = POLLRDHUP};
    if (ppoll(&receiver, 1, &pause, nullptr) > 0 || std::chrono::steady_clock::now() > deadline)
      close();
  }
  return ring_->slots[filled_ % Ring::slot_count];
}

void Channel::send_slot(uint64_t region, uint64_t offset_bytes, uint64_t size_bytes) {
  // Small pieces are many, and would each hold a slot up.
  constexpr uint64_t most_inline_bytes = 32 << 10;
  if (size_bytes <= most_inline_bytes)
    return send(Bytes{region, offset_bytes, {free_slot(), size_bytes}});
  send(RingBytes{region, offset_bytes, size_bytes});
  ++filled_;
  flush();
}

void Channel::note_limit(const std::string& sentence) {
  if (limits_.insert(sentence).second) send(Trouble{sentence, Trouble::Kind::limit});
}

Wanted Channel::wanted(bool ask, bool is_last) {
  if (ask) {
    send(Ask{is_last ? 1U : 0U});
    flush();
  }
  // An answer mostly comes sooner than a sleeping thread would wake.
  const auto awake_until = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
  while (is_open()) {
    const bool sleeps = ask && std::chrono::steady_clock::now() > awake_until;
    Wanted reply = Wanted::nothing;
    const ssize_t got = recv(socket_, &reply, 1, sleeps ? 0 : MSG_DONTWAIT);
    if (got == 1) {
      wanted_ =
          reply == Wanted::evidence || reply == Wanted::no_more_contents ? Wanted::checks : reply;
      if (reply != Wanted::no_more_contents) return reply;
    } else if (!ask) {
      break;
    } else if (got == 0 || (errno != EINTR && (sleeps || errno != EAGAIN))) {
      close();
    }
  }
  return last_wanted();
}

}  // namespace gridscope::record
