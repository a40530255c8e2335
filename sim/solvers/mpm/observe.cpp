// What the solver of continua shows of its points.
#include "scheduler/parallel.hpp"
#include "sim/solvers/mpm/felt_stresses.hpp"
#include "sim/solvers/mpm/point_view.hpp"
#include "sim/solvers/mpm/state.hpp"

namespace talus {
namespace {

// Cauchy's, in the order of the points. Those of fluids are always smoothed.
std::vector<StressPair> stresses_of(const ContinuumState& state, bool smoothed) {
    const PointSet& set = state.set;
    const std::vector<Continuum>& continua = state.scene.continua;
    const auto places = set.executor.read(set.places);
    const auto points = set.executor.read(set.points);
    const auto exertions = set.executor.read(set.exertions);
    std::vector<StressPair> stresses(set.count());
    for_items(set.executor, "take a frame", stresses.size(), 4096, [&](std::uint32_t i) {
        if (places[i].id == NONE) return;
        const PointView point(points, exertions, i);
        const double shrinking = set.first_swelling_of(places[i].id) / point.swelling();
        stresses[i] = {static_cast<float>(point.pressure() * shrinking),
                       static_cast<float>(point.von_mises() * shrinking)};
    });
    if (!smoothed && std::ranges::count(continua, ContinuumModel::fluid, &Continuum::model) == 0) return stresses;
    std::vector<StressPair> felt = stresses;
    feel_stresses(set, felt);
    for (std::uint32_t i = 0; i < felt.size(); ++i) {
        if (places[i].id != NONE &&
            (smoothed || continua[PointView(points, exertions, i).continuum()].model == ContinuumModel::fluid))
            stresses[i] = felt[i];
    }
    return stresses;
}

Vec3 value_of(FieldId field, const PointView& point, const ContinuumState& state, std::span<const double> radii,
              const StressPair& stress) {
    switch (field) {
        case FieldId::velocity: return point.vector(POINT_VELOCITY);
        case FieldId::spin: return point.spin(state.set.grid.cell);
        case FieldId::radius: return {radii[point.continuum()]};
        case FieldId::material: return {static_cast<double>(state.scene.continua[point.continuum()].material)};
        case FieldId::mass: return {state.set.mass_of(point.continuum())};
        case FieldId::pressure: return {stress[0] + 0.0};
        case FieldId::stress: return {stress[1]};
        default: return {point.word(POINT_PLASTIC)};
    }
}

}  // namespace

std::pair<std::size_t, Vec3> most_stretched(const ContinuumState& state) {
    const PointSet& set = state.set;
    const auto places = set.executor.read(set.places);
    const auto points = set.executor.read(set.points);
    const auto exertions = set.executor.read(set.exertions);
    struct Stretched {
        double by;
        std::size_t continuum;
        Vec3 position;
    } most{-HUGE_VAL, 0, {}};
    for (std::uint32_t i = 0; i < set.count(); ++i) {
        const PointView point(points, exertions, i);
        const double stretch = dot(point.vector(POINT_STRAIN), {1, 1, 1});
        if (places[i].id == NONE || state.scene.continua[point.continuum()].model != ContinuumModel::elastic ||
            stretch <= most.by)
            continue;
        most = {stretch, point.continuum(), state.scene.world.wrap(set.position_of(places[i], point.patch()))};
    }
    most = std::ranges::max(set.ranks.gather(std::vector{most}), {}, &Stretched::by);
    return {most.continuum, most.position};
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
    const std::vector<StressPair> stresses = stresses_of(*state_, request.smoothed);
    std::vector<double> radii(set.parts.size());
    for (std::size_t k = 0; k < radii.size(); ++k) radii[k] = set.radius_of(k);
    for_items(set.executor, "take a frame", rows.size(), 4096, [&](std::uint32_t row) {
        const PointView point(points, exertions, rows[row]);
        frame.ids[row] = places[rows[row]].id;
        frame.positions[row] = state_->scene.world.wrap(set.position_of(places[rows[row]], point.patch()));
        for (auto& [id, values] : frame.fields) {
            const Vec3 value = value_of(id, point, *state_, radii, stresses[rows[row]]);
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
