// Hands a fluid's particles between ranks in a rebuild, and shares its sums over neighbours.
#pragma once

#include "sim/core/partition.hpp"
#include "sim/solvers/sph/cloud.hpp"
#include "sim/world/halo.hpp"

namespace talus {

// All that a particle is in every scene.
struct LooseParticle {
    kernels::FluidPosition centre;
    kernels::FluidMotion flow;
    kernels::Quad pull;
    kernels::Quad shift;
    kernels::Quad mix;
    kernels::Quad eddy;
    std::uint32_t id;
};

struct FluidState;

// Of the particles that this rank owns, in no fixed order.
void for_each_own_particle(FluidState& state, const std::function<void(std::uint32_t, const LooseParticle&)>& visit);
// Into free places, or else after the last. Returns their places.
std::vector<std::uint32_t> place_particles(FluidState& state, std::span<const LooseParticle> particles);
// One of FluidState::further_states() for those places.
void place_further_state(FluidState& state, const Quads& into, std::span<const std::uint32_t> places,
                         std::span<const kernels::Quad> values);

class FluidMigration {
public:
    FluidMigration(FluidState& state, const Partition& partition);

    // Before the cloud is sorted. Returns the box of what is held here then.
    Box start();
    // Drops the ghosts from those that the sort has drained.
    void finish(std::vector<kernels::Drained>& drained);

    // How far beyond its region a rank has ghosts.
    double reach() const;
    const RankCounts& holdings() const { return holdings_; }

    Halo halo;

private:
    struct Shared {
        std::uint32_t id;
        std::uint32_t place;
        Vec3 position;
    };

    Vec3 position_of(const kernels::FluidPosition& centre) const;

    FluidState& state_;
    const Partition& partition_;
    RankCounts holdings_;
    std::vector<Shared> shared_;
};

}  // namespace talus
