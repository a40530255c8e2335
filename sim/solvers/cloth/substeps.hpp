// The cloths' buffers, and the kernels that take them through the substeps of a round.
#pragma once

#include "scheduler/scan.hpp"
#include "sim/solvers/cloth/drag.hpp"
#include "sim/solvers/cloth/stops.hpp"

namespace talus {

// What acts on the cloths in a round.
struct ClothLoads {
    std::vector<ClothTouch*> springs;
    ClothStops stops;
    ClothDrag drag;
};

class ClothSubsteps {
public:
    ClothSubsteps(Executor& executor, Place place, const Fabric& fabric);

    // The balls are the nodes from this one on.
    std::uint32_t first_ball() const { return padded_; }

    // `held` is a vertex that keeps its velocity, or NONE. The springs get their stiffnesses.
    void load(const ClothRound& round, std::int64_t substeps, std::uint32_t held, std::span<const ClothBall> balls,
              const ClothLoads& loads);
    // `number` counts the substeps before these.
    void run(std::int64_t number, std::int64_t substeps, const Vec3& gravity);
    // Takes the vertices, the balls and the loads to the round's end. `borne` gets the impulses on pins, by cloth.
    void unload(std::span<Vec3> positions, std::span<Vec3> velocities, std::span<ClothBall> balls, ClothLoads& loads,
                std::span<Vec3> borne);

    // The bending forces that are being held.
    std::vector<kernels::VertexForce> held();
    void set_held(const std::vector<kernels::VertexForce>& held) { executor_.assign(held_, held); }

private:
    // For each vertex, its places among the tugs of elements.
    struct Gathering {
        Words first_row;
        Words rows;
        Buffer<kernels::VertexForce> vertex_forces;
    };

    Gathering gathering_of(std::span<const std::uint32_t> vertices, const char* name);
    void load_contacts(std::span<const kernels::VertexMotion> flights, std::span<const ClothBall> balls,
                       std::span<ClothTouch* const> touches);

    Executor& executor_;
    Place place_;
    const Fabric& fabric_;
    std::uint32_t padded_;
    kernels::ClothStep step_{};
    std::int64_t substeps_ = 0;
    double duration_ = 0;
    std::vector<std::uint32_t> pins_;
    Buffer<kernels::Membranes> membranes_;
    Buffer<kernels::Hinges> hinges_;
    Gathering stretching_;
    Gathering bending_;
    Buffer<kernels::VertexPosition> fixed_positions_;
    Buffer<kernels::VertexPosition> leads_;
    Buffer<kernels::VertexMotion> flights_;
    Buffer<kernels::VertexForce> held_;
    Buffer<kernels::VertexForce> borne_;
    Buffer<kernels::ClothContact> contacts_;
    Buffer<kernels::VertexForce> impulses_;
    Words nodes_;
    Words starts_;
    Buffer<kernels::ContactShare> shares_;
    Buffer<kernels::WetVertex> wet_;
    Buffer<kernels::ClothStop> stops_;
    Words islands_;
    Buffer<kernels::Rotor> rotors_;
};

}  // namespace talus
