#include "sim/coupling/fluid_continua.hpp"

#include "sim/coupling/spread_points.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

using Reading = VolumeGrid::Reading;
using Push = VolumeGrid::Push;

// What both kinds do: they read the continua at the particles before each step, and push back after it.
class WetPoints : public Immersed {
public:
    WetPoints(FluidState& fluid, ContinuumSolver& continua, LoadSource source, std::vector<VolumeGrid::Values> kinds)
        // Wendland's kernel has a variance of a fifteenth of the square of its support.
        : fluid_(fluid),
          points_(continua, "fluid-continuum", fluid.settings.support / std::sqrt(15.0), std::move(kinds)),
          continua_(continua),
          source_(source) {}

    void begin_span() override {}
    void end_span() override { continua_.set_loads(source_, std::exchange(loads_, {})); }
    void serialize(const Archive&) override {}

protected:
    // Visits each free particle that finds matter on its side of the walls, with its probe and that share of what it
    // has read.
    template <class Visit>
    void read(double early, const Visit& visit) {
        FluidState& s = fluid_;
        const bool has_sides = s.walls.has_thin_ones();
        s.executor.fetch({reads(s.cloud.positions)});
        const auto positions = s.executor.read(s.cloud.positions);
        const Box reach = points_.reach();
        places_.clear();
        probes_.clear();
        for (std::uint32_t place = 0; place < positions.size(); ++place) {
            const Vec3 position = s.space.position_of(positions[place].at);
            if (positions[place].volume == 0 || (kernels::tag_of(&positions[place]) & DRIVEN_BIT) != 0 ||
                !reach.contains(position))
                continue;
            places_.push_back(place);
            probes_.push_back(position);
        }
        points_.spread(probes_, early);
        seen_.assign(places_.size(), 0);
        const auto ranges = has_sides ? s.executor.read(s.walls.lists.ranges) : std::span<const kernels::FaceRange>();
        const auto walls = has_sides ? s.executor.read(s.walls.lists.faces) : std::span<const kernels::Faces>();
        points_.grid.read([&](std::uint32_t probe, const Reading& reading) {
            const std::uint32_t lane = places_[probe] % CLUSTER;
            const kernels::FaceRange range = has_sides ? ranges[places_[probe] / CLUSTER] : kernels::FaceRange{};
            double seen = 1;
            for (const kernels::Faces& wall : walls.subspan(range.first, range.count)) {
                const double hidden = 1 - share_in_sight(reading, points_.grid.width(), lane_of(wall.normal, lane),
                                                         wall.distance[lane] * s.settings.spacing);
                seen *= 1 - hidden * std::clamp(1.0 - wall.less_slope[lane], 0.0, 1.0);
            }
            seen_[probe] = static_cast<float>(seen);
            if (seen > 0) visit(probe, reading, seen);
        });
    }

    // `push_of` a probe that has been visited is for a cube of the spacing.
    template <class PushOf>
    void push(const PushOf& push_of) {
        const FluidState& s = fluid_;
        points_.grid.push(
            [&](std::uint32_t probe) { return seen_[probe] > 0 ? std::optional(push_of(probe)) : std::nullopt; });
        // The first kick is half a step, and ground settles under the whole force.
        const bool settles = s.progress.spans == 0 && std::ranges::any_of(s.scene.continua, &Continuum::is_geostatic);
        const double share = settles ? 1 : s.step.kick / s.plan.span();
        points_.add_loads(std::pow(s.settings.spacing, 3) * share, loads_);
    }

    FluidState& fluid_;
    SpreadPoints points_;
    std::vector<std::uint32_t> places_;  // of the probes
    std::vector<float> seen_;            // 0 for one that has not been visited

private:
    ContinuumSolver& continua_;
    LoadSource source_;
    std::vector<Vec3> probes_;
    std::vector<PointLoad> loads_;  // of this span so far
};

class Impermeable final : public WetPoints {
public:
    Impermeable(FluidState& fluid, ContinuumSolver& continua, std::vector<VolumeGrid::Values> kinds)
        : WetPoints(fluid, continua, LoadSource::fluid, std::move(kinds)) {
        fluid.step.stopping_share = static_cast<float>(0.5 * std::min(1 / fluid.settings.outweighing, 1.0));
    }

    void before_forces(double early) override {
        read_faces(early);
        FluidState& s = fluid_;
        s.continua.ranges.renew(s.cloud.clusters());
        const auto ranges = s.executor.write(s.continua.ranges);
        std::ranges::fill(ranges, kernels::FaceRange{});
        std::uint32_t count = 0;
        for (std::size_t probe = 0; probe < places_.size(); ++probe) {
            kernels::FaceRange& range = ranges[places_[probe] / CLUSTER];
            if (seen_[probe] > 0 && range.count == 0) range = {count++, 1};
        }
        s.step.has_continua = count > 0 ? 1 : 0;
        s.continua.faces.renew(count);
        if (count == 0) return;
        const auto all = s.executor.write(s.continua.faces);
        kernels::ContinuumFaces none{};
        std::ranges::fill(none.faces.distance, NO_FACE);
        std::ranges::fill(all, none);
        for (std::size_t probe = 0; probe < places_.size(); ++probe) {
            if (seen_[probe] > 0)
                store(found_[probe], seen_[probe], all[ranges[places_[probe] / CLUSTER].first],
                      places_[probe] % CLUSTER);
        }
    }

