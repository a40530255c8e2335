#include "sim/engine/probes/flow_meter.hpp"

#include "sim/core/archive.hpp"
#include "sim/core/words.hpp"

namespace talus {
namespace {

kernels::FlowSurface kernel_surface(const FlowProbe& probe, const World& world, const Space& space) {
    // Where a far point matters only as one of the plane, the nearest to the world serves.
    const Vec3 way = world.box.centre() - probe.plane.point;
    const bool is_far = !probe.radius && length(way) > 2 * length(world.box.size());
    const Vec3 point =
        is_far ? world.box.centre() - probe.plane.normal * dot(way, probe.plane.normal) : probe.plane.point;
    const auto [x, y, z] = narrowed(probe.plane.normal);
    return {probe.within ? probed_region(*probe.within, world, space) : everywhere(),
            space.to_point(world.wrap(point)),
            {x, y, z},
            static_cast<float>(probe.radius.value_or(FAR_AWAY))};
}

void add_to(std::vector<OutletTotal>& totals, std::span<const Departure> departures) {
    for (const Departure& departure : departures) {
        if (!departure.outlet) continue;
        ++totals[*departure.outlet].count;
        totals[*departure.outlet].mass += departure.mass;
    }
}

}  // namespace

FlowMeter::FlowMeter(const Scene& scene, Matter matter, Ranks& ranks)
    : scene_(scene), ranks_(ranks), matter_(matter), crossed_(scene.probes.size()), outlets_(scene.outlets.size()) {
    for (const Probe& probe : scene.probes)
        has_surfaces_ = has_surfaces_ || (std::holds_alternative<FlowProbe>(probe.kind) && probe.matter == matter);
}

void FlowMeter::connect(SampleSums& sums) {
    if (!has_surfaces_) return;
    connection_ = std::make_unique<Connection>(
        Connection{sums, Sightings(sums), sums.executor.buffer<kernels::ParticleSample>("departures")});
}

void FlowMeter::disconnect() {
    arrived_ = last_sightings();
    connection_.reset();
}

void FlowMeter::arrive(std::span<const Vec3> positions, std::uint32_t first_id) {
    for (std::uint32_t k = 0; k < positions.size() && has_surfaces_ && ranks_.is_first(); ++k)
        arrived_.push_back({first_id + k, positions[k]});
}

void FlowMeter::depart(std::span<const Departure> departures) {
    add_to(outlets_, departures);
    if (has_surfaces_) departed_.insert(departed_.end(), departures.begin(), departures.end());
}

void FlowMeter::start_moves(const Samples& samples, bool have_left) {
    auto& [sums, sightings, departures, has_all, crossings] = *connection_;
    const bool by_volume = matter_ == Matter::fluids && !have_left;
    for (std::size_t index = 0; index < crossed_.size(); ++index) {
        const Probe& probe = scene_.probes[index];
        const auto* surface = std::get_if<FlowProbe>(&probe.kind);
        if (surface == nullptr || probe.matter != matter_) continue;
        crossings.emplace_back(
            index, sums.sum(TALUS_KERNEL(total_crossings), samples, sums.view_of(samples, probe.material, by_volume),
                            kernel_surface(*surface, scene_.world, sums.space), sightings.rows(), sightings.table()));
    }
    sightings.note(samples, have_left);
}

void FlowMeter::start_departures() {
    const SampleSums& sums = connection_->sums;
    connection_->sightings.append(std::exchange(arrived_, {}));
    std::vector<kernels::ParticleSample> samples;
    for (const Departure& each : std::exchange(departed_, {}))
        samples.push_back(sample_of(sums.space, each.id, each.position, {}, each.mass, 0, each.material));
    sums.executor.assign(connection_->departures, samples);
    start_moves(connection_->departures, true);
}

void FlowMeter::start_crossings(std::span<const Departure> pending) {
    if (!connection_) return;
    departed_.insert(departed_.end(), pending.begin(), pending.end());
    start_departures();
    if (!std::exchange(connection_->has_all, !ranks_.are_several())) connection_->sightings.match_samples(ranks_);
    for (const Samples& samples : connection_->sums.samples()) start_moves(samples, false);
}

void FlowMeter::finish_crossings() {
    if (!connection_) return;
    for (const auto& [probe, sums] : std::exchange(connection_->crossings, {})) crossed_[probe] += sums()[TOTAL_MASS];
}

std::vector<SeenAt> FlowMeter::last_sightings() {
    if (!connection_) return arrived_;
    start_departures();
    finish_crossings();
    return connection_->sightings.all();
}

std::vector<OutletTotal> FlowMeter::outlets(std::span<const Departure> pending) const {
    std::vector<OutletTotal> totals = outlets_;
    add_to(totals, pending);
    return totals;
}

TALUS_RECORD(OutletTotal, count, mass);

void FlowMeter::serialize(const Archive& whole) {
    const Archive archive = whole.under(name_of(std::array{"traffic", "fluid_traffic", "continuum_traffic"}, matter_));
    std::vector<std::uint32_t> ids;
    std::vector<Vec3> positions;
    for (const auto& [id, position] : last_sightings()) {
        ids.push_back(id);
        positions.push_back(position);
    }
    std::vector<double> crossed = crossed_;
    ranks_.reduce(crossed, Reduction::sum);
    archive.values("crossed", crossed);
    archive.values("outlets", outlets_);
    if (!archive.is_loading()) {
        return archive.from_each_rank([&] {
            archive.put("ids", ids);
            archive.put("seen_at", positions);
        });
    }
    if (ranks_.is_first()) crossed_ = crossed;
    for (const OutletTotal& total : outlets_) require(are_sane(total.count), "traffic.outlets");
    const auto [first, end] = ranks_.share_of(archive.count<std::uint32_t>("ids"));
    ids = archive.part<std::uint32_t>("ids", first, end);
    positions = archive.part<Vec3>("seen_at", first, end);
    // One that had left was seen at no number.
    for (const std::uint32_t row : order_of(ids)) {
        if (are_sane(positions[row])) arrived_.push_back({ids[row], positions[row]});
    }
}

}  // namespace talus
