#include "sim/solvers/sph/gauges.hpp"

#include "kernels/solvers/sph/gauges.cl"
#include "scheduler/reducer.hpp"
#include "sim/model/fill/obstacles.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

constexpr const char* gauge_task = "probes";

kernels::GaugePoint gauge_point(const FluidState& s, const Vec3& point) {
    const World& world = s.space.world;
    const double reach = s.settings.support + 2 * s.settings.spacing;
    const Box around{world.box.min - Vec3{reach, reach, reach}, world.box.max + Vec3{reach, reach, reach}};
    kernels::GaugePoint gauge{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        gauge.at[axis] = s.space.coordinate_of(around.clamp(world.wrap(point)), axis);
        gauge.images[axis] = world.periodic[axis] ? static_cast<int>(std::lround(reach / world.box.size()[axis])) : 0;
    }
    return gauge;
}

// The faces of boulders are not restored, but found in the next step.
kernels::FluidStep gauged_step(const FluidState& s) {
    kernels::FluidStep step = s.step;
    step.has_bodies = s.bodies.ranges.size() > 0 ? 1 : 0;
    return step;
}

class PressureGauge final : public FluidProbe {
public:
    PressureGauge(FluidState& state, const Vec3& point)
        : state_(state),
          point_(point),
          nearest_(state.executor, state.cloud.place, gauge_task, TALUS_KERNEL(join_nearest_particles)),
          sums_(state.executor, state.cloud.place, gauge_task, TALUS_KERNEL(join_quads)) {}

    void start() override {
        const FluidState& s = state_;
        const Work runs(divide_up(s.cloud.places(), PLACES_AT_GAUGE), 2);
        const kernels::GaugePoint gauge = gauge_point(s, point_);
        // DFSPH's pressures alternate from layer to layer at a wall, so they are read from between the first two.
        const bool stands_off = s.settings.method == SphMethod::dfsph;
        if (stands_off) {
            nearest_.parts.renew(runs.items());
            s.executor.launch(s.cloud.place, gauge_task, TALUS_KERNEL(find_nearest_particle), runs, s.step, gauge,
                              s.cloud.positions, nearest_.parts);
            nearest_.join();
        }
        sums_.parts.renew(runs.items());
        s.executor.launch(s.cloud.place, gauge_task, TALUS_KERNEL(sum_at_gauge), runs, gauged_step(s), gauge,
                          stands_off ? 1U : 0U, nearest_.result, s.liquid_table, s.cloud.positions, s.accelerations,
                          FACES_OF(s), sums_.parts);
        sums_.join();
    }

    std::vector<Access> results() const override { return {reads(sums_.result)}; }

    double read() override {
        const FluidState& s = state_;
        const auto [weight, pressure, open] = vec_at(s.executor.read(sums_.result)[0].at);
        const bool is_here = !s.migration || s.plan.partition->owns(s.space.world.wrap(point_));
        // What is neither solid nor fluid is air, with no pressure. Disorder alone leaves the weight a little short.
        return s.ranks.sum(is_here && weight > 0 ? pressure / std::max(weight, 0.85 * open / weight) : 0);
    }

private:
    FluidState& state_;
    Vec3 point_;
    Reducer<kernels::NearestParticle> nearest_;
    Reducer<kernels::Quad> sums_;
};

// The lowest wall on the vertical through a point, or else the bottom of the world.
double floor_under(const FluidState& s, const std::array<double, 2>& point) {
    const double time = static_cast<double>(s.progress.spans) * s.plan.span();
    WallPoses poses(s.scene.walls.size());
    for (std::size_t k = 0; k < poses.size(); ++k) {
        if (s.scene.walls[k].from <= time && time < s.scene.walls[k].until.value_or(HUGE_VAL))
            poses[k] = s.plan.walls.pose_in(k, time);
    }
    Obstacles walls(s.scene, std::move(poses), {s.scene.world, {}, {}});
    const Box& world = s.space.world.box;
    const double near = 0.01 * s.settings.spacing;
    for (double z = world.min[2]; z < world.max[2];) {
        double stride = 4 * s.settings.spacing;
        for (const Boundary& wall : walls.near({point[0], point[1], z}, stride, nullptr)) {
            if (std::abs(wall.normal[2]) < 0.1) continue;
            if (std::abs(wall.distance) < near)
                return std::round((z - wall.distance * wall.normal[2]) * 1e12) / 1e12 + 0.0;
            stride = std::min(stride, std::abs(wall.distance));
        }
        z += stride;
    }
    return world.min[2];
}

