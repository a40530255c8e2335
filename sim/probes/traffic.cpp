#include "sim/probes/traffic.hpp"

#include "sim/words.hpp"

namespace talus {
namespace {

// 1 along the normal, -1 against it, and 0 for a way that misses the surface.
double crossing(const FlowProbe& surface, const World& world, const Vec3& from, const Vec3& to) {
    const Vec3 start = world.separation(from, surface.plane.point);
    const Vec3 way = world.separation(to, from);
    const double before = dot(start, surface.plane.normal);
    const double after = dot(start + way, surface.plane.normal);
    if ((before > 0) == (after > 0)) return 0;
    const Vec3 offset = start + way * (before / (before - after));
    if (length(offset) > surface.radius.value_or(HUGE_VAL)) return 0;
    // The box may end at the plane itself.
    const Vec3 through = world.wrap(surface.plane.point + offset);
    if (surface.within && length(surface.within->clamp(through) - through) > 1e-6 * length(way)) return 0;
    return after > 0 ? 1 : -1;
}

void add_to(std::vector<OutletTotal>& totals, std::span<const Departure> departures) {
    for (const Departure& departure : departures) {
        if (!departure.outlet) continue;
        ++totals[*departure.outlet].count;
        totals[*departure.outlet].mass += departure.mass;
    }
}

}  // namespace

Traffic::Traffic(const Scene& scene, Matter matter)
    : scene_(scene),
      matter_(matter),
      name_(name_of(std::array{"traffic", "fluid_traffic", "continuum_traffic"}, matter)),
      crossed_(scene.probes.size()),
      outlets_(scene.outlets.size()) {
    for (const Probe& probe : scene.probes)
        has_surfaces_ = has_surfaces_ || (std::holds_alternative<FlowProbe>(probe.kind) && probe.matter == matter);
}

void Traffic::move(const Vec3& from, const Vec3& to, double mass, std::size_t material) {
    for (std::size_t index = 0; index < crossed_.size(); ++index) {
        const Probe& probe = scene_.probes[index];
        const auto* surface = std::get_if<FlowProbe>(&probe.kind);
        if (surface != nullptr && probe.matter == matter_ && probe.material.value_or(material) == material)
            crossed_[index] += mass * crossing(*surface, scene_.world, from, to);
    }
}

void Traffic::arrive(std::span<const Vec3> positions, std::uint32_t first_id) {
    for (std::uint32_t k = 0; k < positions.size() && has_surfaces_; ++k) {
        ids_.push_back(first_id + k);
        seen_at_.push_back(positions[k]);
    }
}

void Traffic::see_leave(const Departure& departure) {
    const auto row = static_cast<std::size_t>(std::ranges::lower_bound(ids_, departure.id) - ids_.begin());
    if (row == ids_.size() || ids_[row] != departure.id || std::isnan(seen_at_[row][0])) return;
    move(std::exchange(seen_at_[row], {NAN, NAN, NAN}), departure.position, departure.mass, departure.material);
}

void Traffic::depart(std::span<const Departure> departures) {
    add_to(outlets_, departures);
    for (const Departure& departure : departures) see_leave(departure);
}

void Traffic::see(const Frame& frame, std::span<const Departure> pending) {
    if (!has_surfaces_) return;
    for (const Departure& departure : pending) see_leave(departure);
    const float* mass = frame.find(FieldId::mass);
    const float* material = frame.find(FieldId::material);
    for (std::size_t i = 0, row = 0; i < frame.ids.size(); ++i) {
        while (row < ids_.size() && ids_[row] < frame.ids[i]) ++row;
        if (row < ids_.size() && ids_[row] == frame.ids[i])
            move(seen_at_[row], frame.positions[i], mass[i], static_cast<std::size_t>(material[i]));
    }
    ids_ = frame.ids;
    seen_at_ = frame.positions;
}

std::vector<OutletTotal> Traffic::outlets(std::span<const Departure> pending) const {
    std::vector<OutletTotal> totals = outlets_;
    add_to(totals, pending);
    return totals;
}

void Traffic::save(CheckpointWriter& out) const {
    out.add_all(name_ + ".crossed", crossed_);
    out.add_all(name_ + ".outlets", outlets_);
    out.add_all(name_ + ".ids", ids_);
    out.add_all(name_ + ".seen_at", seen_at_);
}

void Traffic::restore(const Checkpoint& in) {
    crossed_ = in.all<double>(name_ + ".crossed", crossed_.size());
    outlets_ = in.all<OutletTotal>(name_ + ".outlets", outlets_.size());
    ids_ = in.all<std::uint32_t>(name_ + ".ids");
    seen_at_ = in.all<Vec3>(name_ + ".seen_at", ids_.size());
}

}  // namespace talus
