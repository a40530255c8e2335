#include "sim/solvers/dem/state.hpp"

#include <cstring>

#include "sim/model/materials.hpp"

namespace talus {
namespace {

// Fragments come in all sizes, on both sides of the threshold.
GranularSettings with_room_for_fragments(GranularSettings settings, const Scene& scene) {
    if (!scene.has_breakage()) return settings;
    const double threshold = std::clamp(settings.large_radius, settings.radius_min, settings.radius_max);
    settings.small_radius_max = std::max(settings.small_radius_max, threshold);
    settings.large_radius_min = std::min(settings.large_radius_min, threshold);
    return settings;
}

}  // namespace

SizeClass::SizeClass(Executor& executor, Place place, const std::string& name, const Scene& scene, const Space& space,
                     const GranularSettings& settings)
    : set(executor, place, name, space, outlet_table(scene, space, settings.step),
          needs_full_law(scene) || settings.resolution > 0 ? FULL_WORDS : PLAIN_WORDS),
      attributes(set, scene),
      table(executor.buffer<kernels::PairConstants>("materials")),
      wind(executor.buffer<float>("wind")),
      heats(executor.buffer<float>(name + " heats")) {
    if (!scene.air || !scene.air->field) return;
    const auto& velocities = scene.air->field->velocities;
    wind.renew(3 * velocities.size());
    std::memcpy(executor.write(wind).data(), velocities.data(), sizeof(float) * wind.size());
}

MixedContacts::MixedContacts(SphereSet& small, const SphereSet& large)
    : list(small, ContactList::Kind::across, large.place, "large-small"),
      pushes(small.executor.buffer<float>("boulder forces")),
      squares(small.executor.buffer<float>("squared boulder forces")),
      reactions(small.executor.buffer<float>("reactions")),
      by_large(small.executor, large.place, GridBuild::sorted),
      sums(small.executor.buffer<float>("reaction sums")) {}

GranularState::GranularState(Environment& environment, const GranularSettings& settings)
    : executor(*environment.executor),
      ranks(environment.ranks),
      scene(environment.scene),
      clock(environment.clock),
      cell(environment.cell),
      settings(with_room_for_fragments(settings, scene)),
      max_overlap(static_cast<float>(scene.contact.max_overlap)),
      space(scene.world, (settings.radius_max + settings.listed_gap()) * (scene.cell ? most_cell_stretch : 1)),
      small(executor, environment.placement.small, "small", scene, space, settings),
      large(executor, environment.placement.large, "large", scene, space, settings),
      forms(clump_forms(scene)),
      has_small(!is_large(settings.radius_min, settings.large_radius)),
      has_large(
          is_large(settings.radius_max, settings.large_radius) ||
          std::ranges::any_of(
              forms, [](const Form* form) { return form != nullptr && form->spheres.size() > most_members_of_small; })),
      grid(executor, environment.placement.small, environment.placement.grid),
      tree(executor, environment.placement.large, space, 2 * this->settings.large_radius_min),
      has_outside_loads(!scene.fluids.empty() || !scene.continua.empty()),
      sent_loads(executor.buffer<OutsideLoad>("outside loads")),
      sent_held_loads(executor.buffer<OutsideLoad>("held loads")),
      sums_wall_loads(scene.has_spheres() && !wall_loads_among(scene.probes).empty()),
      walls(environment.walls),
      wall_schedule(scene, walls, space, settings.step) {
    const Placement& placement = environment.placement;
    step.number = first_step = environment.clock.steps;
    const bool wide = executor.shape(placement.small).lanes > 1;
    small.pairs = wide ? contacts_in_pairs(small.set) : contacts_in_rows(small.set);
    large.pairs = contacts_in_rows(large.set);
    if (has_small && has_large) mixed.emplace(small.set, large.set);
    for (SizeClass* each : classes()) {
        if (has_clumps(scene)) each->clumps.emplace(each->set, space, scene.world, forms);
        if (scene.has_bonds()) each->bonds.emplace(each->set, scene);
        if (scene.has_solids() && scene.has_spheres()) each->tap.emplace(each->set, space, placement.large);
    }
    if (scene.has_heat()) heat.emplace(*this);
    if (placement.partition != nullptr) {
        migration.emplace(*this, *placement.partition);
        for (SizeClass* each : classes())
            each->halo.emplace(executor, each->set.place, ranks, each->set.name, LOAD_WORDS + 1);
        if (mixed) large.halo->take_turns_with(*small.halo);
    }
    if (!scene.walls.empty()) {
        const WallTables tables =
            wall_tables(scene, space, settings.step, static_cast<std::uint32_t>(walls.steps_in_plan() + 1));
        // The grid's order is dead by the time that the walls are searched.
        for (SizeClass* each : classes())
            each->walls.emplace(each->set, tables, scene,
                                each == &small ? grid.order() : executor.buffer<std::uint32_t>("first wall rows"));
    }
    if (needs_impacts(scene)) impacts.emplace(*this);
    wall_plan.quantum = static_cast<float>(space.nominal_quantum());
    wall_plan.count = static_cast<std::uint32_t>(scene.walls.size());
    wall_plan.max_travel =
        static_cast<float>((most_drift + 0.51 + (walls.move() ? most_wall_approach : 0)) * settings.skin);
    // A ten-millionth of the work of lifting a grain of sand by its radius.
    set_wear({}, std::max(0.01 * std::pow(settings.typical_radius, 4), 1e-36));
    set_constants();
    step.contact_range = static_cast<float>(settings.contact_range);
    step.resolution = static_cast<float>(settings.resolution);
    step.shares_damping = has_clumps(scene) && has_loose_spheres(scene) ? 1 : 0;
    step.weighs_ends = settings.weighs_ends != 0 ? 1 : 0;
    step.history_words = small.set.history_words;
    step.lattice = space.lattice();
    set_stride_taken(1);
    // A little under half the skin, for rounding.
    step.max_displacement = static_cast<float>((0.499 - (scene.cell ? most_cell_approach / 2 : 0)) * settings.skin);
    step.materials = static_cast<std::uint32_t>(scene.materials.size());
    choose_laws(scene, step);
    step.deforms = scene.cell ? 1 : 0;
    follow_cell();
}

void GranularState::follow_cell() {
    if (!scene.cell) return;
    deform(cell.strain_at(step.number));
    std::ranges::copy(narrowed(cell.rate()), std::begin(step.strain_rate));
}

void GranularState::deform(const Vec3& strain) {
    space.deform(strain);
    step.lattice = small.set.lattice = large.set.lattice = space.lattice();
    tree.follow(space);
}

bool GranularState::has_outgrown_lists() const {
    const double shortening = -std::expm1(std::ranges::min(space.strain() - strain_at_build));
    return shortening * (2 * settings.radius_max + settings.listed_gap()) > most_cell_approach * settings.skin;
}

void GranularState::set_stride_taken(std::uint32_t taken) {
    step.stride = next_stride = taken;
    step.duration = static_cast<float>(taken * settings.step);
}

void GranularState::set_constants() {
    table = pair_table(scene);
    for (SizeClass* each : classes()) executor.assign(each->table, table);
    take_gravity();
}

void GranularState::take_gravity() { set_gravity(scene.gravity_at(static_cast<double>(step.number) * settings.step)); }

void GranularState::set_gravity(const Vec3& gravity) {
    for (std::size_t axis = 0; axis < 3; ++axis) step.gravity[axis] = static_cast<float>(gravity[axis]);
}

void GranularState::send_poses() {
    wall_plan.planned_at = walls.planned_at();
    const Vec3 gravity = scene.gravity_table.empty()
                             ? vec_at(step.gravity)
                             : scene.gravity_table.at(static_cast<double>(walls.planned_at()) * settings.step);
    std::ranges::copy(narrowed(gravity), std::begin(wall_plan.gravity));
    const std::vector<kernels::WallPose> poses = wall_schedule.planned_poses();
    const std::vector<kernels::WallGauge> gauges = wall_schedule.planned_gauges();
    for (SizeClass* each : classes()) {
        if (!each->walls) continue;
        each->walls->set_poses(poses);
        if (!gauges.empty()) each->walls->set_gauges(gauges);
    }
}

std::vector<std::uint64_t> GranularState::wear() {
    std::vector<std::uint64_t> sums;
    for (const SizeClass* each : classes()) {
        if (!each->walls) continue;
        sums.resize(each->walls->wear().size());
        std::ranges::transform(executor.read(each->walls->wear()), sums, sums.begin(), std::plus());
    }
    if (!ranks.are_several()) return sums;
    std::vector<double> all(sums.begin(), sums.end());
    ranks.reduce(all, Reduction::sum);
    std::ranges::transform(all, sums.begin(),
                           [](double sum) { return static_cast<std::uint64_t>(std::min(sum, 1.8e19)); });
    return sums;
}

void GranularState::set_wear(const std::vector<std::uint64_t>& amounts, double unit) {
    wear_unit = unit;
    wall_plan.per_wear = static_cast<float>(1 / unit);
    const std::optional<WallContacts>& walls = classes().front()->walls;
    if (!ranks.is_first() || !walls) return;
    // Either run may be without impact wear.
    if (amounts.size() != walls->triangle_count() && amounts.size() != std::size_t{2} * walls->triangle_count()) return;
    std::vector<std::uint64_t> kept = amounts;
    kept.resize(walls->wear().size());
    executor.assign(walls->wear(), kept);
}

SizeClass& GranularState::class_of(const Clump& clump) {
    const Form& form = *forms[clump.source];
    if (form.spheres.size() > most_members_of_small) return large;
    return class_of(std::ranges::max(form.spheres, {}, &Ball::radius).radius * clump.scale);
}

const Clump* GranularState::clump_with(std::uint32_t sphere) {
    for (const SizeClass* each : classes()) {
        if (const Clump* clump = each->clumps ? each->clumps->owner_of(sphere) : nullptr) return clump;
    }
    return nullptr;
}

std::vector<PairList> GranularState::pair_lists() {
    std::vector<PairList> lists;
    for (SizeClass* each : classes()) lists.push_back({*each->pairs, each->set, each->set});
    if (mixed) lists.push_back({mixed->list, small.set, large.set});
    return lists;
}

std::vector<SizeClass*> GranularState::classes() {
    std::vector<SizeClass*> present;
    if (has_small) present.push_back(&small);
    if (has_large) present.push_back(&large);
    return present;
}

AttributeValues GranularState::attributes() {
    AttributeValues all;
    for (const SizeClass* each : classes()) each->attributes.collect(all);
    return all;
}

std::vector<Bond> GranularState::bonds(BondSet::Share share) {
    std::vector<Bond> all;
    for (const SizeClass* each : classes()) {
        if (each->bonds) each->bonds->collect(share, all);
    }
    return all;
}

void GranularState::load_bonds(std::span<const Bond> bonds) {
    for (SizeClass* each : classes()) {
        if (each->bonds) each->bonds->load(bonds);
    }
}

}  // namespace talus
