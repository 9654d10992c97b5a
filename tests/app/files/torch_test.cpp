// What torch.save wrote, in both of its containers.
#include "tests/app/files/samples.hpp"

namespace gridscope {
namespace {

using namespace std::string_literals;
using Checkpoints = FileTest;

std::map<std::string, StoredArray> members_of(const std::string& name) {
  std::map<std::string, StoredArray> members;
  for (const StoredArray& array : describe_array_file(sample(name)).arrays)
    members[array.member] = array;
  return members;
}

// A file in the old container, around this pickle.
std::string legacy_with(const std::string& object) {
  return "\x80\2\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19.K\1.}." + object + ".].";
}

TEST_F(Checkpoints, ViewsKeepTheirStridesAndShareTheirStorage) {
  for (const char* name : {"checkpoint.pt", "legacy.pt"}) {
    const auto members = members_of(name);
    EXPECT_EQ(values_of(members.at("w")), counting(24));
    EXPECT_EQ(members.at("views.0").layout.strides(), (Index{4, 48, 16}));
    EXPECT_EQ(values_of(members.at("views.1")), (Values{13, 17, 21}));
    EXPECT_EQ(members.at("views.1").source, members.at("w").source);
    EXPECT_EQ(values_of(members.at("model.0.weight")), (Values{1, 2}));
    EXPECT_EQ(values_of(members.at("state.0.step")), Values{7});
    EXPECT_EQ(describe_array_file(sample(name)).skipped.at(0).member, "sparse");
  }
}

TEST_F(Checkpoints, ShortFloatsModulesAndBareTensors) {
  EXPECT_EQ(values_of(members_of("checkpoint.pt").at("fp8")), (Values{448, -0.5}));
  EXPECT_EQ(members_of("checkpoint.pt").at("fp4").layout.shape(), (Index{1, 4}));
  EXPECT_EQ(values_of(members_of("checkpoint.pt").at("fp4")), (Values{0.5, 1, 6, -6}));
  EXPECT_EQ(values_of(members_of("module.pt").at("0.bias")), Values{3});
  EXPECT_FALSE(describe_array_file(sample("bare.pt")).has_members);
  EXPECT_EQ(values_of(sample_array("bare.pt")), counting(24));
}

TEST_F(Checkpoints, APickleIsNeverRun) {
  const std::string command = fmt::format("touch '{}/ran'", folder.path().string());
  EXPECT_TRUE(refuses_file("a.pt",
                           legacy_with("cos\nsystem\nX" + after_its_length(command, 4) + "\x85R"),
                           {"no array"}));
  EXPECT_FALSE(exists(folder.path() / "ran"));
}

TEST_F(Checkpoints, CirclesAndSharedPartsCostNoMoreThanTheirBytes) {
  EXPECT_TRUE(refuses_file("a.pt", legacy_with("]q\0h\0a"s), {"no array"}));
  std::string doubling = "]";
  for (int i = 0; i < 200; ++i) doubling += "2\x86";
  EXPECT_TRUE(refuses_file("a.pt", legacy_with(doubling), {"no array"}));
  EXPECT_TRUE(refuses_file("a.pt", legacy_with("]" + std::string(100000, '\x85')), {"nests"}));
}

}  // namespace
}  // namespace gridscope
