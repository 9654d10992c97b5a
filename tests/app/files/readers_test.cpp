#include "app/files/array_file.hpp"
#include "tests/app/files/samples.hpp"

namespace gridscope {
namespace {

using namespace std::string_literals;

using ReadersTest = FileTest;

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

TEST_F(ReadersTest, EightBitFloatsKeepTheirBytesAndFp4ItsValues) {
  const StoredArray eight =
      only_array("a.safetensors",
                 safetensors(R"({"t":{"dtype":"F8_E4M3","shape":[3],"data_offsets":[0,3]}})") +
                     "\x7E\x01\xB8");
  EXPECT_EQ(eight.source->size_bytes, 3);
  EXPECT_EQ(values_of(eight), (Values{448, 0x1p-9, -1}));
  EXPECT_EQ(values_of(only_array(
                "b.safetensors",
                safetensors(R"({"t":{"dtype":"F4","shape":[2,5],"data_offsets":[0,5]}})") +
                    "\x10\x32\x54\x76\xF9")),
            (Values{0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.5, -6}));
}

TEST_F(ReadersTest, EightBitFloatsAgreeWithMlDtypes) {
  std::map<std::string, Values> reference;
  for (const StoredArray& array : describe_array_file(sample("float8.npz")).arrays)
    reference[array.member] = values_of(array);
  for (const std::string name : {"e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz", "e8m0fnu"}) {
    const Scalar scalar = Type::parse("float8_" + name).scalar();
    for (uint64_t bits = 0; bits < 256; ++bits) {
      EXPECT_EQ((Number{scalar, bits}.text()),
                Number::nearest(Scalar::f32, reference.at(name + "_values").at(bits)).text())
          << name << ' ' << bits;
    }
    for (std::size_t i = 0; i < reference.at("numbers").size(); ++i) {
      const Number rounded{scalar, static_cast<uint64_t>(reference.at(name + "_rounded").at(i))};
      EXPECT_EQ(Number::nearest(scalar, reference["numbers"][i]).text(), rounded.text())
          << name << ' ' << reference["numbers"][i];
    }
  }
}

TEST_F(ReadersTest, AHeaderIsNeverReadAsData) {
  const std::string bytes = sample_bytes("bfloat16.npy");
  const Type type = Type::parse("bfloat16");
  EXPECT_TRUE(refuses_file("a.npy", bytes, {"2-byte", "--type bfloat16"}));
  EXPECT_EQ(only_array("a.npy", bytes, {type}).layout.shape(), (Index{2, 3, 4}));
  EXPECT_EQ(values_of(only_array("a.npy", bytes, {type})), counting(24));
  EXPECT_EQ(values_of(only_array("a.npy", bytes, {type, Index{6, 4}})), counting(24));
  EXPECT_EQ(values_of(only_array("a.npy", bytes, {type, Index{24}, {}, 128})), counting(24));
  EXPECT_TRUE(refuses_file("a.npy", bytes, {"128 bytes", "header"}, {type, Index{24}, {}, 0}));
  EXPECT_TRUE(refuses_file("a.npy", bytes, {"2 bytes", "float has 4"}, {Type::parse("float")}));
  EXPECT_TRUE(refuses_file("a.npy", bytes, {"48 bytes"}, {type, Index{12}}));
  EXPECT_TRUE(refuses_file("a.npy", sample_bytes("big_endian_fortran.npy"), {"Fortran"},
                           {Type::parse("double"), Index{24}}));
  for (const char* name : {"rgb.png", "model.safetensors", "members.npz", "stack.tif", "rgb.pfm"}) {
    EXPECT_TRUE(refuses_file(name, sample_bytes(name), {"header", "--offset"}, {Type(), Index{4}}))
        << name;
  }
  EXPECT_EQ(values_of(only_array("a.png", sample_bytes("rgb.png"), {Type(), Index{1}, {}, 0})),
            Values{0x89});
}

TEST_F(ReadersTest, AFormatThatIsNotReadIsNamed) {
  const std::string filler(600, '\0');
  for (const auto& [name, bytes, format] : std::vector<std::array<std::string, 3>>{
           {"a.h5", "\x89HDF\r\n\x1A\n" + filler, "HDF5"},
           {"a.raw", std::string(344, '\0') + "n+1" + filler, "NIfTI"},
           {"a.nii.gz", "\x1F\x8B\x08" + filler, "NIfTI"},
           {"a.bin", "GGUF" + filler, "GGUF"},
           {"a.dds", "DDS |" + filler, "DDS"},
           {"a.csv",
            "\xFF\xFE"
            "1\0"s,
            "UTF-16"}}) {
    EXPECT_TRUE(refuses_file(name, bytes, {format, "does not read"})) << name;
    EXPECT_TRUE(refuses_file(name, bytes, {format}, {Type(), Index{2}})) << name;
  }
}

TEST_F(ReadersTest, ExrIdsCmykAndWidePngs) {
  EXPECT_EQ(values_of(sample_array("ids.exr")).at(1), 16777217);
  EXPECT_EQ(values_of(sample_array("ids.exr")).at(2), 0.5);
  const Values inks = values_of(sample_array("cmyk.jpg"));
  EXPECT_EQ(Values(inks.begin(), inks.begin() + 4), (Values{10, 20, 30, 40}));
  EXPECT_EQ(values_of(sample_array("wide.png")), Values(1'000'001, 7));
}

TEST_F(ReadersTest, FloatImagesHaveTheirTopRowFirst) {
  EXPECT_EQ(values_of(sample_array("rgb.pfm")), counting(24));
  EXPECT_EQ(values_of(only_array("a.pfm", "Pf\r\n1 2\r\n1.0\r\n\x3F\x80\0\0\x40\0\0\0"s)),
            (Values{2, 1}));
  EXPECT_EQ(values_of(sample_array("flat.hdr")), counting(24));
  const Values wide = values_of(sample_array("runs.hdr"));
  ASSERT_EQ(wide.size(), 8 * 24);
  for (int i = 0; i < 8 * 24; ++i) EXPECT_EQ(wide[i], i / 24 * 3 + i % 3);
  EXPECT_EQ(values_of(only_array("b.hdr", "#?RADIANCE\n\n+Y 2 +X 1\n\1\2\3\x88\4\5\6\x88")),
            (Values{4, 5, 6, 1, 2, 3}));
}

TEST_F(ReadersTest, TiffInEachLayout) {
  EXPECT_EQ(sample_array("stack.tif").layout.shape(), (Index{2, 3, 4}));
  EXPECT_EQ(values_of(sample_array("stack.tif")), counting(24));
  EXPECT_EQ(sample_array("tiles.tif").layout.shape(), (Index{2, 20, 18, 3}));
  EXPECT_EQ(values_of(sample_array("tiles.tif")), counting(2 * 20 * 18 * 3));
  const Values bits = values_of(sample_array("bits.tif"));
  const Values colors = values_of(sample_array("palette.tif"));
  for (int i = 0; i < 24; ++i) {
    EXPECT_EQ(bits.at(i), i % 3 == 0 ? 1 : 0);
    EXPECT_EQ(colors.at(i), 256 * i);
  }
  EXPECT_TRUE(refuses_file("a.tif", sample_bytes("tiles.tif").substr(0, 900), {"truncated"}));
}

TEST_F(ReadersTest, APlysVertexPropertiesAreMembers) {
  const std::string header = "element vertex 2\nproperty uchar red\nproperty short x\nend_header\n";
  for (const std::string& body : {"ascii 1.0\n" + header + " 1  258\n\n3 4\n",
                                  "binary_little_endian 1.0\n" + header + "\1\2\1\3\4\0"s,
                                  "binary_big_endian 1.0\n" + header + "\1\1\2\3\0\4"s}) {
    const ArrayFile file = describe_array_file(folder.write("a.ply", "ply\nformat " + body));
    EXPECT_EQ(file.arrays.at(0).member, "red");
    EXPECT_EQ(values_of(file.arrays.at(0)), (Values{1, 3}));
    EXPECT_EQ(values_of(file.arrays.at(1)), (Values{258, 4}));
  }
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
    return describe_array_file(path, {Type(), Index{count}, Index{stride}, offset}).arrays.at(0);
  };
  EXPECT_EQ(values_of(bytes(2, -2, 3)), (Values{4, 2}));
  EXPECT_TRUE(refuses([&] { bytes(5, 1, 0); }, {"needs 5 bytes", "has 4"}));
  EXPECT_TRUE(refuses([&] { bytes(2, -2, 1); }, {"1 bytes before"}));
  EXPECT_TRUE(refuses([&] { describe_array_file(folder.path()); }, {"folder"}));
}

}  // namespace
}  // namespace gridscope
