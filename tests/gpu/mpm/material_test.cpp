// Each material's stress and yield surface, against formulas in the principal stretches.
#include <glm/exponential.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <gtest/gtest.h>

#include <random>

#include "gpu/mpm/physics/stress.hpp"

namespace gridscope {
namespace {

using enum MaterialModel;

// F = left · diag(stretches) · right, so that the stress is diagonal in the axes of `left`.
class Materials : public testing::Test {
 protected:
  glm::dvec3 random_stretches(double spread) {
    std::uniform_real_distribution<double> stretch(1 - spread, 1 + spread);
    return {stretch(random_), stretch(random_), stretch(random_)};
  }

  Particle<3> deformed(glm::dvec3 stretches) {
    left_ = random_rotation();
    const glm::dmat3 diagonal(glm::scale(glm::dmat4(1), stretches));
    return {.deformation = glm::mat3(left_ * diagonal * random_rotation()),
            .velocity_gradient = glm::mat3(0)};
  }

  // Of the latest particle, in the order of its stretches.
  glm::dvec3 principal(const glm::mat3& tensor) const {
    const glm::dmat3 turned = glm::transpose(left_) * glm::dmat3(tensor) * left_;
    const glm::dvec3 diagonal(turned[0][0], turned[1][1], turned[2][2]);
    EXPECT_LT(std::hypot(turned[0][1], turned[0][2], turned[1][2]),
              1 + 1e-4 * glm::length(diagonal));
    return diagonal;
  }

  glm::dvec3 stress_after_yielding(const MaterialLaw& law, Particle<3>& particle) const {
    const glm::dvec3 stress = principal(kirchhoff_stress(law, particle, true));
    // The F that is left must give that stress by itself.
    EXPECT_LT(glm::distance(principal(kirchhoff_stress(law, particle, false)), stress),
              1 + 1e-4 * glm::length(stress));
    return stress;
  }

 private:
  glm::dmat3 random_rotation() {
    const double angle = 3 * random_stretches(1).x;
    return {glm::rotate(glm::dmat4(1), angle, random_stretches(1) - 1.0)};
  }

