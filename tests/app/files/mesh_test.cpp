// Mesh files that Assimp alone would read wrongly, and in silence.
#include "app/files/mesh_file.hpp"
#include "tests/support/each_device.hpp"
#include "tests/support/temporary_folder.hpp"

namespace gridscope {
namespace {

using namespace std::string_literals;

class MeshFiles : public testing::Test {
 protected:
  TriangleMesh read(const std::string& name, const std::string& bytes) {
    folder_.write(name, bytes);
    return read_mesh(folder_.path() / name);
  }

  static std::string ply(std::string_view format, std::string_view elements) {
    return fmt::format("ply\nformat {} 1.0\n{}end_header\n", format, elements);
  }

  const std::string vertices =
      "element vertex 2\nproperty double x\nproperty double y\nproperty double z\n";
  const std::string face = "element face 1\nproperty list uint uchar vertex_indices\n";
  const std::string camera = "element camera 1\nproperty uchar zoom\n";
  const std::vector<glm::vec3> points{{1, 2, 3}, {4, 5, 6}};
  const std::array<double, 6> numbers{1, 2, 3, 4, 5, 6};
  const std::string binary{reinterpret_cast<const char*>(numbers.data()), sizeof numbers};

 private:
  TemporaryFolder folder_;
};

TEST_F(MeshFiles, BlankLinesAndOtherElementsAreNotVertices) {
  EXPECT_EQ(read("a.ply", ply("ascii", vertices) + "\n1 2 3\n\r\n4 5 6").vertices, points);
  EXPECT_EQ(read("a.ply", ply("ascii", camera + vertices) + "9\n1 2 3\n4 5 6\n").vertices, points);
  EXPECT_EQ(read("a.ply", ply("binary_little_endian", camera + vertices) + "9" + binary).vertices,
            points);
}

TEST_F(MeshFiles, SpacingAndSpellingLoseNothing) {
  const std::vector<glm::vec3> corners{{0.5, 0, 0}, {0, 0.5, 0}, {0, 0, -0.5}};
  for (const char* text : {"v .5 0 0\nv 0 +.5 0\nv 0 0 -.5\nf 1 2 3\n",
                           "\xEF\xBB\xBF  v\t5e-1  0 0 # one\r\n\tv 0 0.5 \\\r\n 0\r\nv 9 9 9\r\nV "
                           "0 0 -1 2\r\n f  1/1/1  2//1 -1 "}) {
    EXPECT_EQ(read("a.obj", text).vertices, corners) << text;
    EXPECT_EQ(read("a.obj", text).triangles, std::vector{glm::ivec3(0, 1, 2)}) << text;
  }
  const std::string three =
      "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
  const TriangleMesh mesh =
      read("a.ply", ply("ascii", three + face) + " .5\t0  0\n0 .5 0 \n0 0 -.5\n3  0  1\t2\n");
  EXPECT_EQ(mesh.vertices, corners);
  EXPECT_EQ(mesh.triangles, std::vector{glm::ivec3(0, 1, 2)});
  EXPECT_TRUE(refuses([&] { read("a.obj", "v 0 0 0\nv 0,5 0 0\n"); }, {"line 2", "0,5"}));
}

TEST_F(MeshFiles, AConcavePolygonKeepsItsNotch) {
  const TriangleMesh mesh = read("a.obj", "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nf 1 2 3 4\n");
  float area = 0;
  for (const glm::ivec3 corner : mesh.triangles) {
    const glm::vec3 a = mesh.vertices[corner.y] - mesh.vertices[corner.x];
    const glm::vec3 b = mesh.vertices[corner.z] - mesh.vertices[corner.x];
    area += std::abs(a.x * b.y - a.y * b.x) / 2;
  }
  EXPECT_EQ(area, 6);
}

TEST_F(MeshFiles, NoPartOfAPlyIsMadeUp) {
  for (const auto& [bytes, place] : std::map<std::string, std::string>{
           {ply("ascii", vertices) + "1 2 3\n4 5\n", "vertex 2 of 2"},
           {ply("ascii", vertices + face) + "1 2 3\n4 5 6\n2000000000 0 1 1\n", "face 1 of 1"},
           {ply("binary_little_endian", vertices) + binary.substr(0, 47), "vertex 2 of 2"},
           {ply("binary_little_endian", vertices + face) + binary + "\3\0\0\0\0\1"s, "face 1"},
           {ply("binary_big_endian", vertices + face) + binary + "\3\0\0\0\0\1\1"s, "face 1"}}) {
    EXPECT_TRUE(refuses([&] { read("a.ply", bytes); }, {"cut short", place}));
  }
}

TEST_F(MeshFiles, AnStlThatIsCutSaysSo) {
  std::string bytes = "solid, but binary"s + std::string(63, ' ') + "\2\0\0\0"s;
  bytes.resize(184);
  EXPECT_EQ(read("a.stl", bytes).triangles.size(), 2);
  EXPECT_TRUE(refuses([&] { read("a.stl", bytes.substr(0, 150)); }, {"2 triangles", "184", "150"}));
  EXPECT_TRUE(refuses([&] { read("a.stl", "solid a\nfacet normal 0 0 1\n"); }, {"endsolid"}));
}

}  // namespace
}  // namespace gridscope
