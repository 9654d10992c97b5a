#include "app/files/array_file.hpp"
#include "tests/app/files/samples.hpp"

namespace gridscope {
namespace {

using Values = std::vector<double>;
using namespace std::string_literals;

class ReadersTest : public testing::Test {
 protected:
  StoredArray only_array(const std::string& name, const std::string& bytes) {
    return describe_array_file(folder.write(name, bytes)).arrays.at(0);
  }
  testing::AssertionResult refuses_file(const std::string& name, const std::string& bytes,
                                        std::initializer_list<std::string_view> parts) {
    return refuses([&] { values_of(only_array(name, bytes)); }, parts);
  }

  TemporaryFolder folder;
};

TEST_F(ReadersTest, BigEndianFortranKeepsItsStrides) {
  const StoredArray array = describe_array_file(sample("big_endian_fortran.npy")).arrays.at(0);
  EXPECT_EQ(array.layout.strides(), (Index{8, 16, 48}));
  EXPECT_EQ(values_of(array), counting(24));
  EXPECT_EQ(read_host_array(sample("big_endian_fortran.npy")).value(17), 17);
}

TEST_F(ReadersTest, FieldsAreViewsOfTheirRecords) {
  const ArrayFile file = describe_array_file(sample("records.npy"));
  ASSERT_EQ(file.arrays.size(), 2U);
  EXPECT_EQ(file.arrays[0].source, file.arrays[1].source);
  EXPECT_EQ(numbers_of(file.arrays[0]).at(0).text(), "9223372036854775807");
  EXPECT_EQ(file.arrays[1].member, "größe€.v");
  EXPECT_EQ(file.arrays[1].layout.strides(), (Index{28, 4}));
  EXPECT_EQ(values_of(file.arrays[1]), (Values{1, 2, 3, 4}));
  EXPECT_EQ(file.skipped.at(0).member, "label");
}

TEST_F(ReadersTest, NpzSkipsTextAndPickles) {
  const ArrayFile file = describe_array_file(sample("members.npz"));
  ASSERT_EQ(file.arrays.size(), 3U);
  EXPECT_EQ(values_of(file.arrays[0]), counting(24));
  EXPECT_EQ(values_of(file.arrays[1]), (Values{3, 4}));
  EXPECT_EQ(file.arrays[2].layout.shape(), (Index{0, 3}));
  EXPECT_EQ(file.skipped.at(0).member, "names");
  EXPECT_TRUE(file.skipped.at(1).reason.find("pickle") != std::string::npos);
}

TEST_F(ReadersTest, Safetensors) {
  const ArrayFile file = describe_array_file(sample("model.safetensors"));
  ASSERT_EQ(file.arrays.size(), 2U);
  EXPECT_EQ(file.arrays[0].layout.rank, 0);
  EXPECT_EQ(values_of(file.arrays[0]), Values{7});
  EXPECT_EQ(values_of(file.arrays[1]), counting(24));
}

TEST_F(ReadersTest, EightBitFloatsWidenExactly) {
  const auto bytes = safetensors(R"({"t":{"dtype":"F8_E4M3","shape":[3],"data_offsets":[0,3]}})");
  EXPECT_EQ(values_of(only_array("a.safetensors", bytes + "\x7E\x01\xB8")),
            (Values{448, 0x1p-9, -1}));
}

TEST_F(ReadersTest, ImagesGiveTheirStoredSamples) {
  for (const char* name : {"rgb.png", "palette.png"}) {
    const StoredArray image = describe_array_file(sample(name)).arrays.at(0);
    EXPECT_EQ(image.layout.shape(), (Index{2, 4, 3}));
    EXPECT_EQ(values_of(image), counting(24));
  }
  EXPECT_EQ(values_of(describe_array_file(sample("grey16.png")).arrays.at(0)),
            (Values{1, 258, 65535, 0}));
  const Values photo = values_of(describe_array_file(sample("flat.jpg")).arrays.at(0));
  ASSERT_EQ(photo.size(), 16U * 24 * 3);
  EXPECT_NEAR(photo.front(), 200, 2);
  EXPECT_NEAR(photo.back(), 50, 2);
}

TEST_F(ReadersTest, ExrChannelsComeInDisplayOrderAndWiden) {
  const StoredArray image = describe_array_file(sample("mixed.exr")).arrays.at(0);
  EXPECT_EQ(image.type.name(), "float");
  EXPECT_EQ(image.channels, (std::vector<std::string>{"R", "G", "B"}));
  EXPECT_EQ(values_of(image),
            (Values{0, 10, 20, 1, 11, 21, 2, 12, 22, 3, 13, 23, 4, 14, 24, 5, 15, 25}));
}

TEST_F(ReadersTest, NetpbmAsPeopleSaveIt) {
  EXPECT_EQ(values_of(only_array("a.PGM", "P2\r\n# made by hand\r\n2 1\r\n9\r\n7 9")),
            (Values{7, 9}));
  EXPECT_EQ(values_of(only_array("b.pgm", "P5\r\n2 1\r\n255\r\n\n\x07")), (Values{10, 7}));
  EXPECT_EQ(values_of(only_array("c.pgm", "P5 2 1 255\n\n\x07")), (Values{10, 7}));
  EXPECT_EQ(values_of(only_array("d.ppm", "P6 1 1 65535\n\1\2\0\3\4\0"s)), (Values{258, 3, 1024}));
}

TEST_F(ReadersTest, ContentOutranksTheExtension) {
  EXPECT_EQ(values_of(only_array("really a png.JPG", sample_bytes("rgb.png"))), counting(24));
}

TEST_F(ReadersTest, HeadersThatLieAreRefusedWithTheNumbers) {
  EXPECT_TRUE(refuses_file("a.npy", npy("'<f4'", "(1000000, 1000000)") + "1234",
                           {"a.npy", "4,000,000,000,000", "has 4"}));
  EXPECT_TRUE(refuses_file("a.npy", npy("'<f4'", "(4294967296, 4294967296)"), {"64 bits"}));
  EXPECT_TRUE(refuses_file("a.npy", npy("'<f4'", "(-1,)"), {"negative"}));
  EXPECT_TRUE(refuses_file("a.npy", npy("'|O'", "(1,)"), {"pickle"}));
  EXPECT_TRUE(refuses_file("a.npy", npy(std::string(5000, '['), "()"), {"nests"}));
  EXPECT_TRUE(refuses_file("a.pgm", "P5 100000 100000 255\nx", {"10,000,000,000"}));
  EXPECT_TRUE(refuses_file("a.safetensors", "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF{}", {"claims"}));
  EXPECT_TRUE(refuses_file("a.safetensors",
                           safetensors(R"({"t":{"dtype":"F32","shape":[9],"data_offsets":[0,4]}})"),
                           {"'t'", "36 bytes"}));
  EXPECT_TRUE(refuses_file("a.dump", "1234", {"--type", "4 bytes"}));
  std::string exr = sample_bytes("mixed.exr");
  exr.replace(exr.find("dataWindow") + 29, 4, "\0\0\0\1"s);  // the last column
  EXPECT_TRUE(refuses_file("a.exr", exr, {"lies", "16777221 × 2"}));
}

TEST_F(ReadersTest, EveryFormatNoticesTruncation) {
  for (const std::string name : sample_names) {
    const std::string whole = sample_bytes(name);
    const std::string cut = whole.substr(0, whole.size() - 24);
    EXPECT_TRUE(refuses([&] { read_everything(folder.write(name, cut)); }, {"truncated"})) << name;
    EXPECT_TRUE(refuses_file(name, "", {name, "empty"}));
  }
}

TEST_F(ReadersTest, RawViewsStayInsideTheFile) {
  const auto path = folder.write("dump.raw", "\1\2\3\4");
  const auto bytes = [&](int64_t count, int64_t stride, int64_t offset) {
    return describe_raw_file(path, Type(), Layout::strided(1, Index{count}, Index{stride}, offset));
  };
  EXPECT_EQ(values_of(bytes(2, -2, 3)), (Values{4, 2}));
  EXPECT_TRUE(refuses([&] { bytes(5, 1, 0); }, {"needs 5 bytes", "has 4"}));
  EXPECT_TRUE(refuses([&] { bytes(2, -2, 1); }, {"1 bytes before"}));
  EXPECT_TRUE(refuses([&] { describe_array_file(folder.path()); }, {"folder"}));
}

}  // namespace
}  // namespace gridscope
