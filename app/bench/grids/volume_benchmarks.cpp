// Frames of a dense volume, a level set and a cloud of points, and opening a NanoVDB file.
#include <fstream>

#include "app/bench/grids/grid_benchmarks.hpp"
#include "app/bench/temporary_path.hpp"
#include "app/files/input_file.hpp"
#include "app/files/nanovdb_builder.hpp"
#include "app/workspace/grids/grid_picture.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope {
namespace {

void time_orbit(Bench& bench, const std::string& name, double goal_ms) {
  const Spread time = bench.frame_ms(bench.device().is_cuda() ? 60 : 3, [](int frame) {
    return fmt::format("camera --yaw {}", 33 + 6 * frame);
  });
  bench.report(
      {.name = name, .unit = "ms", .value = time, .goal = bench.on_gpu(Goal::at_most(goal_ms))});
}

// As a CPU paints it while the mouse moves.
void time_coarse_picture(Bench& bench, const std::string& name) {
  if (bench.device().is_cuda()) return;
  constexpr int width = 1920;
  constexpr int height = 1080;
  const Picture picture{bench.device().allocate(int64_t{sizeof(Pixel)} * width * height), width,
                        height};
  Pane pane = bench.engine().workspace.panes.front();
  const Spread time = bench.time_ms(9, [&] {
    pane.orbit.yaw_degrees += 6;
    paint_grid(bench.engine(), pane, picture.view(), 1, false);
  });
  bench.report({.name = name + ", its picture while the mouse moves",
                .unit = "ms",
                .value = time,
                .goal = Goal::at_most(100)});
}

// Allocates floats, and fills them by their flat index.
void put_floats(Bench& bench, const std::string& name, const Index& shape,
                const std::function<float(int64_t)>& value_at) {
  bench.run(fmt::format("alloc {0} --type float --shape {1}\nmemset {0} --value 0", name,
                        fmt::join(shape, ",")));
  const ArrayView view = bench.engine().view(name);
  std::vector<float> values(view.layout.count());
  parallel_for(std::ssize(values), 1 << 16, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) values[i] = value_at(i);
  });
  bench.device().upload(view.allocation, {.width_bytes = view.layout.span().size()}, values.data());
  bench.engine().mark_data_changed();
}

// Wavy shells around the middle, which leave little of the volume clear.
void dense_volume(Bench& bench) {
  const int64_t side = bench.device().is_cuda() ? 512 : 128;
  put_floats(bench, "density", {side, side, side}, [side](int64_t flat) {
    const glm::vec3 at =
        glm::vec3(glm::ivec3(flat % side, flat / side % side, flat / side / side)) / (0.5F * side) -
        1.0F;
    const float away = glm::length(at);
    return std::max(0.0F, 1.2F - away) *
           (1 + std::sin(14 * away + 2 * std::sin(5 * at.x) * std::cos(4 * at.y + 3 * at.z)));
  });
  bench.run("show density --view volume");
  for (const char* style : {"fog", "surface"}) {
    bench.run(fmt::format("display density --volume {}", style));
    time_orbit(bench, fmt::format("frame, {}³ floats as {}", side, style), 4);
    time_coarse_picture(bench, fmt::format("{}³ floats as {}", side, style));
  }
}

// A band of three voxels on either side of a sphere.
void write_sphere(const std::filesystem::path& path, int radius) {
  constexpr float band = 3;
  NanoVdbBuilder builder(NanoVdbBuilder::header_for("sphere", 1, vdb::GridClass::level_set, 1),
                         &band);
  std::vector<std::pair<glm::ivec3, NanoVdbBuilder::Leaf>> leaves;
  const int reach = (radius + 16) / 8 * 8;
  for (int x = -reach; x < reach; x += 8) {
    for (int y = -reach; y < reach; y += 8) {
      for (int z = -reach; z < reach; z += 8) {
        const glm::vec3 low(x, y, z);
        const glm::vec3 nearest = glm::clamp(glm::vec3(0), low, low + 7.0F);
        if (glm::length(nearest) < radius + band &&
            glm::length(glm::max(-low, low + 7.0F)) > radius - band)
          leaves.emplace_back(low, builder.add_leaf(low));
      }
    }
  }
  parallel_for(std::ssize(leaves), 256, [&](int64_t begin, int64_t end) {
    for (const auto& [first, leaf] : std::span(leaves).subspan(begin, end - begin)) {
      for (int32_t i = 0; i < vdb::entry_count(vdb::leaf); ++i) {
        const float distance = std::clamp(
            glm::length(glm::vec3(first + vdb::corner_of(vdb::leaf, i))) - radius, -band, band);
        std::memcpy(leaf.values + i * sizeof distance, &distance, sizeof distance);
        leaf.active_mask[i / 8] |= std::byte{std::abs(distance) < band} << i % 8;
      }
    }
  });
  std::ofstream file(path, std::ios::binary);
  builder.write([&](std::span<const std::byte> bytes) {
    file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  });
}

void level_set(Bench& bench) {
  const TemporaryPath file(".nvdb");
  write_sphere(file.path, bench.device().is_cuda() ? 1155 : 240);
  const InputFile input(file.path);
  std::vector<std::byte> piece(16 << 20);
  const Spread reading = bench.time_ms(3, [&] {
    for (int64_t at = 0; at < input.size_bytes(); at += std::ssize(piece))
      input.read(at, std::span(piece).first(std::min(std::ssize(piece), input.size_bytes() - at)));
  });
  int opened = 0;
  const Spread opening = bench.time_ms(3, [&] {
    bench.run(fmt::format("open {} --as sphere{}", quote(file.path.string()), ++opened));
  });
  bench.report({.name = fmt::format("open a cached .nvdb of {}, over reading it",
                                    format_bytes(input.size_bytes())),
                .unit = "×",
                .value = opening.times(1 / reading.median),
                .goal = bench.on_gpu(Goal::at_most(1.5)),
                .note = fmt::format("{:.0f} ms; one thread reads it in {:.0f} ms", opening.median,
                                    reading.median)});
  const int64_t voxels = bench.run("show sphere1\ngrid stats")["active_voxels"];
  time_orbit(bench, fmt::format("frame, a level set of {} active voxels", format_count(voxels)), 6);
  time_coarse_picture(bench, "that level set");
}

// In no order, which is the worst for a cache.
void point_cloud(Bench& bench) {
  const int64_t count = bench.device().is_cuda() ? 100'000'000 : 1'000'000;
  put_floats(bench, "cloud", {count, 3},
             [](int64_t flat) { return static_cast<float>(scrambled(flat)) * 0x1p-32F; });
  bench.run("show cloud --view points\ndisplay cloud --color-by 1");
  time_orbit(bench, fmt::format("frame, {} points", format_count(count)), 10);
}

}  // namespace

void add_volume_benchmarks(std::vector<Benchmark>& all) {
  all.insert(all.end(), {{"volumes/dense", dense_volume},
                         {"volumes/level-set", level_set},
                         {"volumes/points", point_cloud}});
}

}  // namespace gridscope
