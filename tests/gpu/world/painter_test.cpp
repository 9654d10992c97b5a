#include "gpu/world/memory_picture.hpp"
#include "tests/gpu/world/world_fixture.hpp"

namespace gridscope {
namespace {

using Kind = WorldPick::Kind;
class WorldPainterTest : public WorldFixture {};

bool same_bytes(const std::vector<Pixel>& a, const std::vector<Pixel>& b) {
  return std::memcmp(a.data(), b.data(), a.size() * sizeof(Pixel)) == 0;
}

TEST_P(WorldPainterTest, ShowsTheNearFaceOfABodyAtItsDepth) {
  simulate(3);
  look_at(world, {.fitted = false, .distance = 4, .yaw_degrees = 0, .pitch_degrees = 0});
  shot.display.blocks = BlockColoring::off;
  paint();
  const Pixel middle = at({0, 0, 0.5});
  EXPECT_NEAR(middle.depth, 3.5, cell / 2);
  EXPECT_GT(channel_of(middle.color, 0), channel_of(middle.color, 2) + 40) << "jelly is coral";
  EXPECT_EQ(at({0.8, 0, 0.5}).depth, 0);
  EXPECT_LE(distance(pixels.front().color, colors.scenery.sky_top), 1);
}

TEST_P(WorldPainterTest, PaintsTheSamePictureEachTimeAndReadsBackOnlyRanges) {
  simulate(3, {{.position = {0, -0.6, 0}}}, {1, 0, 0});
  shot.display.arrows = "velocity";
  paint();
  const std::vector<Pixel> first = pixels;
  const int64_t before = device().downloaded_bytes();
  paint();
  EXPECT_TRUE(same_bytes(first, pixels));
  EXPECT_EQ(device().downloaded_bytes() - before, 160 + width * height * int64_t{sizeof(Pixel)});
}

TEST_P(WorldPainterTest, SkippingHiddenParticlesChangesNoSample) {
  simulate(3, {}, {3, 1, 0});
  paint();
  ParticlePainter particles;
  particles.measure(device(), world.particles, "");
  Scratch<uint64_t> memory;
  for (const double distance : {0.2, 0.4, 0.9, 1.5, 2.5, 4.0, 30.0}) {
    const Plane cut = distance == 2.5 ? Plane{unit_axis(0), 0.1F} : Plane{};
    look_at(world, {.fitted = false, .distance = distance, .yaw_degrees = distance * 40});
    const auto words = [&](const auto& draw) {
      const Canvas canvas{memory.blank(device(), int64_t{width} * height), width, height,
                          shot.lens};
      draw(canvas);
      return device().download_vector(canvas.words, canvas.count());
    };
    const std::vector<uint64_t> all = words([&](const Canvas& canvas) {
      for_each(device(), world.particles.count,
               SplatParticles{canvas, world.particles, colors.particles.size, cut});
    });
    EXPECT_LT(std::ranges::count(all, blank_word), width * height - 50);
    EXPECT_TRUE(all == words([&](const Canvas& canvas) {
                  particles.draw(device(), canvas, colors.particles, cut);
                }))
        << distance;
  }
}

TEST_P(WorldPainterTest, OneNanShowsInAPoolOfAnySize) {
  simulate(3);
  const float nan = NAN;
  device().upload(&simulation->grids().next.motion[70].mass, {.width_bytes = 4}, &nan);
  shot.display = {.nodes = "mass"};
  paint();
  EXPECT_EQ(colors.legend.back().swatches.back().first, "NaN");
  EXPECT_NEAR(colors.nodes.scale.high(), 1000 * cell * cell * cell, 1e-4);
  const Picture picture{device().allocate(int64_t{sizeof(Pixel)} * width * height), width, height};
  for (const glm::ivec2 size : {glm::ivec2(3, 2), glm::ivec2(40, 40), glm::ivec2(width, height)}) {
    paint_node_pool(device(), colors, ThemeName::dark, Region::whole(picture.view()),
                    Tiling::fitting(world.grid.blocks.slot_count, {0, 0}, size));
    pixels = device().download_vector(picture.view().pixels, picture.view().count());
    EXPECT_GT(count_near(palette_of(ThemeName::dark).nan, 0), 0) << size.x;
  }
}

TEST_P(WorldPainterTest, PicksTheNearestParticleUnderAPixel) {
  simulate(3);
  look_at(world, {.fitted = false, .distance = 3, .yaw_degrees = 0, .pitch_degrees = 0});
  // The lattice has 16 points an axis, x fastest.
  const WorldPick picked = pick((glm::vec3(9, 6, 15) + 0.5F) / 16.0F - 0.5F);
  EXPECT_EQ(picked.kind, Kind::particle);
  EXPECT_EQ(picked.particle, 9U + 16 * (6 + 16 * 15));
}

TEST_P(WorldPainterTest, PicksThroughWiresTheNearestBlockWithMass) {
  simulate(3);
  look_at(world, {.fitted = false, .distance = 20, .yaw_degrees = 0, .pitch_degrees = 0});
  shot.display.particles = ParticleColoring::off;
  const WorldPick picked = pick({-0.25, 0.2, 0.9});
  EXPECT_EQ(picked.kind, Kind::block);
  EXPECT_EQ(picked.at, glm::ivec3(-1, 0, 1));
  EXPECT_EQ(pick({4, 4, 0}).kind, Kind::nothing);
}

TEST_P(WorldPainterTest, ColoursFlatNodesByTheirFieldAndPicksThem) {
  simulate(2);
  shot.display = {.particles = ParticleColoring::off, .nodes = "mass"};
  paint();
  const double full = 1000 * cell * cell;
  EXPECT_NEAR(colors.nodes.scale.high(), full, 1e-4);
  EXPECT_LE(distance(at({-2 * cell, cell, 0}).color, colors.nodes.scale(full)), 1);
  EXPECT_LE(distance(at({4 * cell, cell, 0}).color, colors.nodes.scale(full / 2)), 1);
  EXPECT_LE(distance(at({6 * cell, cell, 0}).color, colors.scenery.zero_node), 1);
  const WorldPick picked = pick({-3 * cell, 2 * cell, 0});
  EXPECT_EQ(picked.kind, Kind::node);
  EXPECT_EQ(picked.at, glm::ivec3(-3, 2, 0));
}

TEST_P(WorldPainterTest, ASliceCutsAwayWhatIsInFrontFromEitherSide) {
  simulate(3);
  shot.display = {.nodes = "mass", .slice = SliceAxis::z, .slice_node = -1};
  for (const double yaw : {15.0, 195.0}) {
    look_at(world, {.fitted = false, .distance = 3, .yaw_degrees = yaw});
    paint();
    const glm::vec3 node = glm::dvec3(1, 2, -1) * cell;
    EXPECT_LE(distance(at(node).color, colors.nodes.scale(1000 * cell * cell * cell)), 1);
    EXPECT_EQ(pick(node).at, glm::ivec3(1, 2, -1));
  }
}

TEST_P(WorldPainterTest, ArrowsPointAlongTheirField) {
  simulate(2, {}, {0, 2, 0});
  shot.display = {
      .particles = ParticleColoring::off, .blocks = BlockColoring::off, .arrows = "velocity"};
  shot.lens = Lens::over_plane({.fitted = false, .zoom = 20 / cell}, 1, width, height);
  paint();
  EXPECT_NEAR(colors.longest_arrow, 2, 1e-4);
  EXPECT_GT(channel_of(at({0, 0.4 * cell, 0}).color, 0), 100U);
  EXPECT_LT(channel_of(at({0.4 * cell, 0.2 * cell, 0}).color, 0), 50U);
}

TEST_P(WorldPainterTest, DrawsEachShapeOfColliderWhereItIsNow) {
  const auto level = std::make_shared<HeightField>(HeightField{2, 2, {0, 0, 0, 0}});
  const auto sail = std::make_shared<TriangleMesh>(
      TriangleMesh{{{-0.3, -0.3, 0}, {0.3, -0.3, 0}, {0, 0.3, 0}}, {{0, 1, 2}}});
  using enum ColliderShape;
  simulate(3, {{.name = "a", .shape = sphere, .position = {-1.5, 0, 0}, .radius = 0.3},
               {.name = "b",
                .shape = box,
                .position = {1.5, 0, 0},
                .velocity = {0, 1, 0},
                .size = glm::dvec3(0.4)},
               {.name = "c", .shape = mesh, .position = {0, 1.2, 0}, .mesh = sail},
               {.name = "d",
                .shape = height_field,
                .position = {-1, -1.2, -1},
                .size = {2, 0, 2},
                .height_field = level}});
  world.time = 1;
  look_at(world, {.fitted = false, .distance = 8, .yaw_degrees = 0, .pitch_degrees = 0});
  paint();
  EXPECT_NEAR(at({-1.5, 0, 0.3}).depth, 7.7, 0.02);
  EXPECT_NEAR(at({1.5, 1, 0.2}).depth, 7.8, 0.01);
  EXPECT_EQ(at({1.5, 0, 0.2}).depth, 0);
  EXPECT_NEAR(at({0, 1.2, 0}).depth, 8, 0.01);
  EXPECT_NEAR(at({0, -1.2, 0}).depth, 8, 0.25);
}

TEST_P(WorldPainterTest, ABodyShadesTheFloor) {
  simulate(3, {{.position = {0, -0.7, 0}}});
  shot.display.blocks = BlockColoring::off;
  const auto brightness = [&] {
    paint();
    return channel_of(at({0.65, -0.7, -0.45}).color, 2);
  };
  const uint32_t shaded = brightness();
  shot.display.shadows = false;
  EXPECT_GT(brightness(), shaded + 15);
}

TEST_P(WorldPainterTest, MarksBlocksThatCameAndWent) {
  simulate(2, {}, {20, 0, 0});
  shot.display = {.particles = ParticleColoring::off,
                  .blocks = BlockColoring::change,
                  .block_style = BlockStyle::solid};
  bool saw_freed = false;
  bool saw_new = false;
  for (int i = 0; i < 60 && !(saw_freed && saw_new); ++i) {
    const int64_t rebuilds = simulation->clock().rebuilds;
    step(1);
    if (i > 2 && simulation->clock().rebuilds == rebuilds) continue;
    paint();
    const bool has_new = count_near(colors.scenery.added, 36) > 100;
    const bool has_freed = count_near(colors.scenery.freed, 40) > 100;
    if (simulation->clock().rebuilds == rebuilds) {
      EXPECT_FALSE(has_new || has_freed);
    }
    saw_new = saw_new || has_new;
    saw_freed = saw_freed || has_freed;
  }
  EXPECT_TRUE(saw_new);
  EXPECT_TRUE(saw_freed);
}

TEST_P(WorldPainterTest, SurvivesAnEyeInsideTheBodyAndEveryColouring) {
  simulate(3, {{.position = {0, -0.6, 0}}}, {1, 0, 0});
  look_at(world, {.fitted = false, .distance = 0.3});
  std::vector<Pixel> last(std::size_t{width} * height);
  for (int i = 1; i < 5; ++i) {
    shot.display = {
        .particles = ParticleColoring(i), .blocks = BlockColoring(i), .arrows = "velocity"};
    shot.smooth = false;
    paint();
    EXPECT_FALSE(same_bytes(last, pixels));
    EXPECT_EQ(colors.legend.size(), 3U);
    last = pixels;
  }
}

TEST_P(WorldPainterTest, TheHashPictureHasATileForEachBlock) {
  simulate(2);
  const BlockGrid& grid = world.grid.blocks;
  const Picture picture{device().allocate(int64_t{sizeof(Pixel)} * width * height), width, height};
  const Tiling tiling = Tiling::fitting(grid.table.capacity, {3, 5}, {width - 3, height - 5});
  paint_hash_table(device(), world.grid, ThemeName::dark, Region::whole(picture.view()), tiling);
  pixels = device().download_vector(picture.view().pixels, picture.view().count());

  const auto slots = device().download_vector(grid.table.slots, grid.table.capacity);
  for (int32_t slot = 0; slot < grid.table.capacity; ++slot) {
    const glm::ivec2 corner = tiling.corner_of(slot);
    ASSERT_EQ(tiling.slot_at(corner), slot);
    EXPECT_EQ(pixels.at(corner.y * width + corner.x).color == palette_of(ThemeName::dark).inactive,
              slots[slot].key == no_block);
  }
}

TEST(Tiling, FitsAnyNumberOfSlots) {
  for (const int64_t slots : {1, 63, 4096, 30001, 1 << 25}) {
    const Tiling tiling = Tiling::fitting(slots, {0, 0}, {200, 150});
    EXPECT_LE(tiling.corner_of(slots - 1).y + tiling.tile_pixels, 150) << slots;
  }
}

RUN_ON_EACH_DEVICE(WorldPainterTest);

}  // namespace
}  // namespace gridscope
