// Random memsets, copies and kernels, against a model that keeps everything for every byte.
#include <set>

#include "app/analysis/byte_history.hpp"
#include "tests/support/commands/command_test.hpp"
#include "tests/support/random_footprints.hpp"

namespace gridscope {
namespace {

constexpr int64_t rows = 12;
constexpr int64_t row_bytes = 24;
constexpr int64_t pitch_bytes = 32;
constexpr int64_t size_bytes = rows * pitch_bytes;

struct Model {
  struct Byte {
    uint8_t value = unwritten_byte;
    ByteState state = ByteState::unwritten;
    EventId writer = 0;
    bool unread = false;
    int64_t accesses = 0;
  };
  std::vector<Byte> bytes = std::vector<Byte>(size_bytes);
  bool read_unwritten = false;

  uint8_t read(int64_t at) {
    read_unwritten = read_unwritten || bytes[at].writer == 0;
    bytes[at].unread = false;
    ++bytes[at].accesses;
    return bytes[at].value;
  }
  void write(int64_t at, uint8_t value, ByteState state, EventId event) {
    bytes[at] = {value, bytes[at].unread ? ByteState::overwritten : state, event, true,
                 bytes[at].accesses + 1};
  }
};

class Bookkeeping : public CommandTest {
 protected:
  void random_memset(std::mt19937& random, Model& model) {
    const int64_t size = 1 << pick(random, 0, 2);
    Footprint cells = random_footprint(random, size_bytes / size);
    cells.slices = 1;
    const uint32_t value = random() >> (32 - 8 * size);
    const EventId event =
        run(fmt::format("memset a --value {} --element-size {} --width {} --height {} --pitch {} "
                        "--offset {}",
                        value, size, cells.width_bytes, cells.rows, cells.pitch_bytes * size,
                        cells.offset_bytes * size))["event"];
    for (const int64_t cell : bytes_of(cells)) {
      for (int i = 0; i < size; ++i) {
        model.write(cell * size + i, value >> 8 * i, ByteState::memset, event);
      }
    }
  }

  // A kernel on some rows of the upper half, and then a copy of them to the lower half.
  void random_graph(std::mt19937& random, Model& model) {
    const int64_t first = pick(random, 0, size_bytes / 4);
    const Footprint part{first, pick(random, 1, 12), pick(random, 1, 3), pitch_bytes};
    const int64_t shift = size_bytes / 2 + pick(random, 0, 8);
    const EventId event = workspace().present() + 1;
    run(fmt::format(R"(view part --of a --type uchar --shape {1},{0} --strides 32,1 --offset {2}
                       graph new g
                       graph kernel g add --op add --out part --value 3
                       graph copy g move --from part --to part --to-offset {3} --after add
                       graph launch g
                       free g
                       free part)",
                    part.width_bytes, part.rows, first, shift));
    for (const int64_t at : bytes_of(part)) {
      model.write(at, model.read(at) + 3, ByteState::kernel, event);
      model.write(at + shift, model.read(at), ByteState::copied, event + 1);
    }
  }

  void expect_as(const Model& model) {
    const Array& array = workspace().arrays.at("a");
    const std::vector<std::byte> real = engine().read(array, {0, size_bytes});
    std::array<int64_t, 2> written{};  // of padding, and of elements
    for (int64_t at = 0; at < size_bytes; ++at) {
      const Model::Byte& byte = model.bytes[at];
      const ByteStory story = story_of(workspace().allocation_of(array), at, workspace().cursor);
      ASSERT_EQ(static_cast<uint8_t>(real[at]), byte.value) << "byte " << at;
      ASSERT_EQ(story.state, byte.state) << "byte " << at;
      ASSERT_EQ(story.writer, byte.writer) << "byte " << at;
      written.at(at % pitch_bytes < row_bytes) += byte.writer != 0 ? 1 : 0;
    }
    const Json coverage = run("coverage a");
    EXPECT_EQ(coverage["written"], written[1]);
    EXPECT_EQ(coverage["unwritten"], rows * row_bytes - written[1]);
    EXPECT_EQ(coverage["padding_written"], written[0]);
  }
};
RUN_ON_EACH_DEVICE(Bookkeeping);

TEST_P(Bookkeeping, MatchesTheModelAndTheDeviceAtEveryEvent) {
  run(fmt::format("alloc a --type uchar --shape {},{} --pitch {}\nsave start.gscap", rows,
                  row_bytes, pitch_bytes));
  std::set<bool> verdicts;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Model model;
    std::vector<std::pair<EventId, Model>> past;
    for (int step = 0; step < 16; ++step) {
      const bool reads = step > 10 && random() % 3 == 0;
      reads ? random_graph(random, model) : random_memset(random, model);
      ASSERT_NO_FATAL_FAILURE(expect_as(model));
      past.emplace_back(workspace().cursor, model);
    }
    EXPECT_EQ(std::ranges::count(finding_kinds(), "uninitialised-read") > 0, model.read_unwritten);
    verdicts.insert(model.read_unwritten);
    const int64_t traced = pick(random, 0, size_bytes - 1);
    EXPECT_EQ(run(fmt::format("trace a --offset {}", traced))["accesses"],
              model.bytes[traced].accesses);

    std::ranges::shuffle(past, random);
    for (const auto& [event, then] : past) {
      run(fmt::format("seek {}", event));
      ASSERT_NO_FATAL_FAILURE(expect_as(then));
    }
    run("load start.gscap");
  }
  EXPECT_EQ(verdicts.size(), 2U) << "the seeds must cover both sides of the finding";
}

}  // namespace
}  // namespace gridscope
