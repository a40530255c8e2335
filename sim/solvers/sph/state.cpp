#include "sim/solvers/sph/state.hpp"

#include "kernels/solvers/sph/pairs.cl"
#include "kernels/solvers/sph/tension.cl"
#include "sim/solvers/sph/step_plan.hpp"
#include "sim/world/wall_tables.hpp"

namespace talus {
namespace {

constexpr double density_diffusion = 0.1;
constexpr double acoustic_damping = 0.5;  // of the time that sound takes for a smoothing length
constexpr double restoring_time = 50;     // likewise
// In a plain shear that makes a mixing length of half a spacing.
constexpr float eddy_factor = 14;
// In spacings. The turbulence of walls spreads at a fiftieth of the speed of the flow, so it needs few steps.
constexpr double travel_for_eddies = 2;

kernels::FluidMaterial liquid_of(const Fluid& fluid, const Scene& scene, const FluidSettings& settings,
                                 const FluidSpace& space) {
    const auto single = [](double value) { return static_cast<float>(value); };
    const double viscosity = settings.viscosity_of(fluid);
    const Rheology rheology = fluid.rheology.value_or(Rheology{0, 1, 1});
    // Monaghan's term acts like a viscosity of a tenth of its factor.
    const double lacking = std::max(fluid.density * settings.least_viscosity - viscosity, 0.0);
    kernels::FluidMaterial liquid{
        single(fluid.density),
        single(particle_volume_of(fluid, scene)),
        single(viscosity),
        single(10 * lacking / space.quantum),
        single(fluid.surface_tension),
        static_cast<std::uint32_t>(substance_of(scene.fluids, static_cast<std::size_t>(&fluid - scene.fluids.data()))),
        {},
        {},
        single(settings.shear_modulus_of(fluid)),
        single(rheology.yield_stress),
        single(std::log(rheology.consistency)),
        single(rheology.index)};
    const auto* inlet = std::get_if<Inlet>(&fluid.source);
    for (std::size_t axis = 0; axis < 3 && inlet != nullptr; ++axis) {
        liquid.inlet[axis] = space.coordinate_of(scene.world.wrap(inlet->centre), axis);
        liquid.velocity[axis] = single(fluid.velocity[axis]);
    }
    return liquid;
}

// What starts on an upper face of the world would be rounded to beyond it, and leave.
Vec3 within(const FluidSpace& space, Vec3 position) {
    const World& world = space.world;
    const double margin = 1e-4 * space.spacing + 2 * space.quantum;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!world.periodic[axis] && position[axis] <= world.box.max[axis])
            position[axis] = std::min(position[axis], world.box.max[axis] - margin);
    }
    return position;
}

Task report_task(const FluidState& s, std::uint32_t gauges) {
    return kernel_task(s.cloud.place, "survey fluid", TALUS_KERNEL(report_fluid),
                       {[&s] { return std::min<std::size_t>(s.reductions.size(), 1); }, 1}, std::cref(s.step),
                       std::cref(s.guard), std::cref(s.step_end.turn), gauges, s.reductions, s.gauge_parts, s.push,
                       s.reports, s.gauge_loads);
}

Work runs_of(const FluidState& s) {
    return {[&s] { return s.reductions.size(); }, particle_grain / PLACES_IN_RUN};
}

Task step_end_task(const FluidState& s, const Argument<kernels::StepEnd>& end, std::uint32_t parts,
                   const FaceLists& bodies, const ContinuumFaceLists& continua) {
    return kernel_task(s.cloud.place, "integrate fluid", TALUS_KERNEL(end_fluid_step), runs_of(s), std::cref(s.step),
                       end, parts, s.reports, s.liquid_table, s.walls.roughnesses, s.sums, s.mixes, s.terms,
                       s.cloud.ids, s.ghost_table, s.walls.gauges, s.walls.sweeps, s.walls.lists.ranges, bodies.ranges,
                       continua.ranges, s.walls.lists.faces, bodies.faces, continua.faces, s.cloud.positions, s.flows,
                       s.shifts, s.accelerations, s.eddies, s.reductions, s.gauge_parts);
}

}  // namespace

