// The kernel that turns what each pixel sees into its colour, over the backdrop.
#pragma once

#include "gpu/world/draw_kernels.hpp"
#include "gpu/world/points.hpp"
#include "gpu/world/region.hpp"
#include "gpu/world/sheet_shader.hpp"
#include "gpu/world/volume_look.hpp"

namespace gridscope {

// For each run of pixels in a row: one pixel on a card, and many on a CPU.
struct ShadeWorld {
  Region region;
  int run;
  LineCanvas canvas;
  Lighting lighting;
  Plane floor;
  Sheet sheet;
  Scenery scenery;
  ParticleLook particles;
  BlockLook blocks;
  BlockStyle block_style;
  NodeLook nodes;
  float pen_width;
  FogLayer fog;
  PointCloud points;
  ColorScale point_scale;

  GS_HD int runs_per_row() const { return (region.width + run - 1) / run; }

  GS_HD void operator()(int64_t i) const {
    const int y = static_cast<int32_t>(i) / runs_per_row();
    const int left = (static_cast<int32_t>(i) - y * runs_per_row()) * run;
    SheetShader shader{sheet, blocks, nodes, scenery, block_style == BlockStyle::solid};
    for (int x = left; x < std::min(left + run, region.width); ++x) {
      const Ray ray = lens().ray(x + 0.5F, y + 0.5F);
      const SheetSample layer = sheet.plane.exists() ? sheet_at(shader, x, y) : SheetSample{};
      Pixel& pixel = region.at(x, y);
      const Rgba backdrop = shadowed(pixel.color, ray);
      const Pixel haze = fog.at(x, y);
      if (layer.depth != infinitely_far || !is_blank(x, y)) {
        pixel = shade(x, y, ray, layer, backdrop, haze);
      } else {
        pixel = {haze.color == 0 ? backdrop
                                 : packed(FogLayer::over(haze.color, unpacked(backdrop)))};
      }
    }
  }

 private:
  GS_HD const Lens& lens() const { return canvas.lines.lens; }
  GS_HD int sample_count() const { return canvas.samples * canvas.samples; }
  GS_HD glm::ivec2 sample_of(int x, int y, int number) const {
    return {x * canvas.samples + (number & 1), y * canvas.samples + (number >> 1)};
  }
  GS_HD Sighting seen_at(glm::ivec2 sample) const { return {canvas.solids.at(sample.x, sample.y)}; }

  // Seen at a slant, its cells have jagged edges, so it is then sampled as the solids are.
  GS_HD SheetSample sheet_at(SheetShader& shader, int x, int y) const {
    const int count = lens().flat ? 1 : sample_count();
    SheetSample mean;
    for (int i = 0; i < count; ++i) {
      const glm::vec2 at =
          count == 1 ? glm::vec2(x, y) + 0.5F : (glm::vec2(sample_of(x, y, i)) + 0.5F) / 2.0F;
      const Ray ray = lens().ray(at.x, at.y);
      const float depth = sheet.plane.depth_along(ray);
      const SheetSample sample =
          depth == infinitely_far
              ? SheetSample{}
              : shader.at(ray.at(depth), depth, lens().pixels_per_metre(depth) / pen_width);
      if (count == 1) return sample;
      mean.depth = std::min(mean.depth, sample.depth);
      mean.fill.add(sample.fill, 1.0F / count);
      mean.border.add(sample.border, 1.0F / count);
    }
    return mean;
  }

  GS_HD bool is_blank(int x, int y) const {
    uint64_t all = canvas.lines.at(x, y);
    for (int i = 0; i < sample_count(); ++i) all &= seen_at(sample_of(x, y, i)).word;
    return all == blank_word;
  }

  GS_HD Rgba shadowed(Rgba backdrop, const Ray& ray) const {
    const uint32_t floor_share = channel_of(backdrop, 3);
    const bool may_be_shaded =
        floor_share > 24 && lighting.shadows.words != nullptr && floor.height_of(ray.origin) > 0;
    const float shadow = may_be_shaded ? 1 - lighting.exposure(ray.at(floor.depth_along(ray))) : 0;
    if (shadow > 0)
      backdrop = mix(backdrop, 0, shadow * scenery.shadow_strength * floor_share / 255);
    return with_alpha(backdrop, 255);
  }