    // The pressure goes back by the gradient, which also parts two sides that it is between.
    void after_forces(bool /*starts_span*/, bool /*ends_span*/) override {
        FluidState& s = fluid_;
        if (s.step.has_continua == 0) return;
        s.executor.fetch({reads(s.continua.faces), reads(s.flows), reads(s.cloud.positions)});
        const auto ranges = s.executor.read(s.continua.ranges);
        const auto all = s.executor.read(s.continua.faces);
        const auto flows = s.executor.read(s.flows);
        const auto positions = s.executor.read(s.cloud.positions);
        push([&](std::uint32_t probe) {
            const std::uint32_t place = places_[probe];
            const Face& face = found_[probe];
            const double pressing =
                2.0 * std::max(flows[place].pressure, 0.0F) * positions[place].volume * seen_[probe];
            const Vec3 force = lane_of(all[ranges[place / CLUSTER].first].faces.force, place % CLUSTER);
            return Push{pressing, (force + vec_at(face.gradient.data()) * pressing) * (-1.0 / face.share)};
        });
    }

private:
    // Of the solid's share of the kernel.
    struct Face {
        float share;
        std::array<float, 3> gradient;
        float curvature;
        std::array<float, 3> velocity;
        float squeezing;
    };

    void read_faces(double early) {
        found_.resize(fluid_.cloud.places());
        read(early, [&](std::uint32_t probe, const Reading& reading, double) {
            const Vec3 velocity = reading.velocity();
            const double outflow = reading.slope[0].at[1] + reading.slope[1].at[2] + reading.slope[2].at[3];
            found_[probe] = {reading.value.at[0], narrowed(reading.gradient()), reading.curvature, narrowed(velocity),
                             static_cast<float>(dot(velocity, reading.gradient()) - outflow)};
        });
    }

    void store(const Face& face, float seen, kernels::ContinuumFaces& all, std::size_t lane) const {
        const auto width = static_cast<float>(points_.grid.width());
        const auto slope = static_cast<float>(length(vec_at(face.gradient.data())));
        kernels::Faces& faces = all.faces;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            faces.normal[axis][lane] = -face.gradient[axis] / (slope + 1e-30F);
            faces.velocity[axis][lane] = face.velocity[axis];
        }
        faces.distance[lane] =
            static_cast<float>(distance_for_share(face.share * seen, width) / fluid_.settings.spacing);
        faces.slope[lane] = seen * slope;
        faces.share[lane] = seen * face.share;
        faces.moment[lane] = seen * width * width * face.curvature;
        all.squeezing[lane] = seen * face.squeezing;
    }

    std::vector<Face> found_;  // by probe
};

class Porous final : public WetPoints {
public:
    Porous(FluidState& fluid, ContinuumSolver& continua, std::vector<VolumeGrid::Values> kinds)
        : WetPoints(fluid, continua, LoadSource::seepage, std::move(kinds)),
          pores_(fluid.pores.emplace(fluid.executor)) {}

    void before_forces(double early) override {
        pores_.skeletons.renew(fluid_.cloud.places());
        pores_.pores.renew(fluid_.cloud.places());
        solids_.resize(fluid_.cloud.places());
        const auto skeletons = fluid_.executor.write(pores_.skeletons);
        std::ranges::fill(skeletons, kernels::Skeleton{});
        read(early, [&](std::uint32_t probe, const Reading& reading, double seen) {
            const VolumeGrid::Values amounts{reading.value.all * static_cast<float>(seen)};
            const auto [x, y, z] = narrowed(reading.velocity());
            skeletons[places_[probe]] = {{x, y, z}, amounts.at[0], amounts.at[4], amounts.at[5], amounts.at[6], 0};
            solids_[probe] = reading.value.at[0];
        });
    }

    void after_forces(bool /*starts_span*/, bool /*ends_span*/) override {
        const auto forces = fluid_.executor.read(pores_.pores);
        push([&](std::uint32_t probe) { return Push{0, vec_at(forces[places_[probe]].at) * (1.0 / solids_[probe])}; });
    }

private:
    Pores& pores_;
    std::vector<float> solids_;  // by probe
};

VolumeGrid::Values skeleton_of(const Continuum& continuum, const Scene& scene) {
    if (!continuum.porosity) return {kernels::splat(0.0F)};
    const auto solid = static_cast<float>(1 - *continuum.porosity);
    const double permeability = continuum.permeability.value_or(1);
    // From Ergun's two terms.
    const double inertial = 1.75 / std::sqrt(150 * permeability * std::pow(*continuum.porosity, 3));
    return {.at = {solid, solid, solid, solid, static_cast<float>(1 / permeability), static_cast<float>(inertial),
                   static_cast<float>(scene.materials[continuum.material].density.value_or(0))}};
}

}  // namespace

void immerse_continua(FluidSolver& fluid, ContinuumSolver& continua) {
    FluidState& state = fluid.state();
    std::vector<VolumeGrid::Values> solids;
    std::vector<VolumeGrid::Values> skeletons;
    for (const Continuum& continuum : state.scene.continua) {
        solids.push_back({kernels::splat(continuum.porosity ? 0.0F : 1.0F)});
        skeletons.push_back(skeleton_of(continuum, state.scene));
    }
    const auto is_porous = [](const Continuum& continuum) { return continuum.porosity.has_value(); };
    if (!std::ranges::all_of(state.scene.continua, is_porous))
        fluid.immerse(std::make_unique<Impermeable>(state, continua, std::move(solids)));
    if (std::ranges::any_of(state.scene.continua, is_porous))
        fluid.immerse(std::make_unique<Porous>(state, continua, std::move(skeletons)));
}

}  // namespace talus