FluidState::FluidState(Executor& executor, const Scene& scene, const FluidPlan& plan)
    : executor(executor),
      ranks(ranks_of(plan.partition)),
      scene(scene),
      plan(plan),
      settings(fluid_settings(scene)),
      space(scene.world, settings),
      batches(executor, plan.place),
      liquid_table(executor.buffer<kernels::FluidMaterial>("fluids")),
      liquid_samples(executor.buffer<kernels::ParticleSample>("kinds of fluid")),
      outlets(executor.buffer<kernels::Outlet>("outlets")),
      cloud(executor, plan.place, "fluid", space),
      flows(executor.buffer<kernels::FluidMotion>("fluid motions")),
      accelerations(executor.buffer<kernels::Quad>("fluid accelerations")),
      eddies(executor.buffer<kernels::Quad>("eddy viscosities")),
      mixes(executor.buffer<kernels::Quad>("porosities")),
      shifts(executor.buffer<kernels::Quad>("fluid shifts")),
      sums(executor.buffer<kernels::Quad>("fluid sums")),
      normals(executor.buffer<kernels::Quad>("surface normals")),
      tensions(executor.buffer<kernels::Quad>("surface tensions")),
      terms(executor.buffer<kernels::Quad>("pressure terms")),
      reductions(executor.buffer<kernels::FluidReduction>("fluid survey")),
      gauge_parts(executor.buffer<kernels::Quad>("parts of wall loads")),
      push(executor.buffer<std::uint32_t>("push on fluid")),
      reports(executor.buffer<kernels::FluidReport>("fluid reports")),
      gauge_loads(executor.buffer<kernels::Quad>("fluid on walls")),
      walls(scene, cloud, plan.tick, plan.walls),
      bodies(executor, "boulder"),
      continua(executor, "continuum"),
      no_faces(executor, "no"),
      no_continua(executor, "no"),
      neighbours(executor),
      hydraulics(executor, scene),
      layers(scene.fluids.size()),
      ghost_table(executor.buffer<std::uint32_t>("fluid ghost lanes")) {
    if (plan.partition != nullptr) migration.emplace(*this, *plan.partition);
    if (has_rheology(scene.fluids)) stresses.emplace(executor);
    step.has_ghosts = migration ? 1 : 0;
    static_assert(most_fluids == FLUID_BITS + 1);
    for (const Fluid& fluid : scene.fluids) liquids.push_back(liquid_of(fluid, scene, settings, space));
    executor.assign(liquid_table, liquids);
    std::vector<kernels::ParticleSample> kinds;
    for (const kernels::FluidMaterial& liquid : liquids) {
        const double volume = liquid.volume * std::pow(settings.spacing, 3);
        kinds.push_back(sample_of(space.fine, NONE, scene.world.box.min, {}, liquid.density * volume,
                                  std::cbrt(volume) / 2, kinds.size()));
    }
    executor.assign(liquid_samples, kinds);
    executor.assign(push, {0});
    executor.assign(outlets, outlet_table(scene, space.fine, plan.tick));
    step_end.gauges = static_cast<std::uint32_t>(walls.gauge_count());
    step_end.walls = walls.move() ? static_cast<std::uint32_t>(scene.walls.size()) : 0;
    step.smoothing = space.smoothing;
    step.liquids = static_cast<std::uint32_t>(liquids.size());
    step.has_finishes =
        std::ranges::any_of(scene.walls, [](const Wall& wall) { return wall.slip || wall.roughness > 0; }) ? 1 : 0;
    step.eddy_factor = scene.sph.artificial_viscosity ? 0 : eddy_factor;
    for (int layer = 0; scene.walls.size() > 1 && static_cast<float>(layer) < space.smoothing.support; ++layer) {
        const kernels::real distance = kernels::splat(static_cast<float>(layer) + 0.5F);
        step.lacking_layer += kernels::solid_at(&space.smoothing, distance, 0).share[0] * space.smoothing.spacing;
    }
    progress.unstirred_travel = travel_for_eddies * settings.spacing;
    step.damping_at_walls = scene.sph.artificial_viscosity ? 1 : 0;
    if (settings.method == SphMethod::wcsph) {
        step.restoring = static_cast<float>(settings.sound_speed / (restoring_time * settings.support / 2));
        step.suction = static_cast<float>(settings.suction);
        step.modulus = static_cast<float>(settings.modulus);
        step.lead = static_cast<float>(acoustic_damping * settings.support / 2 / settings.fastest_sound);
        step.per_modulus = static_cast<float>(1 / settings.modulus);
        step.diffusion = static_cast<float>(density_diffusion * settings.support / 2 * settings.sound_speed);
    }
}

