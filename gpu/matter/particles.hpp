// How particles lie in device memory, and the view through which kernels and pictures read them.
#pragma once

#include <glm/mat3x3.hpp>

#include "gpu/grid/block_table.hpp"

namespace gridscope {

// A particle's material, flags and home block in one word.
struct ParticleTag {
  uint32_t material : 8;
  uint32_t failed : 1;  // set aside: it turned non-finite, ran away or left the range of keys
  uint32_t broken : 1;  // its material's maximum stress was passed; it carries no tension
  uint32_t header : 22;
};
// The header of a particle added since the last rebuild. It is also the most blocks of a grid.
inline constexpr uint32_t homeless = (1 << 22) - 1;

// Attributes in groups of 32, so that a warp reads each with one access. Matrices are column by
// column. 2D uses the same layout, with z = 0 and the third row and column of F as in the identity.
inline constexpr int particle_group_size = 32;
struct ParticleGroup {
  template <class T>
  using Lanes = T[particle_group_size];
  Lanes<float> position[3];     // m
  Lanes<float> deformation[9];  // F, its elastic part
  Lanes<float> volume;          // at rest, m³ (m² in 2D)
  Lanes<ParticleTag> tag;
  Lanes<float> plastic;  // the material's own state; 0 at rest
  Lanes<uint32_t> id;
  Lanes<float> velocity[3];           // m/s
  Lanes<float> velocity_gradient[9];  // APIC's affine term C, 1/s
};
inline constexpr int particle_bytes = 112;
static_assert(sizeof(ParticleGroup) == particle_bytes * particle_group_size);
inline constexpr const char* particle_group_type =
    "struct { float position[3][32]; float deformation[9][32]; float volume[32]; uint tag[32]; "
    "float plastic[32]; uint id[32]; float velocity[3][32]; float velocity_gradient[9][32]; }";

// The particles ordered under one block, which is their home. They reach only its tile: the
// 2 × 2 (× 2) blocks that have it as their lowest corner.
struct alignas(8) HomeBlock {
  int32_t first_particle;
  int32_t particle_count;
  int32_t tile_headers[8];  // x fastest; defined where there are particles
};
inline constexpr const char* home_block_type =
    "struct { int first_particle; int particle_count; int tile_headers[8]; }";

// A particle's place changes whenever the grid is rebuilt; its id never does. Ids count from 0 in
// the order in which particles were added.
struct ParticleView {
  ParticleGroup* groups = nullptr;
  int32_t count = 0;           // with the failed ones
  HomeBlock* homes = nullptr;  // by header id of the next grid

  GS_HD int32_t lane_count() const {
    return (count + particle_group_size - 1) & -particle_group_size;
  }
  GS_HD ParticleGroup& group(int32_t place) const { return groups[place >> 5]; }
  GS_HD static int lane(int32_t place) { return place & (particle_group_size - 1); }

  GS_HD uint32_t id(int32_t place) const { return group(place).id[lane(place)]; }
  GS_HD ParticleTag tag(int32_t place) const { return group(place).tag[lane(place)]; }
  GS_HD int material(int32_t place) const { return tag(place).material; }
  GS_HD bool failed(int32_t place) const { return tag(place).failed != 0; }
  // The header id of its home in the next grid.
  GS_HD int32_t header(int32_t place) const {
    const ParticleTag own = tag(place);
    return own.failed || own.header == homeless ? no_header : static_cast<int32_t>(own.header);
  }
  GS_HD float volume(int32_t place) const { return group(place).volume[lane(place)]; }
  GS_HD float plastic(int32_t place) const { return group(place).plastic[lane(place)]; }
  GS_HD glm::vec3 position(int32_t place) const { return vector(group(place).position, place); }
  GS_HD glm::vec3 velocity(int32_t place) const { return vector(group(place).velocity, place); }
  GS_HD glm::mat3 deformation(int32_t place) const {
    return matrix(group(place).deformation, place);
  }
  GS_HD glm::mat3 velocity_gradient(int32_t place) const {
    return matrix(group(place).velocity_gradient, place);
  }

 private:
  GS_HD static glm::vec3 vector(const ParticleGroup::Lanes<float>* rows, int32_t place) {
    return {rows[0][lane(place)], rows[1][lane(place)], rows[2][lane(place)]};
  }
  GS_HD static glm::mat3 matrix(const ParticleGroup::Lanes<float>* rows, int32_t place) {
    return {vector(rows, place), vector(rows + 3, place), vector(rows + 6, place)};
  }
};

// Whether adding so many particles to so many must cost only their own work, as one of hundreds of
// bodies would otherwise pay for all the others.
inline bool is_small_addition(int64_t particles, int64_t added) {
  constexpr int64_t few = 4096;
  return particles > few && added < particles / 8;
}

}  // namespace gridscope
