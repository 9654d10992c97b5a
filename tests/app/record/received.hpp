// The fixture for streams of messages: through a socket and a saved capture, to what commands
// reply.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include "app/record/connection.hpp"
#include "tests/app/record/fake_program.hpp"
#include "tests/support/commands/command_test.hpp"

namespace gridscope::record {

using Order = Ordering::Kind;
using Floats = std::vector<float>;

class Received : public CommandTest {
 protected:
  Workspace receive(std::string_view stream) {
    std::array<int, 2> ends{};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    options.output = folder.path() / "fake.gscap";
    Connection connection(ends[0], options);
    send(ends[1], stream.data(), stream.size(), MSG_NOSIGNAL);
    close(ends[1]);
    connection.finish();
    connection.save(options.output);
    return connection.workspace();
  }
  void open(std::string_view stream) {
    receive(stream);
    run("load fake.gscap");
  }
  void open() { open(program.stream()); }

  uint64_t floats(const std::string& name, int64_t count) {
    const uint64_t address = program.allocate(4 * count);
    program.send(Shown{name, "float", address, {count}, {}, 4, 1});
    return address;
  }
  void fill(uint64_t address, const Floats& values, Stream stream = FakeProgram::legacy) {
    program.launch("fill", stream);
    program.write(address, values);
    program.settle();
  }
  Json value(const std::string& name, int index) {
    return run(fmt::format("get {} --at {}", name, index))["value"][0];
  }
  std::string first_message() { return run("findings")["findings"][0]["message"]; }
  bool has_limit(std::string_view words) {
    return json_text(run("findings")["limits"]).find(words) != std::string::npos;
  }

  FakeProgram program;
  Options options;
};

}  // namespace gridscope::record
