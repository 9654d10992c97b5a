// gridscope-vdb FILE: reads a .vdb file with OpenVDB, and writes each grid as a ConvertedGrid.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>

#include "app/files/nanovdb_builder.hpp"
#include "app/files/openvdb_report.hpp"

namespace gridscope {
namespace {

void put(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size()) std::_Exit(1);
}

void report(std::string_view name, std::string_view note, int64_t buffer_bytes) {
  name = name.substr(0, 255);
  note = note.substr(0, 400);
  const ConvertedGrid grid{std::ssize(name), std::ssize(note), buffer_bytes};
  put(std::as_bytes(std::span(&grid, 1)));
  put(std::as_bytes(std::span(name)));
  put(std::as_bytes(std::span(note)));
}

vdb::GridHeader header_of(const openvdb::GridBase& grid, uint32_t value_type) {
  const openvdb::GridClass own = grid.getGridClass();
  const auto grid_class = own == openvdb::GRID_LEVEL_SET    ? vdb::GridClass::level_set
                          : own == openvdb::GRID_FOG_VOLUME ? vdb::GridClass::fog
                                                            : vdb::GridClass::unknown;
  vdb::GridHeader header = NanoVdbBuilder::header_for(grid.getName(), value_type, grid_class, 1);
  const openvdb::Vec3d origin = grid.indexToWorld(openvdb::Vec3d(0.0));
  const openvdb::Vec3d zero = grid.worldToIndex(origin);
  for (int column = 0; column < 3; ++column) {
    openvdb::Vec3d unit(0.0);
    unit[column] = 1;
    const openvdb::Vec3d forth = grid.indexToWorld(unit) - origin;
    const openvdb::Vec3d back = grid.worldToIndex(origin + unit) - zero;
    for (int row = 0; row < 3; ++row) {
      header.matrix.at(3 * row + column) = forth[row];
      header.inverse.at(3 * row + column) = back[row];
    }
    header.translation.at(column) = origin[column];
    header.voxel_size.at(column) = grid.voxelSize()[column];
  }
  return header;
}

glm::ivec3 voxel_of(const openvdb::Coord& at) { return {at.x(), at.y(), at.z()}; }

// The node's children are of this level. `Stored` is the type of a value in the buffer.
template <class Stored, int ChildLevel, class Node>
void add_node(NanoVdbBuilder& builder, const Node& node) {
  if constexpr (ChildLevel > vdb::leaf) {
    const NanoVdbBuilder::Leaf leaf = builder.add_leaf(voxel_of(node.origin()));
    for (openvdb::Index i = 0; i < Node::SIZE; ++i) {
      const Stored value(node.getValue(i));
      leaf.active_mask[i / 8] |= std::byte{node.isValueOn(i)} << i % 8;
      if constexpr (!std::is_same_v<Stored, bool>) {
        std::memcpy(leaf.values + i * sizeof value, &value, sizeof value);
      } else if (!std::is_same_v<typename Node::BuildType, openvdb::ValueMask>) {
        leaf.values[i / 8] |= std::byte{value} << i % 8;
      }
    }
  } else {
    for (auto tile = node.cbeginValueAll(); tile; ++tile) {
      const Stored value(*tile);
      builder.add_tile(ChildLevel, voxel_of(tile.getCoord()), &value, tile.isValueOn());
    }
    for (auto child = node.cbeginChildOn(); child; ++child)
      add_node<Stored, ChildLevel + 1>(builder, *child);
  }
}

template <class Grid, class Stored = typename Grid::ValueType>
bool convert_as(const openvdb::GridBase& any, uint32_t value_type, std::string note = "") {
  if (any.type() != Grid::gridType()) return false;
  const auto& root = static_cast<const Grid&>(any).tree().root();
  const Stored background(root.background());
  NanoVdbBuilder builder(header_of(any, value_type), &background);
  add_node<Stored, vdb::upper>(builder, root);
  if (!any.transform().isLinear())
    note += "its transform is a frustum, so positions hold only near voxel 0";
  report(any.getName(), note, builder.size_bytes());
  builder.write(put);
  return true;
}

void convert(const openvdb::GridBase& grid) {
  using namespace openvdb;
  if (convert_as<FloatGrid>(grid, 1) || convert_as<DoubleGrid>(grid, 2) ||
      convert_as<Int32Grid>(grid, 4) || convert_as<Int64Grid>(grid, 5) ||
      convert_as<Vec3SGrid>(grid, 6) || convert_as<Vec3DGrid>(grid, 7) ||
      convert_as<MaskGrid>(grid, 8) || convert_as<BoolGrid>(grid, 11) ||
      convert_as<Vec3IGrid, Vec3d>(grid, 7, "its vectors of integers are widened to doubles. "))
    return;
  const std::string type = grid.valueType();
  report(grid.getName(),
         (type.starts_with("ptdata")  ? "point data"
          : type.starts_with("ptidx") ? "indices of points"
                                      : "values of type " + type) +
             ", which gridscope does not show",
         ConvertedGrid::skipped);
}

void convert_file(const char* path) {
  // No honest file unpacks to more, so a size that lies fails at once.
  const rlim_t most_bytes = (rlim_t{1} << 30) + 2048 * std::filesystem::file_size(path);
  const rlimit limit{most_bytes, most_bytes};
  const rlimit no_core{};
  setrlimit(RLIMIT_DATA, &limit);
  setrlimit(RLIMIT_CORE, &no_core);
  openvdb::initialize();
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  const openvdb::GridPtrVecPtr grids = openvdb::io::Stream(file, false).getGrids();
  for (const openvdb::GridBase::Ptr& grid : *grids) convert(*grid);
}

}  // namespace
}  // namespace gridscope

int main(int argc, char** argv) {
  const auto fail = [](const std::string& cause) {
    gridscope::report("", cause, gridscope::ConvertedGrid::failed);
  };
  if (argc != 2) return 2;
  try {
    gridscope::convert_file(argv[1]);
  } catch (const std::ios::failure&) {
    fail("it is cut short, or a size in it is wrong; write or copy it again");
  } catch (const std::bad_alloc&) {
    fail("a size in it is more than the file could hold, or than fits in memory");
  } catch (const std::exception& error) {
    fail(std::string("OpenVDB cannot read it: ") + error.what());
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
}
