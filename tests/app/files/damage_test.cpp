// Whatever the damage, a file is refused as bad input or its arrays lie inside their data.
#include "tests/app/files/samples.hpp"
#include "tests/support/mutations.hpp"

namespace gridscope {
namespace {

constexpr auto words = std::to_array<std::string_view>({"0",
                                                        "-1",
                                                        "7",
                                                        "4294967296",
                                                        "9223372036854775807",
                                                        "99999999999999999999",
                                                        "(",
                                                        ")",
                                                        "[",
                                                        "],",
                                                        "'",
                                                        "\\",
                                                        "\\u12",
                                                        "\"",
                                                        "{",
                                                        "True",
                                                        "None",
                                                        "|O",
                                                        "V0",
                                                        ">c16",
                                                        "(0,)",
                                                        "#",
                                                        "\xFF\xFF"});

// `frame` makes a file of the damaged text. Both outcomes must occur, or the test proves little.
void check_damage(const std::string& name, const std::string& text, int rounds,
                  const std::function<std::string(const std::string&)>& frame = std::identity{}) {
  const TemporaryFolder folder;
  std::mt19937 random(2026);
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string bytes = frame(mutated(text, words, random));
    remove(folder.path() / name);  // overwriting would make the file system wait for the disk
    try {
      for (const StoredArray& array : describe_array_file(folder.write(name, bytes)).arrays) {
        const ByteRange span = array.layout.span();
        ASSERT_TRUE(span.begin >= 0 && span.end <= array.source->size_bytes) << round;
        if (array.source->size_bytes < 1 << 16) numbers_of(array);
      }
      ++accepted;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::input) << name << " round " << round;
    }
  }
  EXPECT_GT(accepted, 0) << name;
  EXPECT_LT(accepted, rounds) << name;
}

TEST(DamageTest, NpyHeaders) {
  const std::string header =
      "{'descr': [('a', '>i2', (2, 1)), ('', '|V2'), (('t', 'b'), [('c', '<c8'), ('d', 'U1')], "
      "2)], "
      "'fortran_order': False, 'shape': (3, 2L), }";
  check_damage("a.npy", header, 2500, [](const std::string& text) {
    return std::string("\x93NUMPY\1\0", 8) + after_its_length(text, 2) + std::string(4000, 'x');
  });
}

TEST(DamageTest, SafetensorsHeaders) {
  const std::string header = R"({"a":{"dtype":"F8_E5M2","shape":[2,3],"data_offsets":[0,6]},)"
                             R"("b":{"dtype":"I64","shape":[],"data_offsets":[6,14]}})";
  check_damage("a.safetensors", header, 2000,
               [](const std::string& text) { return safetensors(text) + std::string(14, 'x'); });
}

TEST(DamageTest, Netpbm) {
  check_damage("a.pgm", "P2 # note\n2 2\n300\n1 2\n299 4\n", 1000);
  check_damage("a.ppm", "P6\n2 1\n65535\n0123456789abcdef", 1000);
}

TEST(DamageTest, TablesAndPly) {
  check_damage("a.csv", "x;y\n1,5;\"2\"\n9007199254740993;4 # note\n", 1500);
  check_damage("a.ply",
               "ply\nformat ascii 1.0\nelement vertex 2\nproperty list uchar int l\nproperty float "
               "x\nend_header\n1 5 2\n0 3\n",
               1500);
}

TEST(DamageTest, WholeFiles) {
  for (const char* name : {"stack.tif", "tiles.tif", "bits.tif", "palette.tif", "module.pt"})
    check_damage(name, sample_bytes(name), 300);
  check_damage("legacy.pt", sample_bytes("legacy.pt"), 2000);
  for (const char* name : sample_names) check_damage(name, sample_bytes(name), 300);
}

}  // namespace
}  // namespace gridscope
