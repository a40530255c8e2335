// All cloths of a scene as one mesh, with its masses, elements, and the steps that they are stable at.
#pragma once

#include "kernels/solvers/cloth/fabric.cl"
#include "sim/geometry/shape/incidence.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

// The share of an overlap that a stop undoes in each step of what it holds.
inline constexpr double stop_recovery = 0.25;

using Edge = std::array<std::uint32_t, 2>;

struct Fabric {
    explicit Fabric(const Scene& scene);

    std::uint32_t count() const { return static_cast<std::uint32_t>(rest.vertices.size()); }
    bool is_gone(std::uint32_t vertex) const { return gone[cloth_of[vertex]] != 0; }
    // Its vertices stay where they are, and touch nothing.
    void remove(std::size_t cloth);
    // Whether two edges or fewer join them.
    bool are_near_neighbours(std::uint32_t a, std::uint32_t b) const;

    Mesh rest;
    std::vector<std::uint32_t> first_vertex;  // of each cloth, and then the end
    std::vector<std::uint16_t> cloth_of;
    std::vector<std::uint32_t> gone;  // for each cloth, whether it has left the world
    std::vector<double> masses;
    std::vector<float> inverse_masses;  // 0 where it is pinned
    std::vector<std::uint8_t> on_rim;
    std::vector<Edge> edges;  // ascending
    Incidence edges_at;
    Incidence triangles_at;
    std::vector<kernels::Membranes> membranes;
    std::vector<kernels::Hinges> hinges;  // empty if nothing resists bending
    double longest_edge = 0;
    double thinnest = HUGE_VAL;  // against cloth
    double thickest = 0;
    double quantum = 0;
    // The fastest vibrations have no more than these angular frequencies.
    double stretch_rate = 0;
    double bend_rate = 0;

    double longest_substep() const;
    double elastic_energy(std::span<const Vec3> positions) const;
};

}  // namespace talus
