#include "app/files/mesh_file.hpp"

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <ostream>

#include "app/files/array_file.hpp"
#include "app/files/atomic_file.hpp"
#include "app/files/input_file.hpp"
#include "app/files/known_formats.hpp"
#include "app/files/polygons.hpp"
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

// Assimp believes an STL's count of triangles, and makes up what the file lacks.
void check_stl(std::string_view bytes) {
  constexpr std::size_t header_bytes = 84;  // the last four are the count
  constexpr std::size_t triangle_bytes = 50;
  uint32_t count = 0;
  if (bytes.size() >= header_bytes) std::memcpy(&count, &bytes[header_bytes - 4], 4);
  const std::size_t needed_bytes = header_bytes + count * triangle_bytes;
  if (bytes.size() == needed_bytes) return;
  // A binary file may start with "solid" too.
  if (bytes.substr(0, header_bytes).find("solid") != std::string_view::npos &&
      bytes.substr(0, 4 * header_bytes).find('\0') == std::string_view::npos) {
    // Some writers stop after the last triangle.
    const std::string_view text = bytes.substr(0, bytes.find_last_not_of(" \t\r\n") + 1);
    if (text.ends_with("endfacet") || text.rfind("endsolid") != std::string_view::npos) return;
    refuse("it is cut short: a text STL ends in endsolid; write it again");
  }
  refuse(
      "it is cut short, or its header lies: a binary STL of {} triangles has {} bytes, and it has "
      "{}; write it again",
      format_count(count), format_count(static_cast<int64_t>(needed_bytes)),
      format_count(std::ssize(bytes)));
}

TriangleMesh import_mesh(const std::string& bytes, const char* format) {
  Assimp::Importer importer;
  importer.SetIOHandler(new NoFiles);
  const aiScene* scene =
      importer.ReadFileFromMemory(bytes.data(), bytes.size(), aiProcess_Triangulate, format);
  if (scene == nullptr) refuse("it is not a sound {} file: {}", format, importer.GetErrorString());
  TriangleMesh mesh;
  for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) {
    const auto first = static_cast<int>(mesh.vertices.size());
    for (const aiVector3D& vertex : std::span(part->mVertices, part->mNumVertices)) {
      mesh.vertices.emplace_back(vertex.x, vertex.y, vertex.z);
    }
    for (const aiFace& face :
         std::span(part->mFaces, part->mFaces != nullptr ? part->mNumFaces : 0)) {
      if (face.mNumIndices != 3) continue;
      mesh.triangles.push_back(first +
                               glm::ivec3(face.mIndices[0], face.mIndices[1], face.mIndices[2]));
    }
  }
  return mesh;
}

TriangleMesh read_stl(const std::string& bytes) {
  check_stl(bytes);
  TriangleMesh mesh = import_mesh(bytes, "stl");
  if (!is_text(std::string_view(bytes).substr(0, sniffed_bytes))) return mesh;
  std::size_t facets = 0;
  for (std::size_t at = 0; (at = bytes.find("endfacet", at)) != std::string::npos; ++at) ++facets;
  if (facets != mesh.triangles.size())
    refuse("it has {} facets, and {} of them are whole triangles; write it again", facets,
           mesh.triangles.size());
  return mesh;
}

// The one form in which Assimp is given polygons: nothing in it is spaced or spelled.
std::string binary_ply(const Polygons& polygons) {
  std::string bytes = fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty uchar unused\nproperty "
      "float x\n"
      "property float y\nproperty float z\nelement face {}\nproperty list int int "
      "vertex_indices\nend_header\n",
      polygons.vertices.size(), polygons.sizes.size());
  const auto put = [&](const auto& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  for (const glm::vec3& vertex : polygons.vertices) {
    put('u');  // Assimp would take a first byte of 0x0A for a part of the header's last line end
    put(vertex);
  }
  auto corner = polygons.corners.begin();
  for (const int32_t size : polygons.sizes) {
    put(size);
    for (int32_t i = 0; i < size; ++i) put(*corner++);
  }
  return bytes;
}

void check_finite(const std::vector<glm::vec3>& vertices) {
  if (vertices.empty()) refuse("it has no vertices");
  for (const glm::vec3& vertex : vertices) {
    if (!std::isfinite(vertex.x + vertex.y + vertex.z))
      refuse("it has a vertex at ({}, {}, {})", vertex.x, vertex.y, vertex.z);
  }
}

TriangleMesh triangulated(Polygons polygons) {
  check_finite(polygons.vertices);
  if (std::ranges::count(polygons.sizes, 0) != 0)
    refuse("it has a face without vertices, or is cut short");
  for (const int32_t corner : polygons.corners) {
    if (corner >= std::ssize(polygons.vertices))
      refuse("a face names vertex {}, and there are {}", corner, polygons.vertices.size());
  }
  if (std::ranges::count(polygons.sizes, 3) != std::ssize(polygons.sizes))
    return import_mesh(binary_ply(polygons), "ply");
  TriangleMesh mesh{.vertices = std::move(polygons.vertices)};
  for (std::size_t at = 0; at < polygons.corners.size(); at += 3) {
    mesh.triangles.emplace_back(polygons.corners[at], polygons.corners[at + 1],
                                polygons.corners[at + 2]);
  }
  return mesh;
}

}  // namespace

TriangleMesh read_mesh(const std::filesystem::path& path) {
  TriangleMesh mesh;
  naming_file(path, [&] {
    const std::string extension = extension_of(path);
    const InputFile file(path);
    if (extension != ".ply" && extension != ".obj" && extension != ".stl") {
      refuse("a mesh is a .ply, .obj or .stl file");
    }
    if (file.size_bytes() == 0) refuse("it is empty");
    if (file.size_bytes() > max_mesh_file_bytes) {
      refuse("it has {}, and the limit for a mesh is {}", format_bytes(file.size_bytes()),
             format_bytes(max_mesh_file_bytes));
    }
    const std::string bytes = file.start(file.size_bytes());
    mesh = extension == ".stl" ? read_stl(bytes)
                               : triangulated(extension == ".ply" ? polygons_of_ply(bytes)
                                                                  : polygons_of_obj(bytes));
    check_finite(mesh.vertices);
  });
  return mesh;
}

void write_ply(const std::filesystem::path& path, std::span<const PlyPoint> points) {
  write_stream(path, FileKind::starting_with("a PLY", "ply"), [&](std::ostream& file) {
    file << fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", points.size());
    for (const char* name : {"x", "y", "z", "vx", "vy", "vz"}) {
      file << fmt::format("property float {}\n", name);
    }
    file << "property uint material\nproperty uint failed\nend_header\n";
    file.write(reinterpret_cast<const char*>(points.data()), points.size_bytes());
  });
}

}  // namespace gridscope
