// The geostatic start: the stresses of level ground, and then damped steps to equilibrium while all else stands still.
// Fluids press on it meanwhile as they do at the start.
#include "kernels/solvers/mpm/settle.cl"
#include "sim/solvers/mpm/point_view.hpp"
#include "sim/solvers/mpm/state.hpp"

namespace talus {
namespace {

// In radians of the slowest vibration, which is critically damped.
constexpr double settling_time = 12;
// In cells. Ground that yields further is failing, which the run is to show.
constexpr double most_yielding = 0.1;
// Of the speed of a damped fall.
constexpr double falling_share = 0.5;

// With each one's index, id, position and words.
template <class Visit>
void for_each_point_of(PointSet& set, const Visit& visit) {
    const auto places = set.executor.read(set.places);
    const auto points = set.executor.write(set.points);
    for (std::uint32_t i = 0; i < set.count(); ++i) {
        float* point = &points[kernels::tiled(i, POINT_WORDS)];
        if (places[i].id != NONE)
            visit(i, places[i].id, set.position_of(places[i], kernels::bits_of_float(*WORD_AT(point, POINT_PATCH))),
                  point);
    }
}

// The springs at walls get their loads too. If they gave way for them, the ground would lose some of its stress across.
void load_with(const Overburden& overburden, std::span<const Vec3> centres, double spring_time, ContinuumState& s) {
    // Each point's stresses, as the overlaps that would bear them.
    std::vector<Vec3> overlaps(s.set.count());
    for_each_point_of(s.set, [&](std::uint32_t i, std::uint32_t id, const Vec3& position, float* point) {
        const std::size_t index = s.set.continuum_of(id);
        const Continuum& continuum = s.scene.continua[index];
        if (!continuum.is_geostatic) return;
        const Vec3 stress =
            overburden.stress_at(index, centres[index] + s.scene.world.separation(position, centres[index]));
        const Moduli moduli = moduli_of(continuum, s.scene);
        const double mean = dot(stress, {1, 1, 1}) * moduli.lame / (3 * moduli.bulk());
        const auto square = [&](std::size_t axis) { return std::expm1((stress[axis] - mean) / moduli.shear); };
        set_vector(point, POINT_STRAIN, {square(0), square(1), square(2)});
        const double area = s.set.parts[index].volume / (2 * s.set.radius_of(index));
        overlaps[i] = stress * (-area * spring_time * spring_time / (POINT_STIFFNESS * s.set.mass_of(index)));
    });
    s.contacts.walls.preload(overlaps);
}

// That of the first shear mode of a layer of the softest ground.
double slowest_vibration(const Scene& scene, double height) {
    double wave = HUGE_VAL;
    for (const Continuum& continuum : scene.continua) {
        if (continuum.is_geostatic)
            wave = std::min(wave, moduli_of(continuum, scene).shear / density_of(continuum, scene));
    }
    return std::numbers::pi / 2 * std::sqrt(wave) / height;
}

}  // namespace

void ContinuumSolver::take_damped_steps(double frequency, double most_travel) {
    ContinuumState& s = *state_;
    const Words settles = s.set.executor.buffer<std::uint32_t>("geostatic continua");
    std::vector<std::uint32_t> flags(s.scene.continua.size());
    std::ranges::transform(s.scene.continua, flags.begin(), &Continuum::is_geostatic);
    s.set.executor.assign(settles, flags);
    const PointMoment moment{period_, s.batches.span()};
    for (double time = 0, travel = 0;
         time < settling_time / frequency && travel < most_travel && s.totals.present > 0;) {
        const PointStepPlan plan = prepare_step(moment);
        kernels::PointStep step{};
        step.duration = static_cast<float>(plan.duration);
        std::ranges::copy(narrowed(s.scene.world.gravity), std::begin(step.gravity));
        s.set.executor.launch(s.set.place, "calm points", TALUS_KERNEL(calm_points), {s.set.count(), 4096}, step,
                              static_cast<float>(1 / (1 + 2 * frequency * plan.duration)), settles, s.set.points);
        if (!s.batches.run(moment, plan, {period_})) {
            s.bounds.longest = plan.duration / 2;
            continue;
        }
        end_step(plan.duration);
        time += plan.duration;
        travel += s.bounds.speed * plan.duration;
    }
}

void ContinuumSolver::settle_ground() {
    ContinuumState& s = *state_;
    const auto unsettled = std::exchange(s.unsettled, std::nullopt);
    if (!unsettled) return;
    const Overburden& overburden = unsettled->overburden;
    const std::vector<Vec3>& centres = unsettled->centres;
    PointSet& set = s.set;
    const double speed = s.bounds.speed;
    const auto on_wall_impulse = std::exchange(on_wall_impulse_, nullptr);
    const auto on_gauge_impulse = std::exchange(on_gauge_impulse_, nullptr);
    const bool takes_single_steps = std::exchange(s.batches.takes_single_steps, true);
    s.around.stands_still = true;

    load_with(overburden, centres, prepare_step({period_, s.batches.span()}).spring_time, s);

    // Sand is elastic at first, so that the swing towards equilibrium does not make it slip.
    const double frequency = slowest_vibration(s.scene, std::max(overburden.height(), set.grid.finest()));
    set.set_constants(Strength::endless);
    take_damped_steps(frequency, HUGE_VAL);
    const double fall = length(s.scene.world.gravity) * (1 / (2 * frequency) + s.step.duration);
    if (fall > 0 && s.bounds.speed > falling_share * fall)
        throw BadInput(std::ranges::find_if(s.scene.continua, &Continuum::is_geostatic)->origin,
                       "a geostatic continuum finds no equilibrium, since nothing bears its weight",
                       "let its fill reach a wall or a geostatic stratum, pin it, or remove geostatic");
    set.set_constants();
    take_damped_steps(frequency, most_yielding * set.grid.finest());

    s.around.stands_still = false;
    s.batches.takes_single_steps = takes_single_steps;
    on_wall_impulse_ = on_wall_impulse;
    on_gauge_impulse_ = on_gauge_impulse;
    s.owed.clear();
    s.bounds.speed = std::max(s.bounds.speed, speed);
    s.batches.expect_speeds();
    set.first_swellings.assign(set.id_count(), 1);
    const auto points = set.executor.read(set.points);
    const auto exertions = set.executor.read(set.exertions);
    for_each_point_of(set, [&](std::uint32_t i, std::uint32_t id, const Vec3& position, float* point) {
        const std::size_t continuum = set.continuum_of(id);
        set.set_motion(point, continuum, s.scene.world.separation(position, centres[continuum]));
        set.first_swellings[id - set.first_id] = static_cast<float>(PointView(points, exertions, i).swelling());
    });
}

}  // namespace talus