void FluidState::add_particles(std::span<const FluidParticle> particles, std::size_t made, bool driven) {
    if (made == 0) return;
    if (static_cast<double>(present + made) > most_particles(bytes_per_fluid_particle))
        throw std::runtime_error(
            "the inlets have brought more fluid than the memory holds; add an outlet, or raise the spacing");
    if (plan.first_id + progress.ids + static_cast<std::int64_t>(made) > INT32_MAX)
        throw std::runtime_error("the inlets have used up the 2^31 ids of a run");
    std::size_t place = cloud.places();
    const std::size_t end = place + particles.size();
    const auto all_positions = executor.lengthen(cloud.positions, end);
    const auto all_ids = executor.lengthen(cloud.ids, end);
    const auto all_flows = executor.lengthen(flows, end);
    const auto all_accelerations = executor.lengthen(accelerations, end);
    executor.lengthen(eddies, end);
    for (const auto& [name, values] : further_states()) executor.lengthen(values, end);
    if (step.has_grains != 0) executor.lengthen(mixes, end);
    for (const FluidParticle& particle : particles) {
        const std::uint32_t tag = particle.fluid | (driven ? DRIVEN_BIT : 0U);
        all_positions[place] = space.fixed_position(
            within(space, particle.position),
            kernels::float_with_bits((kernels::bits_of_float(liquids[particle.fluid].volume) & ~TAG_BITS) | tag));
        all_ids[place] = static_cast<std::uint32_t>(plan.first_id + progress.ids + particle.number);
        all_flows[place] = {{particle.velocity[0], particle.velocity[1], particle.velocity[2]}, particle.pressure};
        all_accelerations[place++] = {{-step.settling[0], -step.settling[1], -step.settling[2], particle.pressure}};
        progress.occupied.include(particle.position);
        progress.speed =
            std::max(progress.speed, length({particle.velocity[0], particle.velocity[1], particle.velocity[2]}));
    }
    progress.ids += static_cast<std::int64_t>(made);
    sorted_within = Box::none();
    progress.occupied = ranks.around(progress.occupied);
    progress.speed = ranks.most(progress.speed);
}

std::vector<std::pair<const char*, Quads>> FluidState::further_states() const {
    std::vector<std::pair<const char*, Quads>> all;
    if (stresses) all = {{"normal_stresses", stresses->kept[0]}, {"shear_stresses", stresses->kept[1]}};
    if (pores) all.emplace_back("drags", pores->drags);
    return all;
}

std::vector<Task> FluidState::share_tasks(const std::vector<Quads>& values) const {
    return migration ? migration->halo.exchange(halo_fields(values)) : std::vector<Task>{};
}

std::vector<Task> FluidState::force_tasks() const {
    std::vector<Task> tasks = sum_tasks("fluid forces", TALUS_KERNEL(sum_forces), {sums, shifts}, std::cref(step),
                                        liquid_table, neighbours.runs, cloud.positions, flows, eddies, sums, shifts);
    if (has_tension()) {
        tasks = tasks +
                sum_tasks("surface tension", TALUS_KERNEL(find_surface), {normals}, std::cref(step), liquid_table,
                          neighbours.runs, cloud.positions, FACES_OF(*this), normals) +
                sum_tasks("surface tension", TALUS_KERNEL(sum_tension), {sums, tensions}, std::cref(step), liquid_table,
                          neighbours.runs, cloud.positions, normals, sums, tensions);
    }
    if (stresses) tasks = tasks + stresses->tasks(*this);
    return tasks + hydraulics.tasks(*this);
}

