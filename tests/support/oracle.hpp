// A plain reference for the granular solver: every pair, in double precision, with no lists, sharing no
// code with the kernels. A tank counts as five planes, so spheres must stay inside it. It knows no other walls,
// no motions and no [[pairs]].
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sim/solvers/dem/sphere_system.hpp"

namespace talus {

// Counts the pairs that overlap by more than `margin`.
Census count_contacts(const Scene& scene, const std::vector<Sphere>& spheres, double large_radius, double margin);

class Oracle {
public:
    // The scene must have a step.
    explicit Oracle(Scene scene);

    // Velocity Verlet.
    void step();
    const std::vector<Sphere>& spheres() const { return spheres_; }

private:
    struct Memory {
        Vec3 slide{};
        Vec3 roll{};  // radians
        double twist = 0;
    };
    using Springs = std::map<std::pair<std::size_t, std::size_t>, Memory>;

    void compute_forces(double advance);
    void push(std::size_t i, std::size_t j, const Sphere& other, const Vec3& apart, double advance, Springs& kept);
    void kick();

    Scene scene_;
    double step_;
    std::vector<Sphere> spheres_;
    std::vector<Vec3> forces_;
    std::vector<Vec3> torques_;
    Springs springs_;
};

}  // namespace talus