  GS_HD Pixel shade(int x, int y, const Ray& ray, const SheetSample& layer, Rgba backdrop,
                    Pixel haze) const {
    glm::vec3 sum(0);
    glm::vec3 color(0);
    Sighting last;
    float nearest = infinitely_far;
    for (int i = 0; i < sample_count(); ++i) {
      const Sighting seen = seen_at(sample_of(x, y, i));
      if (i == 0 || !seen.same_thing(last)) {
        color =
            seen.word == blank_word ? unpacked(backdrop) : solid_color(seen, sample_of(x, y, i));
        color = with_sheet(color, layer, seen.depth());
      }
      last = seen;
      nearest = std::min(nearest, seen.depth());
      sum += color;
    }
    color = sum * (1.0F / sample_count());
    Wash line = line_at(x, y, ray, layer);
    if (haze.color != 0) {
      // Fog lies behind a slice, and shows only where that has gaps.
      color = glm::mix(FogLayer::over(haze.color, color), color, layer.fill.opacity);
      if (LineSample{canvas.lines.at(x, y)}.depth() > haze.depth)
        line.opacity *= 1 - channel_of(haze.color, 3) / 255.0F;
    }
    color = line.over(color);
    const bool has_relief = !lens().flat && nearest < layer.depth;
    return {packed(color), has_relief ? nearest : 0};
  }

  GS_HD glm::vec3 with_sheet(glm::vec3 color, const SheetSample& layer, float depth) const {
    if (layer.depth < depth) return layer.border.over(layer.fill.over(color));
    if (!lens().flat) return color;
    return Wash{layer.border.color, 0.3F * layer.border.opacity}.over(color);
  }

  GS_HD Wash line_at(int x, int y, const Ray& ray, const SheetSample& layer) const {
    const LineSample line{canvas.lines.at(x, y)};
    if (line.word == blank_word) return {};
    const bool under_floor = floor.exists() && line.depth() > 1.003F * floor.depth_along(ray);
    const float veil =
        line.depth() > layer.depth + 0.5F * blocks.grid.cell_width ? 1 - layer.fill.opacity : 1;
    // Arrows would be lost on nodes of their own colour.
    const bool on_node = line.color() == scenery.arrow && layer.fill.opacity > 0.99F;
    return {on_node ? ink_on(layer.fill.color) : line.color(),
            line.opacity() * veil * (under_floor && layer.depth == infinitely_far ? 0.25F : 1)};
  }

  GS_HD glm::vec3 solid_color(Sighting seen, glm::ivec2 sample) const {
    const Ray ray = canvas.solids.lens.ray(sample.x + 0.5F, sample.y + 0.5F);
    const glm::vec3 point = ray.at(seen.depth());
    const auto index = static_cast<int32_t>(seen.index());
    const BlockGrid& grid = blocks.grid;
    switch (seen.kind()) {
      case Sighting::Kind::particle:
        return particle_color(index, point, sample);
      case Sighting::Kind::collider:
        return collider_color(unpacked_normal(seen.index()), point, ray);
      case Sighting::Kind::surface: {
        const VolumeHit hit{seen.index()};
        return lighting.lit(
            hit.shade() == VolumeHit::above ? scenery.surface_above : scenery.surface_below,
            point + lift(hit.normal()), hit.normal(), 0.12F);
      }
      case Sighting::Kind::voxel:
        return voxel_color({seen.index()}, point, seen.depth());
      case Sighting::Kind::point:
        return point_color(seen.index(), sample);
      case Sighting::Kind::block: {
        const Bounds box = solid_box_of(grid, blocks.key_at(index), sheet.plane);
        return box_color(blocks.tint(index, scenery).color, box, point, seen.depth());
      }
      default: {
        const ListedNode node = listed_node(grid, seen.index());
        return box_color(nodes.color(nodes.field.value(node.place), scenery),
                         grid.box_of_nodes(node.at, glm::ivec3(1)), point, seen.depth());
      }
    }
  }

  // Its edges fade with its size, as a node's do.
  GS_HD glm::vec3 voxel_color(VolumeHit hit, glm::vec3 point, float depth) const {
    const float width = blocks.grid.cell_width;
    const glm::vec3 inside =
        (0.5F - glm::abs(point / width - glm::round(point / width))) + glm::abs(hit.normal());
    const float pixels = width * lens().pixels_per_metre(depth) / pen_width;
    const float to_edge = std::min(std::min(inside.x, inside.y), inside.z) * pixels;
    const Rgba color = hit.color(nodes.scale);
    return glm::mix(unpacked(color),
                    lighting.lit(color, point + lift(hit.normal()), hit.normal(), 0), 0.7F) *
           (1 - 0.4F * ramp(3, 14, pixels) * std::clamp(1 - to_edge, 0.0F, 1.0F));
  }

  GS_HD glm::vec3 point_color(uint32_t number, glm::ivec2 sample) const {
    const Rgba color = points.colors.first != nullptr ? point_scale(points.colors.at(number))
                                                      : scenery.surface_below;
    const glm::vec3 position = points.drawn_at(number);
    const glm::vec3 center = canvas.solids.lens.project(position);
    const float reach = canvas.solids.sphere_pixels(points.radius, center.z);
    const glm::vec2 aside = (glm::vec2(sample) + 0.5F - glm::vec2(center)) / reach;
    const glm::vec3 normal = lens().right * aside.x + lens().down * aside.y -
                             lens().forward * std::sqrt(std::max(0.0F, 1 - glm::dot(aside, aside)));
    return glm::mix(unpacked(color), lighting.lit(color, position, normal, 0.15F),
                    0.6F * ramp(1, 5, reach / canvas.samples));
  }

