#include "app/files/mesh_file.hpp"

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <fstream>

#include "app/files/array_file.hpp"
#include "app/files/atomic_file.hpp"
#include "app/files/input_file.hpp"
#include "app/files/mesh_checks.hpp"
#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

constexpr int64_t max_mesh_file_bytes = int64_t{1} << 31;

class NoFiles final : public Assimp::IOSystem {
 public:
  bool Exists(const char*) const override { return false; }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char*, const char*) override { return nullptr; }
  void Close(Assimp::IOStream*) override {}
};

void append(const aiMesh& part, TriangleMesh& mesh) {
  const auto first = static_cast<int>(mesh.vertices.size());
  for (const aiVector3D& vertex : std::span(part.mVertices, part.mNumVertices)) {
    if (!std::isfinite(vertex.x + vertex.y + vertex.z)) {
      refuse("it has a vertex at ({}, {}, {})", vertex.x, vertex.y, vertex.z);
    }
    mesh.vertices.emplace_back(vertex.x, vertex.y, vertex.z);
  }
  for (const aiFace& face : std::span(part.mFaces, part.mFaces != nullptr ? part.mNumFaces : 0)) {
    if (face.mNumIndices != 3) continue;
    mesh.triangles.push_back(first +
                             glm::ivec3(face.mIndices[0], face.mIndices[1], face.mIndices[2]));
  }
}

// Before triangulating, which follows them. False if there are no polygons.
bool check_indices(const aiMesh& part) {
  bool has_polygons = false;
  for (const aiFace& face : std::span(part.mFaces, part.mFaces != nullptr ? part.mNumFaces : 0)) {
    if (face.mNumIndices == 0) refuse("it has a face without vertices, or is cut short");
    has_polygons |= face.mNumIndices > 3;
    for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
      if (index < part.mNumVertices) continue;
      refuse("a face names vertex {}, and there are {}", index, part.mNumVertices);
    }
  }
  return has_polygons;
}

TriangleMesh import_mesh(std::string bytes, const std::string& format) {
  if (format == "ply") bytes = tidy_ply(bytes);
  if (format == "stl") check_stl(bytes);
  Assimp::Importer importer;
  importer.SetIOHandler(new NoFiles);
  const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, format.c_str());
  if (scene == nullptr) refuse("it is not a sound {} file: {}", format, importer.GetErrorString());
  bool has_polygons = false;
  for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) {
    has_polygons |= check_indices(*part);
  }
  if (has_polygons) scene = importer.ApplyPostProcessing(aiProcess_Triangulate);
  if (scene == nullptr) refuse("its polygons make no triangles: {}", importer.GetErrorString());
  TriangleMesh mesh;
  for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) append(*part, mesh);
  if (mesh.vertices.empty()) refuse("it has no vertices");
  return mesh;
}

}  // namespace

TriangleMesh read_mesh(const std::filesystem::path& path) {
  TriangleMesh mesh;
  naming_file(path, [&] {
    const std::string extension = lower_case(path.extension().string());
    const InputFile file(path);
    if (extension != ".ply" && extension != ".obj" && extension != ".stl") {
      refuse("a mesh is a .ply, .obj or .stl file");
    }
    if (file.size_bytes() == 0) refuse("it is empty");
    if (file.size_bytes() > max_mesh_file_bytes) {
      refuse("it has {}, and the limit for a mesh is {}", format_bytes(file.size_bytes()),
             format_bytes(max_mesh_file_bytes));
    }
    mesh = import_mesh(file.start(file.size_bytes()), extension.substr(1));
  });
  return mesh;
}

void write_ply(const std::filesystem::path& path, std::span<const PlyPoint> points) {
  write_atomically(path, [&](const std::filesystem::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", points.size());
    for (const char* name : {"x", "y", "z", "vx", "vy", "vz"}) {
      file << fmt::format("property float {}\n", name);
    }
    file << "property uint material\nproperty uint failed\nend_header\n";
    file.write(reinterpret_cast<const char*>(points.data()), points.size_bytes());
    file.close();
    if (!file) refuse("cannot write '{}'; is the disk full?", path.string());
  });
}

}  // namespace gridscope
