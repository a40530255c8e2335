#include "sim/engine/probes/flow_meter.hpp"

#include "sim/core/archive.hpp"
#include "sim/core/words.hpp"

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

struct Sighting {
    std::uint32_t id;
    Vec3 at;
};

void set_in_order(std::vector<Sighting>& all, std::vector<std::uint32_t>& ids, std::vector<Vec3>& places) {
    std::ranges::sort(all, {}, &Sighting::id);
    ids.resize(all.size());
    places.resize(all.size());
    std::ranges::transform(all, ids.begin(), &Sighting::id);
    std::ranges::transform(all, places.begin(), &Sighting::at);
}

}  // namespace

FlowMeter::FlowMeter(const Scene& scene, Matter matter, Ranks& ranks)
    : scene_(scene), ranks_(ranks), matter_(matter), crossed_(scene.probes.size()), outlets_(scene.outlets.size()) {
    for (const Probe& probe : scene.probes)
        has_surfaces_ = has_surfaces_ || (std::holds_alternative<FlowProbe>(probe.kind) && probe.matter == matter);
}

void FlowMeter::move(const Vec3& from, const Vec3& to, double mass, std::size_t material) {
    for (std::size_t index = 0; index < crossed_.size(); ++index) {
        const Probe& probe = scene_.probes[index];
        const auto* surface = std::get_if<FlowProbe>(&probe.kind);
        if (surface != nullptr && probe.matter == matter_ && probe.material.value_or(material) == material)
            crossed_[index] += mass * crossing(*surface, scene_.world, from, to);
    }
}

void FlowMeter::arrive(std::span<const Vec3> positions, std::uint32_t first_id) {
    for (std::uint32_t k = 0; k < positions.size() && has_surfaces_ && ranks_.is_first(); ++k) {
        ids_.push_back(first_id + k);
        seen_at_.push_back(positions[k]);
    }
}

void FlowMeter::see_leave(const Departure& departure) {
    const auto row = static_cast<std::size_t>(std::ranges::lower_bound(ids_, departure.id) - ids_.begin());
    if (row == ids_.size() || ids_[row] != departure.id || std::isnan(seen_at_[row][0])) return;
    move(std::exchange(seen_at_[row], {NAN, NAN, NAN}), departure.position, departure.mass, departure.material);
}

void FlowMeter::depart(std::span<const Departure> departures) {
    add_to(outlets_, departures);
    for (const Departure& departure : departures) see_leave(departure);
}

// Those that were last seen here and are now another rank's go there.
void FlowMeter::pass_on_strays(const Frame& frame) {
    const auto is_here = [&](std::uint32_t id) { return std::ranges::binary_search(frame.ids, id); };
    std::vector<Sighting> kept;
    std::vector<Sighting> strays;
    for (std::size_t row = 0; row < ids_.size(); ++row) {
        if (!std::isnan(seen_at_[row][0])) (is_here(ids_[row]) ? kept : strays).push_back({ids_[row], seen_at_[row]});
    }
    ranks_.in_turn(strays, [&](std::span<const Sighting> part) {
        std::ranges::copy_if(part, std::back_inserter(kept), is_here, &Sighting::id);
    });
    set_in_order(kept, ids_, seen_at_);
}

void FlowMeter::see(const Frame& frame, std::span<const Departure> pending) {
    if (!has_surfaces_) return;
    for (const Departure& departure : pending) see_leave(departure);
    if (ranks_.are_several()) pass_on_strays(frame);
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

std::vector<OutletTotal> FlowMeter::outlets(std::span<const Departure> pending) const {
    std::vector<OutletTotal> totals = outlets_;
    add_to(totals, pending);
    return totals;
}

TALUS_RECORD(OutletTotal, count, mass);

void FlowMeter::serialize(const Archive& whole) {
    const Archive archive = whole.under(name_of(std::array{"traffic", "fluid_traffic", "continuum_traffic"}, matter_));
    std::vector<double> crossed = crossed_;
    ranks_.reduce(crossed, Reduction::sum);
    archive.values("crossed", crossed);
    archive.values("outlets", outlets_);
    if (!archive.is_loading()) {
        return archive.from_each_rank([&] {
            archive.put("ids", ids_);
            archive.put("seen_at", seen_at_);
        });
    }
    if (ranks_.is_first()) crossed_ = crossed;
    for (const OutletTotal& total : outlets_) require(are_sane(total.count), "traffic.outlets");
    const auto [first, end] = ranks_.share_of(archive.count<std::uint32_t>("ids"));
    ids_ = archive.part<std::uint32_t>("ids", first, end);
    seen_at_ = archive.part<Vec3>("seen_at", first, end);
    std::vector<Sighting> all(ids_.size());
    for (std::size_t row = 0; row < all.size(); ++row) all[row] = {ids_[row], seen_at_[row]};
    set_in_order(all, ids_, seen_at_);
}

}  // namespace talus
