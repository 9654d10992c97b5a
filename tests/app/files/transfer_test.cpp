#include <gmock/gmock.h>

#include "app/files/array_upload.hpp"
#include "app/files/array_writer.hpp"
#include "gpu/array/elements.hpp"
#include "gpu/core/text.hpp"
#include "tests/app/files/samples.hpp"

namespace gridscope {
namespace {

class TransferTest : public OnEachDevice {
 protected:
  ArrayView allocate(const Type& type, const Layout& layout) {
    buffer = device().allocate(layout.span().end);
    device().fill(buffer.data(), 0xCD, buffer.size_bytes());
    return {buffer.data(), buffer.size_bytes(), type, layout};
  }
  template <class T>
  ArrayView holding(const std::vector<T>& values, const char* type, const Layout& layout) {
    buffer = device().upload_vector(values);
    return {buffer.data(), buffer.size_bytes(), Type::parse(type), layout};
  }
  std::string exported(const ArrayView& array, const std::string& name) {
    export_array(device(), array, folder.path() / name, progress);
    return folder.read(name);
  }

  TemporaryFolder folder;
  Progress progress;
  Buffer buffer;
};

TEST_P(TransferTest, RowsThatStraddleChunksLandAtTheirPitch) {
  const Index shape{3, 6'000'017};
  std::string bytes(shape[0] * shape[1], '\0');
  for (std::size_t i = 0; i < bytes.size(); i += 997) bytes[i] = static_cast<char>(i / 997);
  const StoredArray stored =
      describe_array_file(folder.write("a.raw", bytes), {Type(), shape}).arrays.at(0);
  const ArrayView to = allocate(Type(), Layout::pitched(1, shape, shape[1] + 2));
  upload_elements(device(), stored, to, progress);
  const auto all = device().download_vector(buffer.data<char>(), buffer.size_bytes());
  bytes.insert(2 * shape[1], "\xCD\xCD").insert(shape[1], "\xCD\xCD");
  EXPECT_TRUE(std::string_view(all.data(), all.size()) == bytes);
  EXPECT_GT(progress.state().fraction, 0.5);
}

TEST_P(TransferTest, FortranOrderIsRepackedIntoRows) {
  const StoredArray stored = describe_array_file(sample("big_endian_fortran.npy")).arrays.at(0);
  const ArrayView to = allocate(stored.type, Layout::pitched(8, stored.layout.shape(), 64));
  upload_elements(device(), stored, to, progress);
  EXPECT_EQ(device().download_vector(buffer.data<double>() + 8, 2), (std::vector<double>{4, 5}));
  exported(to, "again.npy");
  EXPECT_EQ(values_of(describe_array_file(folder.path() / "again.npy").arrays.at(0)), counting(24));
}

TEST_P(TransferTest, CancellingStopsAnUpload) {
  const StoredArray stored = describe_array_file(sample("rgb.png")).arrays.at(0);
  const ArrayView to = allocate(stored.type, stored.layout);
  progress.cancel();
  const auto is_cancelled = testing::Property(&Error::kind, ErrorKind::cancelled);
  EXPECT_THAT([&] { upload_elements(device(), stored, to, progress); },
              testing::Throws<Error>(is_cancelled));
}

TEST_P(TransferTest, CsvAndRawAreExactAndInLogicalOrder) {
  const std::vector<uint64_t> large{UINT64_MAX, 1, 2, 3};
  EXPECT_EQ(exported(holding(large, "ulong", Layout::fortran(8, Index{2, 2})), "a.CSV"),
            "18446744073709551615,2\n1,3\n");
  const ArrayView pairs = holding<float>({0.1F, -INFINITY}, "float2", Layout::dense(8, Index{1}));
  EXPECT_EQ(exported(pairs, "b.csv"), "0.10000000149011612,-inf\n");
  const Layout backwards = Layout::strided(1, Index{2}, Index{-2}, 2);
  EXPECT_EQ(exported(holding<char>({'a', 'b', 'c'}, "char", backwards), "c.raw"), "ca");
  EXPECT_TRUE(refuses([&] { exported(pairs, "d.txt"); }, {".npy"}));
}

TEST_P(TransferTest, StructsBecomeRecordsAndBfloat16Widens) {
  const std::vector<uint16_t> words{0x3FC0, 0xCDCD, 7, 8};
  const std::string file = exported(
      holding(words, "struct { bfloat16 a; short2 b; }", Layout::dense(8, Index{1})), "a.npy");
  EXPECT_TRUE(file.find("[('a', '<f4'), ('b', '<i2', (2,))]") != std::string::npos) << file;
  EXPECT_EQ(file.size() % 64, 8U);
  const ArrayFile back = describe_array_file(folder.path() / "a.npy");
  EXPECT_EQ(values_of(back.arrays.at(0)), std::vector<double>{1.5});
  EXPECT_EQ(values_of(back.arrays.at(1)), (std::vector<double>{7, 8}));
}

RUN_ON_EACH_DEVICE(TransferTest);

}  // namespace
}  // namespace gridscope