Task FluidState::kick_task() const {
    return kernel_task(cloud.place, "integrate fluid", TALUS_KERNEL(kick_fluid), cloud.lanes(particle_grain),
                       std::cref(step), liquid_table, walls.roughnesses, cloud.positions, cloud.ids, sums, mixes,
                       FACES_OF(*this), flows, shifts, eddies);
}

void FluidState::start_step(std::uint32_t parts, std::uint32_t turn) const {
    if (parts == WEIGHS && scene.walls.empty()) return;
    // The other faces may be with the threads, and are not needed.
    executor.run(step_end_task(*this, kernels::StepEnd{turn, 0, step_end.walls, parts, walls.sweep_plan(step)}, 0,
                               no_faces, no_continua));
}

Task FluidState::end_task(bool kicks) const {
    return step_end_task(*this, std::cref(step_end), kicks ? KICKS | FINISHES : FINISHES, bodies, continua);
}

void FluidState::report_step() const { executor.run(report_task(*this, step_end.gauges)); }

void FluidState::advance_eddies() {
    if (progress.unstirred_travel < travel_for_eddies * settings.spacing) return;
    double capillary = 0;
    for (const Fluid& fluid : scene.fluids)
        capillary = std::max(capillary, fluid.surface_tension / (fluid.density * settings.spacing * settings.spacing));
    executor.launch(cloud.place, "fluid eddies", TALUS_KERNEL(advance_eddies), cloud.lanes(neighbour_grain), step,
                    static_cast<float>(progress.unstirred_time), static_cast<float>(planned_speed(*this)),
                    static_cast<float>(capillary), neighbours.runs, cloud.positions, flows, eddies, sums);
    eddies.swap_contents(sums);
    progress.unstirred_time = progress.unstirred_travel = 0;
}

std::vector<Task> FluidState::report_tasks() const {
    return {kernel_task(cloud.place, "survey fluid", TALUS_KERNEL(reduce_fluid), runs_of(*this), std::cref(step),
                        cloud.positions, flows, shifts, sums, ghost_table, reductions),
            report_task(*this, 0)};
}

std::vector<Access> FluidState::expect_reports(std::size_t turns) {
    reports.renew(cloud.places() > 0 ? turns : 0);
    gauge_loads.renew(reports.size() * step_end.gauges);
    guard.guards = step_end.turn = step_end.ahead = 0;
    step_end.next = walls.sweep_plan(step);
    return {reads(reports), reads(gauge_loads)};
}

void FluidState::allow_for_push(double most) {
    most = ranks.most(most);
    if (progress.velocities.is_none()) return;
    progress.speed += most;
    progress.velocities = {progress.velocities.min - Vec3{most, most, most},
                           progress.velocities.max + Vec3{most, most, most}};
}

FluidErrors FluidState::read_report(std::size_t turn) {
    FluidErrors errors;
    progress.occupied = progress.velocities = Box::none();
    progress.speed = 0;
    if (reports.size() > 0) {
        const kernels::FluidReduction& all = executor.read(reports)[turn].all;
        for (const float* corner : {all.low, all.high})
            progress.occupied.include(space.world.box.min + vec_at(corner) * space.quantum);
        for (const float* corner : {all.slowest, all.fastest}) progress.velocities.include(vec_at(corner));
        progress.speed = std::sqrt(std::max<double>(0, all.squared_speed));
        const auto count = static_cast<double>(present);
        errors = {all.error / count, all.net_error / count, std::min<double>(0, all.least_error), all.error};
    }
    if (!migration) return errors;
    const Box& at = progress.occupied;
    const Box& speeds = progress.velocities;
    std::array least{at.min, at.max * -1, speeds.min, speeds.max * -1, Vec3{-progress.speed, errors.least, 0}};
    ranks.reduce_vectors(least, Reduction::least);
    progress.occupied = {least[0], least[1] * -1};
    progress.velocities = {least[2], least[3] * -1};
    progress.speed = -least[4][0];
    std::array sums{errors.positive, errors.net, errors.sum};
    ranks.reduce(sums, Reduction::sum);
    return {sums[0], sums[1], least[4][1], sums[2]};
}

}  // namespace talus