class LevelGauge final : public FluidProbe {
public:
    LevelGauge(FluidState& state, const std::array<double, 2>& point)
        : state_(state),
          point_(point),
          pitch_(state.settings.spacing / MARKS_IN_SPACING),
          wire_(state.executor.buffer<kernels::WireMark>("level gauge")),
          reading_(state.executor.buffer<kernels::WireReading>("level")) {}

    void start() override {
        const FluidState& s = state_;
        const Box& world = s.space.world.box;
        const Box occupied = s.progress.occupied.is_none() ? Box{world.min, world.min} : s.progress.occupied;
        const double margin = s.settings.support + 2 * s.settings.spacing;
        foot_ = world.min[2] + pitch_ * std::floor((world.clamp(occupied.min)[2] - margin - world.min[2]) / pitch_);
        const auto marks = static_cast<std::uint32_t>((world.clamp(occupied.max)[2] + margin - foot_) / pitch_);
        kernels::GaugePoint gauge = gauge_point(s, {point_[0], point_[1], foot_});
        gauge.at[2] = s.space.coordinate_of({0, 0, foot_}, 2);
        gauge.images[2] = 0;
        const Quads pores = s.pores ? s.pores->pores : s.executor.buffer<kernels::Quad>("no pores");
        fill_words(s.executor, s.cloud.place, wire_.as<std::uint32_t>(), marks * WORDS_IN(kernels::WireMark), 0);
        s.executor.launch(s.cloud.place, gauge_task, TALUS_KERNEL(wet_wire), s.cloud.places(), gauged_step(s), gauge,
                          marks, s.cloud.positions, s.ghost_table, pores.size() > 0 ? 1U : 0U, pores, FACES_OF(s),
                          wire_);
        if (s.migration) add_up_ranks();
        reading_.renew(1);
        s.executor.launch(s.cloud.place, gauge_task, TALUS_KERNEL(read_wire), 1, s.space.smoothing.support,
                          s.scene.walls.empty() ? 1U : 0U, marks, wire_, reading_);
    }

    std::vector<Access> results() const override { return {reads(reading_)}; }

    double read() override {
        const auto [level, aloft] = state_.executor.read(reading_)[0];
        return (level >= 0 ? foot_ + level * pitch_ : floor_under(state_, point_)) + aloft * pitch_;
    }

private:
    void add_up_ranks() {
        const auto words = state_.executor.write(wire_.as<std::uint32_t>());
        std::vector<double> sums(words.begin(), words.end());
        state_.ranks.reduce(sums, Reduction::sum);
        std::ranges::transform(sums, words.begin(), [](double sum) { return static_cast<std::uint32_t>(sum); });
    }

    FluidState& state_;
    std::array<double, 2> point_;
    double pitch_;
    double foot_ = 0;  // the height of the first mark
    Buffer<kernels::WireMark> wire_;
    Buffer<kernels::WireReading> reading_;
};

}  // namespace

std::unique_ptr<FluidProbe> gauge_for(const Probe& probe, FluidSolver& fluid) {
    if (const auto* gauge = std::get_if<PressureProbe>(&probe.kind))
        return std::make_unique<PressureGauge>(fluid.state(), gauge->point);
    if (const auto* gauge = std::get_if<LevelProbe>(&probe.kind))
        return std::make_unique<LevelGauge>(fluid.state(), gauge->point);
    return nullptr;
}

}  // namespace talus
