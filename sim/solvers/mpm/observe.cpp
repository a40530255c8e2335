// What the solver of continua shows of its points.
#include "scheduler/parallel.hpp"
#include "sim/solvers/mpm/point_view.hpp"
#include "sim/solvers/mpm/state.hpp"

namespace talus {
namespace {

// Those of its stencil, by their places in its patch.
template <class Visit>
void for_each_node(const kernels::PointPlace& place, const Visit& visit) {
    const kernels::Footprint stencil = kernels::footprint_of(kernels::load_four(&place, 0), kernels::splat_uint(0));
    const kernels::Spline x = kernels::spline_at(stencil.fraction.x, false);
    const kernels::Spline y = kernels::spline_at(stencil.fraction.y, false);
    const kernels::Spline z = kernels::spline_at(stencil.fraction.z, false);
    for (std::uint32_t k = 0; k < 27; ++k)
        visit(stencil.first[0] + k % 3 + k / 3 % 3 * 8 + k / 9 * 64,
              x.value[k % 3][0] * y.value[k / 3 % 3][0] * z.value[k / 9][0]);
}

// That of fluids, for each point, as the grid feels it. A cell has eight points and one node, so the points' own
// pressures also have patterns that exert no force.
std::vector<float> felt_pressures(const ContinuumState& state) {
    const PointSet& set = state.set;
    if (std::ranges::count(state.scene.continua, ContinuumModel::fluid, &Continuum::model) == 0) return {};
    const auto places = set.executor.read(set.places);
    const auto points = set.executor.read(set.points);
    const auto exertions = set.executor.read(set.exertions);
    const auto starts = set.executor.read(set.starts);
    std::vector<kernels::PatchNode> patches(set.blocks.size() * PATCH_NODES);
    const auto for_each_weight = [&](const auto& visit) {
        for_items(set.executor, "take a frame", set.blocks.size(), 8, [&](std::uint32_t block) {
            for (std::uint32_t i = starts[block]; i < starts[block + 1]; ++i) {
                const PointView point(points, exertions, i);
                if (places[i].id == NONE || state.scene.continua[point.continuum()].model != ContinuumModel::fluid)
                    continue;
                const auto pressure = static_cast<float>(point.pressure() / point.swelling());
                for_each_node(places[i], [&](std::uint32_t node, float weight) {
                    visit(i, pressure, patches[std::size_t{block} * PATCH_NODES + node].value, weight);
                });
            }
        });
    };
    for_each_weight([](std::uint32_t, float pressure, float* node, float weight) {
        node[0] += weight * pressure;
        node[3] += weight;
    });
    const auto bricks = set.executor.read(set.bricks);
    const auto covers = set.executor.read(set.covers);
    for_items(set.executor, "take a frame", set.nodes() / LANES, 512, [&](std::uint32_t item) {
        const kernels::Four sum = kernels::sum_patches(bricks.data(), covers.data(), patches.data(), item * LANES);
        kernels::copy_to_patches(bricks.data(), covers.data(), patches.data(), item * LANES,
                                 kernels::velocity_of_node(sum), sum.d);
    });
    std::vector<float> felt(set.count());
    for_each_weight([&](std::uint32_t i, float, const float* node, float weight) { felt[i] += weight * node[0]; });
    return felt;
}

Vec3 value_of(FieldId field, const PointView& point, const ContinuumState& state, std::span<const double> radii,
              std::uint32_t id) {
    const auto swelling = [&] { return point.swelling() / state.set.first_swelling_of(id); };
    switch (field) {
        case FieldId::velocity: return point.vector(POINT_VELOCITY);
        case FieldId::spin: return point.spin(state.set.grid.cell);
        case FieldId::radius: return {radii[point.continuum()]};
        case FieldId::material: return {static_cast<double>(state.scene.continua[point.continuum()].material)};
        case FieldId::mass: return {state.set.mass_of(point.continuum())};
        case FieldId::pressure: return {point.pressure() / swelling() + 0.0};
        case FieldId::stress: return {point.von_mises() / swelling()};
        default: return {point.word(POINT_PLASTIC)};
    }
}

}  // namespace

std::pair<std::size_t, Vec3> most_stretched(const ContinuumState& state) {
    const PointSet& set = state.set;
    const auto places = set.executor.read(set.places);
    const auto points = set.executor.read(set.points);
    const auto exertions = set.executor.read(set.exertions);
    std::pair<std::size_t, Vec3> found;
    double most = -HUGE_VAL;
    for (std::uint32_t i = 0; i < set.count(); ++i) {
        const PointView point(points, exertions, i);
        const double stretch = dot(point.vector(POINT_STRAIN), {1, 1, 1});
        if (places[i].id == NONE || state.scene.continua[point.continuum()].model != ContinuumModel::elastic ||
            stretch <= most)
            continue;
        most = stretch;
        found = {point.continuum(), state.scene.world.wrap(set.position_of(places[i], point.patch()))};
    }
    return found;
}

Frame ContinuumSolver::frame(const FrameRequest& request) {
    const PointSet& set = state_->set;
    const auto places = set.executor.read(set.places);
    const auto points = set.executor.read(set.points);
    const auto exertions = set.executor.read(set.exertions);
    Frame frame{"continuum", 0, 0, {}, {}, {}};
    std::vector<std::uint32_t> rows;
    for (std::uint32_t i = 0; i < set.count(); ++i) {
        if (places[i].id == NONE || places[i].id < request.first_id || places[i].id >= request.end_id) continue;
        rows.push_back(i);
        frame.ids.push_back(places[i].id);
    }
    if (request.by_id) {
        std::vector<std::uint32_t> order = order_of(frame.ids);
        for (std::uint32_t& row : order) row = rows[row];
        rows = std::move(order);
    }
    frame.positions.resize(rows.size());
    for (const FieldId id : {FieldId::velocity, FieldId::spin, FieldId::radius, FieldId::material, FieldId::mass,
                             FieldId::pressure, FieldId::stress, FieldId::plastic_strain}) {
        if (id == FieldId::radius || id >= FieldId::pressure || std::ranges::count(request.fields, id) > 0)
            frame.fields.push_back({id, std::vector<float>(rows.size() * kind_of(id).components())});
    }
    const std::vector<float> felt = felt_pressures(*state_);
    std::vector<double> radii(set.parts.size());
    for (std::size_t k = 0; k < radii.size(); ++k) radii[k] = set.radius_of(k);
    for_items(set.executor, "take a frame", rows.size(), 4096, [&](std::uint32_t row) {
        const PointView point(points, exertions, rows[row]);
        frame.ids[row] = places[rows[row]].id;
        frame.positions[row] = state_->scene.world.wrap(set.position_of(places[rows[row]], point.patch()));
        for (auto& [id, values] : frame.fields) {
            const bool is_felt =
                id == FieldId::pressure && state_->scene.continua[point.continuum()].model == ContinuumModel::fluid;
            const Vec3 value = is_felt ? Vec3{felt[rows[row]]} : value_of(id, point, *state_, radii, frame.ids[row]);
            const std::size_t components = kind_of(id).components();
            for (std::size_t k = 0; k < components; ++k) values[row * components + k] = static_cast<float>(value[k]);
        }
    });
    return frame;
}

double ContinuumSolver::elastic_energy() {
    const PointSet& set = state_->set;
    const auto places = set.executor.read(set.places);
    const auto points = set.executor.read(set.points);
    const auto exertions = set.executor.read(set.exertions);
    double sum = 0;
    for (std::uint32_t i = 0; i < set.count(); ++i) {
        if (places[i].id == NONE) continue;
        const PointView point(points, exertions, i);
        const Continuum& continuum = state_->scene.continua[point.continuum()];
        const Moduli moduli = moduli_of(continuum, state_->scene);
        const double power =
            continuum.model == ContinuumModel::snow ? -continuum.hardening * std::expm1(point.word(POINT_PACKING)) : 0;
        const double shearing = moduli.shear > 0 ? point.von_mises() * point.von_mises() / (6 * moduli.shear) : 0;
        sum += set.parts[point.continuum()].volume *
               (point.pressure() * point.pressure() / (2 * moduli.bulk()) + shearing) /
               std::exp(std::clamp<double>(power, -MOST_HARDENING, MOST_HARDENING));
    }
    return sum;
}

}  // namespace talus