  std::mt19937 random_{7};
  glm::dmat3 left_{1};
};

// The default material has E = 1e5 Pa and a Poisson's ratio of 0.3.
constexpr double mu = 1e5 / 2.6;
constexpr double lambda = 1e5 * 0.3 / (1.3 * 0.4);
constexpr int trials = 200;

MaterialLaw law(const Material& material) { return law_of(material, 3, 0.01); }
double pressure_of(glm::dvec3 stress) { return -(stress.x + stress.y + stress.z) / 3; }
double shear_of(glm::dvec3 stress) { return glm::length(stress + pressure_of(stress)); }
double largest(glm::dvec3 v) { return std::max({v.x, v.y, v.z}); }

glm::dvec3 hencky_stress(glm::dvec3 stretches) {
  const glm::dvec3 strain = glm::log(stretches);
  return 2 * mu * strain + lambda * (strain.x + strain.y + strain.z);
}

TEST_F(Materials, CorotatedNeedsNoDecompositionEvenWhenInverted) {
  for (int trial = 0; trial < trials; ++trial) {
    glm::dvec3 s = random_stretches(0.6);
    if (trial % 4 == 0) s.z = -0.1;
    const double volume = s.x * s.y * s.z;
    const glm::dvec3 expected = 2 * mu * (s - 1.0) * s + lambda * (volume - 1) * volume;
    Particle<3> particle = deformed(s);
    EXPECT_LT(glm::distance(stress_after_yielding(law({}), particle), expected), 1e-4 * mu);
  }
}

TEST_F(Materials, StressIsTheSlopeOfTheEnergy) {
  for (const MaterialModel model : {corotated, neo_hookean, fluid, sand, snow}) {
    const MaterialLaw constants = law({.model = model});
    const glm::dvec3 s(0.8, 1.1, 0.9);
    const glm::dvec3 nudge(0.005, 0, 0);
    const double slope = (elastic_energy_density(constants, deformed(s + nudge)) -
                          elastic_energy_density(constants, deformed(s - nudge))) /
                         (2 * nudge.x);
    Particle<3> particle = deformed(s);
    const double stress = principal(kirchhoff_stress(constants, particle, false)).x;
    EXPECT_NEAR(stress, slope * s.x, 2e-3 * std::abs(stress)) << static_cast<int>(model);
  }
}

TEST_F(Materials, AFluidBearsPressureAndViscousShearOnly) {
  const MaterialLaw syrup = law({.model = fluid, .viscosity = 20});
  Particle<3> squeezed = deformed({0.5, 1.8, 1});
  EXPECT_LT(glm::distance(stress_after_yielding(syrup, squeezed), glm::dvec3(1e5 * std::log(0.9))),
            1);
  Particle<3> sheared = deformed({1.2, 1, 1});
  sheared.velocity_gradient[1][0] = 3;
  const glm::mat3 stress = kirchhoff_stress(syrup, sheared, true);
  EXPECT_EQ(stress[0][0], 0);
  EXPECT_NEAR(stress[0][1] / glm::determinant(sheared.deformation), 20 * 3, 1e-3);
}

TEST_F(Materials, SandStaysInTheConeOfItsFrictionAngle) {
  const MaterialLaw grains = law({.model = sand, .friction_angle = 30});
  // Mohr-Coulomb: in triaxial compression at 30°, one stress is three times the other two.
  Particle<3> crushed = deformed({0.95, 1.024, 1.024});
  const glm::dvec3 limit = stress_after_yielding(grains, crushed);
  EXPECT_NEAR(limit.x / limit.y, 3, 0.01);
  const double slope = shear_of(limit) / pressure_of(limit);
  for (int trial = 0; trial < trials; ++trial) {
    const glm::dvec3 s = random_stretches(0.05);
    Particle<3> particle = deformed(s);
    const glm::dvec3 stress = stress_after_yielding(grains, particle);
    const double pressure = std::max(pressure_of(hencky_stress(s)), 0.0);
    EXPECT_NEAR(pressure_of(stress), pressure, 1);
    EXPECT_NEAR(shear_of(stress), std::min(shear_of(hencky_stress(s)), slope * pressure), 2);
  }
}

TEST_F(Materials, SnowYieldsPastItsCriticalStretchesAndHardens) {
  const glm::dvec3 elastic(0.975, 1.0075, 1);
  Particle<3> particle = deformed({0.9, 1.02, 1});
  const double packing = 0.9 * 1.02 / (elastic.x * elastic.y);
  const glm::dvec3 expected = hencky_stress(elastic) * std::exp(10 * (1 - packing));
  EXPECT_LT(glm::distance(stress_after_yielding(law({.model = snow}), particle), expected), 1);
}

TEST_F(Materials, CamClayStaysInItsEllipseWhichGrowsAsItCompacts) {
  const Material clay{.model = cam_clay, .friction_angle = 30, .hardening = 0};
  // The critical state line at 30° is q = 1.2 p, with q = √(3/2) times the deviator's norm.
  const auto radius = [&](glm::dvec3 stress) {
    const double half = clay.yield_pressure / 2;
    return std::hypot(pressure_of(stress) - half, std::sqrt(1.5) * shear_of(stress) / 1.2) / half;
  };
  for (int trial = 0; trial < trials; ++trial) {
    const glm::dvec3 s = random_stretches(0.01) - 0.003;
    Particle<3> particle = deformed(s);
    EXPECT_NEAR(radius(stress_after_yielding(law(clay), particle)),
                std::min(radius(hencky_stress(s)), 1.0), 1e-3);
  }
  const MaterialLaw hardening = law({.model = cam_clay});
  Particle<3> particle = deformed(glm::dvec3(0.98));
  const double first = pressure_of(stress_after_yielding(hardening, particle));
  particle.deformation *= 0.98F;
  EXPECT_NEAR(first, 2e3, 1);
  EXPECT_GT(pressure_of(stress_after_yielding(hardening, particle)), 1.3 * first);
}

TEST_F(Materials, RankineCapsTheLargestStressAtItsStrength) {
  for (int trial = 0; trial < trials; ++trial) {
    const glm::dvec3 s = random_stretches(0.03);
    Particle<3> particle = deformed(s);
    EXPECT_NEAR(largest(stress_after_yielding(law({.model = rankine}), particle)),
                std::min(largest(hencky_stress(s)), 1e3), 1);
  }
}

TEST_F(Materials, RankineSoftensAsItOpensAndBreaksWhenNoStrengthIsLeft) {
  const MaterialLaw chalk = law({.model = rankine, .softening = 10});
  Particle<3> particle = deformed({1.06, 1, 1});
  kirchhoff_stress(chalk, particle, true);
  const double left = 1 - 10 * particle.plastic;
  EXPECT_NEAR(left, 0.5, 0.1);
  EXPECT_NEAR(largest(stress_after_yielding(chalk, particle)), 1e3 * left, 1);
  EXPECT_FALSE(particle.tag.broken);
  particle.deformation *= 1.03F;
  kirchhoff_stress(chalk, particle, true);
  EXPECT_TRUE(particle.tag.broken);
}

TEST_F(Materials, AParticleBreaksJustPastItsMaximumStressAndThenBearsNoTension) {
  const glm::dvec3 s(1.05, 1, 1);
  const double cauchy = (2 * mu + lambda) * 0.05;
  for (const double share : {1.01, 0.99}) {
    const MaterialLaw brittle = law({.max_stress = share * cauchy});
    Particle<3> particle = deformed(s);
    kirchhoff_stress(brittle, particle, true);
    EXPECT_EQ(particle.tag.broken, share < 1);
    particle.deformation = deformed({1.01, 1, 1}).deformation;
    EXPECT_EQ(largest(stress_after_yielding(brittle, particle)) > 1, share > 1);
  }
}

}  // namespace
}  // namespace gridscope
