#include "sim/engine/probes/measures.hpp"

#include <bit>
#include <map>

#include "sim/model/fluid_settings.hpp"

namespace talus {
namespace {

double level_distance(const World& world, const Vec3& point, const std::array<double, 2>& axis) {
    return length(world.separation(point, {axis[0], axis[1], point[2]}));
}

}  // namespace

double mixing_index(const MixingProbe& probe, const Frame& frame, Ranks& ranks) {
    const float* materials = frame.find(FieldId::material);
    const float* masses = frame.find(FieldId::mass);
    std::map<std::int64_t, std::array<double, 2>> cells;  // all their spheres, and those of the material
    double all = 0;
    double own = 0;
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        if (masses[i] == 0 || probe.box.clamp(frame.positions[i]) != frame.positions[i]) continue;
        std::int64_t key = 0;
        for (const double place : (frame.positions[i] - probe.box.min) * (1 / probe.cell))
            key = key * (1 << 20) + static_cast<std::int64_t>(place);
        const double is_own = materials[i] == static_cast<float>(probe.material) ? 1 : 0;
        auto& cell = cells[key];
        cell = {cell[0] + 1, cell[1] + is_own};
    }
    struct Part {
        std::int64_t key;
        std::array<double, 2> counts;
    };
    std::vector<Part> parts;
    for (const auto& [key, counts] : std::exchange(cells, {})) parts.push_back({key, counts});
    for (const auto& [key, counts] : ranks.gather(parts)) {
        cells[key] = {cells[key][0] + counts[0], cells[key][1] + counts[1]};
        all += counts[0];
        own += counts[1];
    }
    const auto cell_count = static_cast<double>(cells.size());
    if (own == 0 || own == all || cell_count == all) return 0;
    // Each cell weighs as many as it holds, so that the half-empty ones at a surface count for little.
    const double share = own / all;
    double variance = 0;
    for (const auto& [key, cell] : cells) variance += cell[0] / all * std::pow(cell[1] / cell[0] - share, 2);
    const double apart = share * (1 - share);
    return (apart - variance) / (apart * (1 - (cell_count - 1) / (all - 1)));
}

double run_out_of(const RunOutProbe& probe, const Frame& frame, const World& world, Ranks& ranks) {
    const float* masses = frame.find(FieldId::mass);
    std::vector<std::pair<double, float>> reaches(frame.ids.size());
    double outside = 0;
    for (std::size_t i = 0; i < reaches.size(); ++i) {
        reaches[i] = {level_distance(world, frame.positions[i], probe.centre), masses[i]};
        outside += (1 - probe.share) * masses[i];
    }
    outside = ranks.sum(outside);
    std::ranges::sort(reaches, std::greater());
    std::vector<double> beyond{0};
    for (const auto& [reach, mass] : reaches) beyond.push_back(beyond.back() + mass);
    // The greatest reach with more than that mass at it or further, bit by bit.
    std::uint64_t bits = 0;
    for (std::uint64_t bit = std::uint64_t{1} << 62U; bit != 0; bit >>= 1U) {
        const auto nearer = std::ranges::partition_point(
            reaches, [&](const auto& each) { return each.first >= std::bit_cast<double>(bits | bit); });
        if (ranks.sum(beyond[static_cast<std::size_t>(nearer - reaches.begin())]) > outside) bits |= bit;
    }
    return std::bit_cast<double>(bits);
}

double pressure_among(const Frame& frame, const World& world, const Vec3& point, Ranks& ranks) {
    const float* radii = frame.find(FieldId::radius);
    const float* pressures = frame.find(FieldId::pressure);
    double sum = 0;
    double weights = 0;
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        const double weight = std::max(1 - length(world.separation(frame.positions[i], point)) / (4 * radii[i]), 0.0);
        sum += weight * pressures[i];
        weights += weight;
    }
    weights = ranks.sum(weights);
    return weights > 0 ? ranks.sum(sum) / weights : 0;
}

double level_among(const Frame& frame, const World& world, const std::array<double, 2>& point) {
    const float* radii = frame.find(FieldId::radius);
    double level = world.box.min[2];
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        if (level_distance(world, frame.positions[i], point) < 4 * radii[i])
            level = std::max(level, frame.positions[i][2] + radii[i]);
    }
    return level;
}

Energies energies_of(const Frame& frame, const Vec3& gravity) {
    const float* masses = frame.find(FieldId::mass);
    const float* radii = frame.find(FieldId::radius);
    const float* velocities = frame.find(FieldId::velocity);
    const float* spins = frame.find(FieldId::spin);
    Energies energies;
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        const double mass = masses[i];
        for (std::size_t k = 3 * i; k < 3 * i + 3; ++k) {
            energies.kinetic += 0.5 * mass * velocities[k] * velocities[k];
            if (spins != nullptr && frame.kind != "continuum")
                energies.rotational += 0.2 * mass * radii[i] * radii[i] * spins[k] * spins[k];
        }
        energies.potential -= mass * dot(gravity, frame.positions[i]);
    }
    return energies;
}

Energies energies_of(std::span<const BodyView> bodies, const Vec3& gravity) {
    Energies sum;
    for (const BodyView& body : bodies)
        sum = sum + Energies{0.5 * body.mass * dot(body.velocity, body.velocity),
                             0.5 * dot(body.spin, body.angular_momentum()), -body.mass * dot(gravity, body.pose.shift)};
    return sum;
}

double energy_of_compression(const Frame& frame, const Scene& scene) {
    if (scene.sph.method != SphMethod::wcsph) return 0;
    double sum = 0;
    for (const double pressure : std::span(frame.find(FieldId::pressure), frame.ids.size())) sum += pressure * pressure;
    return sum * std::pow(scene.fluids[0].spacing, 3) / (2 * fluid_settings(scene).modulus);
}

}  // namespace talus