  GS_HD glm::vec3 particle_color(int32_t place, glm::vec3 point, glm::ivec2 sample) const {
    const glm::vec3 position = particles.particles.position(place);
    const glm::vec3 center = canvas.solids.lens.project(position);
    const float radius = particles.size.radius(particles.particles.volume(place));
    const float reach = canvas.solids.sphere_pixels(radius, center.z);
    const glm::vec2 aside = (glm::vec2(sample) + 0.5F - glm::vec2(center)) / reach;
    const glm::vec3 own = lens().right * aside.x + lens().down * aside.y -
                          lens().forward * std::sqrt(std::max(0.0F, 1 - glm::dot(aside, aside)));
    // The shading of a sphere only a few pixels wide would be noise, so the body's takes over.
    const float roundness = 0.1F + 0.6F * ramp(1, 9, reach / canvas.samples);
    const glm::vec3 body =
        lens().flat ? -lens().forward : body_normal(position, radius, center, reach);
    return lighting.lit(particles.color(place, blocks.grid, scenery), point,
                        glm::normalize(glm::mix(body, own, roundness)), 0.2F);
  }

  // Of the surface that a particle forms with those seen around it.
  GS_HD glm::vec3 body_normal(glm::vec3 position, float radius, glm::vec2 center,
                              float reach) const {
    const auto arm = [&](float across, float down) {
      const glm::ivec2 last(canvas.solids.width - 1, canvas.solids.height - 1);
      const glm::ivec2 at(center + glm::vec2(across, down) * (3.4F * reach));
      const Sighting seen = seen_at(glm::clamp(at, glm::ivec2(0), last));
      if (seen.kind() != Sighting::Kind::particle) return glm::vec3(0);
      const glm::vec3 to =
          particles.particles.position(static_cast<int32_t>(seen.index())) - position;
      return glm::dot(to, to) < 300 * radius * radius ? to : glm::vec3(0);
    };
    const glm::vec3 normal = glm::cross(arm(0, 1) - arm(0, -1), arm(1, 0) - arm(-1, 0));
    return glm::normalize(normal - lens().forward * (radius * radius));
  }

  GS_HD glm::vec3 collider_color(glm::vec3 normal, glm::vec3 point, const Ray& ray) const {
    if (lens().flat) {
      const float stripes = std::abs(point.x - point.y) * lens().focal / (11 * pen_width);
      const float phase = stripes - static_cast<float>(static_cast<int64_t>(stripes));
      return glm::mix(unpacked(scenery.floor), unpacked(scenery.collider),
                      0.3F * std::max(0.0F, 1 - 7 * std::abs(phase - 0.5F)));
    }
    if (glm::dot(normal, ray.direction) > 0) normal = -normal;
    // Ruled where blocks meet, as the floor is, which shows the shape of a smooth surface.
    const glm::vec3 size = glm::vec3(blocks.grid.side) * blocks.grid.cell_width;
    const float scale = lens().pixels_per_metre(lens().depth_of(point)) / pen_width;
    const glm::vec3 across = (point + blocks.grid.cell_width / 2) / size;
    const glm::vec3 away = glm::abs(across - glm::round(across)) * size * scale /
                           glm::sqrt(glm::max(1.0F - normal * normal, 1e-12F));
    const float line = std::max(0.0F, 1 - std::min(away.x, away.z)) * ramp(5, 24, size.x * scale);
    return lighting.lit(mix(scenery.collider, scenery.collider_line, 0.3F * line),
                        point + lift(normal), normal, 0.06F);
  }

  GS_HD glm::vec3 box_color(Rgba color, const Bounds& box, glm::vec3 point, float depth) const {
    const glm::vec3 arm = point - box.center();
    const glm::vec3 inside = box.size() / 2.0F - glm::abs(arm);
    const int axis = inside.x < std::min(inside.y, inside.z) ? 0 : (inside.y < inside.z ? 1 : 2);
    const glm::vec3 normal = unit_axis(axis) * glm::sign(arm);
    const glm::vec3 in_face = inside + unit_axis(axis) * 1e30F;
    const float scale = lens().pixels_per_metre(depth) / pen_width;
    const float to_edge = std::min(std::min(in_face.x, in_face.y), in_face.z) * scale;
    const float edge = ramp(3, 14, box.size().x * scale) * std::clamp(1 - to_edge, 0.0F, 1.0F);
    // Much of it is the colour itself, which is to be read against the legend.
    return glm::mix(unpacked(color), lighting.lit(color, point + lift(normal), normal, 0), 0.7F) *
           (1 - 0.4F * edge);
  }

  // Keeps a smooth surface out of its own shadow.
  GS_HD glm::vec3 lift(glm::vec3 normal) const {
    return normal * (1.2F / lighting.shadows.lens.focal);
  }
};

}  // namespace gridscope
