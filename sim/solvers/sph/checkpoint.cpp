// The fluid's part of a checkpoint. Its lists and faces come from positions that are gone, and decide the order of
// sums, so they are kept too, cluster by cluster. They have one form on every device. Several ranks keep only
// their particles, and build the rest again.
#include "sim/solvers/sph/step_plan.hpp"

namespace talus {

TALUS_RECORD(FluidProgress, spans, steps, iterations, rebuilds, built_at, ids, pieces, warned, next, closing, travel,
             wall_speed, speed, density_error, worst_density_error, unstirred_time, unstirred_travel, occupied,
             velocities);
TALUS_RECORD(kernels::FluidPosition, at, volume);
TALUS_RECORD(kernels::FluidMotion, velocity, pressure);
TALUS_RECORD(kernels::Quad, at);
TALUS_RECORD(LooseParticle, centre, flow, pull, shift, mix, eddy, id);
TALUS_RECORD(kernels::Columns, low, per_cell, cells, layer_bits);
TALUS_RECORD(kernels::ClusterBox, low, high, first_layer, last_layer);
TALUS_RECORD(kernels::Run, first, bits);
TALUS_RECORD(kernels::Faces, normal, distance, velocity, slope, share, moment, bare_slope, bare_share, less_slope,
             less_share, more_moment, unturning, force, owner);
TALUS_RECORD(kernels::WallSweep, centre, velocity, spin, belt);

namespace {

// Also so near that the difference of two coordinates has 32 bits.
bool is_near_world(const FluidState& s, const int* at) {
    const Vec3 position = s.space.position_of(at);
    return std::all_of(at, at + 3, [](int each) { return each > -(1 << 29) && each < 3 << 29; }) &&
           length(s.space.world.box.clamp(position) - position) < 100 * s.settings.spacing;
}

void check_progress(const FluidState& s) {
    const FluidProgress& p = s.progress;
    const auto is_box = [](const Box& box) { return box.is_none() || are_sane(box.min, box.max); };
    require(
        are_sane(p.steps, p.iterations, p.rebuilds, static_cast<double>(p.spans) * static_cast<double>(s.plan.ticks)) &&
            p.spans >= 0 && p.ids >= 0 && p.ids <= INT32_MAX && p.pieces > 0 &&
            is_within(p.next, 1e-12 * s.plan.span(), 1.01 * s.plan.span()) &&
            is_within(p.travel, 0, 100 * s.settings.spacing) && p.speed >= 0 && is_within(p.unstirred_time, 0, 1e30) &&
            is_within(p.wall_speed, 0, 1e3 * s.settings.sound_speed) && is_box(p.occupied) && is_box(p.velocities),
        "fluid.progress");
    const double time = static_cast<double>(p.spans) * s.plan.span();
    for (std::size_t index = 0; index < s.layers.size(); ++index) {
        const Fluid& fluid = s.scene.fluids[index];
        const auto* inlet = std::get_if<Inlet>(&fluid.source);
        if (inlet == nullptr) continue;
        const std::int64_t layers = s.layers[index];
        const double now = inlet->span.clamp(time);
        require(layers >= 0 && layers < INT32_MAX && (layers < 2 || time_of_layer(fluid, layers - 2) <= now) &&
                    time_of_layer(fluid, layers + 1) >= now,
                "fluid.layers");
    }
}

void check_columns(const FluidState& s) {
    const kernels::Columns& columns = s.cloud.columns;
    const auto firsts = s.executor.read(s.cloud.first_clusters);
    bool holds = columns.cells[0] > 0 && columns.cells[1] > 0 &&
                 std::int64_t{columns.cells[0]} * columns.cells[1] + 1 == std::ssize(firsts) &&
                 std::ranges::is_sorted(firsts) && firsts.back() == s.cloud.clusters() &&
                 s.cloud.boxes.size() == s.cloud.clusters() && columns.cells[2] > 0 && is_near_world(s, columns.low);
    for (const float per_cell : columns.per_cell) holds = holds && is_within(per_cell, 0, 1);
    for (const kernels::ClusterBox& box : s.executor.read(s.cloud.boxes))
        holds = holds && is_near_world(s, box.low) && is_near_world(s, box.high);
    require(holds, "fluid.columns");
}

void check_runs(const FluidState& s, std::span<const kernels::Run> runs) {
    std::size_t ends = 0;
    for (const auto& [first, bits] : runs) {
        require(bits != 0 ? std::uint64_t{first} + std::bit_width(bits) <= s.cloud.places() : (first & VIEW_BIT) != 0,
                "fluid.runs");
        ends += first == NONE ? 1 : 0;
    }
    require(ends == s.cloud.clusters() && (runs.empty() || runs.back().first == NONE), "fluid.runs");
}

void check_particle(const FluidState& s, const LooseParticle& particle) {
    require(is_within(particle.centre.volume, 1e-6, 1e6) &&
                (kernels::tag_of(&particle.centre) & FLUID_BITS) < s.liquids.size() &&
                is_near_world(s, particle.centre.at) && particle.id != NONE && is_within(particle.eddy.at[0], 0, 1e6) &&
                length(vec_at(particle.flow.velocity) + vec_at(particle.shift.at)) <=
                    1.01 * s.progress.speed + s.settings.sound_speed,
            "fluid.positions");
}

void check_arrays(FluidState& s) {
    const std::size_t places = s.cloud.places();
    require(places % CLUSTER == 0 && s.cloud.ids.size() == places && s.flows.size() == places &&
                s.accelerations.size() == places && s.shifts.size() == places && s.eddies.size() == places &&
                (s.mixes.size() == 0 || s.mixes.size() == places),
            "fluid.positions");
    const auto positions = s.executor.read(s.cloud.positions);
    const auto ids = s.executor.read(s.cloud.ids);
    for (std::size_t i = 0; i < places; ++i)
        require(
            is_near_world(s, positions[i].at) && (ids[i] != NONE || kernels::bits_of_float(positions[i].volume) == 0),
            "fluid.positions");
    std::vector<std::uint32_t> present;
    for_each_own_particle(s, [&](std::uint32_t, const LooseParticle& particle) {
        check_particle(s, particle);
        present.push_back(particle.id);
    });
    require(are_distinct(std::move(present)), "fluid.ids");
}

void save_lists(FluidState& s, const Archive& out) {
    out.put("runs", s.neighbours.flattened(s.cloud));
    const auto all = s.executor.read(s.walls.lists.faces);
    std::vector<std::uint32_t> counts;
    LongSection<kernels::Faces> faces(out, "faces");
    for (const auto& [first, count] : s.executor.read(s.walls.lists.ranges)) {
        counts.push_back(count);
        for (const kernels::Faces& each : all.subspan(first, count)) faces.add(each);
    }
    faces.finish();
    out.put("face_counts", counts);
}

void restore_lists(FluidState& s, const Archive& in) {
    s.executor.lengthen(s.eddies, s.cloud.places());
    check_arrays(s);
    check_columns(s);
    s.present = s.cloud.count =
        s.cloud.places() - static_cast<std::uint32_t>(std::ranges::count(s.executor.read(s.cloud.ids), NONE));
    s.step.has_grains != 0 ? void(s.executor.lengthen(s.mixes, s.cloud.places())) : s.mixes.renew(0);
    const auto runs = in.all<kernels::Run>("runs");
    check_runs(s, runs);
    s.neighbours.restore(s.cloud, runs);
    in.buffer("faces", s.executor, s.walls.lists.faces);
    std::vector<kernels::FaceRange> ranges;
    std::uint64_t faces = 0;
    for (const std::uint32_t count : in.all<std::uint32_t>("face_counts"))
        ranges.push_back({static_cast<std::uint32_t>(std::exchange(faces, faces + count)), count});
    require(ranges.size() == s.cloud.clusters() && faces == s.walls.lists.faces.size(), "fluid.faces");
    for (const kernels::Faces& each : s.executor.read(s.walls.lists.faces)) {
        for (const std::uint32_t wall : each.owner) require(wall == NONE || wall < s.scene.walls.size(), "fluid.faces");
    }
    s.executor.assign(s.walls.lists.ranges, ranges);
}

void save_loose(FluidState& s, const Archive& out) {
    out.from_each_rank([&] {
        LongSection<LooseParticle> particles(out, "particles");
        for_each_own_particle(s, [&](std::uint32_t, const LooseParticle& particle) { particles.add(particle); });
        particles.finish();
        for (const auto& [name, values] : s.further_states()) {
            LongSection<kernels::Quad> section(out, name);
            const auto all = s.executor.read(values);
            for_each_own_particle(s, [&](std::uint32_t place, const LooseParticle&) { section.add(all[place]); });
            section.finish();
        }
    });
}

std::pair<std::size_t, std::size_t> share_of_particles(const Archive& in, const Ranks& ranks) {
    return ranks.share_of(std::max(in.count<LooseParticle>("particles"), in.count<std::uint32_t>("ids")));
}

// This rank's share of a checkpoint of either form. The empty places of the one have no id.
std::vector<LooseParticle> read_loose_particles(const Archive& in, Ranks& ranks) {
    const std::pair share = share_of_particles(in, ranks);
    if (in.has("particles")) return in.part<LooseParticle>("particles", share.first, share.second);
    std::vector<LooseParticle> particles(share.second - share.first);
    const auto read = [&]<class T>(const char* name, T LooseParticle::*member) {
        auto next = particles.begin();
        in.for_each<T>(name, share.first, share.second, [&](const T& value) { *next++.*member = value; });
    };
    read("positions", &LooseParticle::centre);
    read("flows", &LooseParticle::flow);
    read("accelerations", &LooseParticle::pull);
    read("shifts", &LooseParticle::shift);
    if (in.count<kernels::Quad>("mixes") > 0) read("mixes", &LooseParticle::mix);
    if (in.count<kernels::Quad>("eddies") > 0) read("eddies", &LooseParticle::eddy);
    read("ids", &LooseParticle::id);

    return particles;
}

void restore_loose(FluidState& s, const Archive& in) {
    std::vector<LooseParticle> particles = read_loose_particles(in, s.ranks);
    std::vector<bool> is_empty;
    is_empty.reserve(particles.size());
    for (const LooseParticle& particle : particles) is_empty.push_back(particle.id == NONE);
    std::erase_if(particles, [](const LooseParticle& particle) { return particle.id == NONE; });
    std::vector<std::uint32_t> ids;
    for (const LooseParticle& particle : particles) {
        check_particle(s, particle);
        ids.push_back(particle.id);
    }
    require(are_distinct(std::move(ids)), "fluid.particles");
    const std::vector<std::uint32_t> places = place_particles(s, particles);
    const auto [first, end] = share_of_particles(in, s.ranks);
    for (const auto& [name, into] : s.further_states()) {
        std::vector<kernels::Quad> values;
        auto next = is_empty.begin();
        in.for_each<kernels::Quad>(name, first, end, [&](const kernels::Quad& value) {
            if (!*next++) values.push_back(value);
        });
        place_further_state(s, into, places, values);
    }
}

}  // namespace

bool serialize_fluid(FluidState& s, const Archive& archive) {
    archive.value("progress", s.progress);
    archive.values("layers", s.layers);
    archive.buffer("sweeps", s.executor, s.walls.sweeps);
    if (archive.is_loading()) {
        // There are none yet when the first wall is set moving during a run.
        if (s.walls.move() && s.walls.sweeps.size() == 0) s.executor.lengthen(s.walls.sweeps, s.scene.walls.size());
        require(s.walls.sweeps.size() == (s.walls.move() ? s.scene.walls.size() : 0), "fluid.sweeps");
        check_progress(s);
    }
    if (s.migration || !archive.has("columns")) {
        archive.is_loading() ? restore_loose(s, archive) : save_loose(s, archive);
        return false;
    }
    if (archive.has("sorted_within")) archive.value("sorted_within", s.sorted_within);
    require(s.sorted_within.is_none() || are_sane(s.sorted_within.min, s.sorted_within.max), "fluid.sorted_within");
    archive.value("columns", s.cloud.columns);
    archive.buffer("positions", s.executor, s.cloud.positions);
    archive.buffer("ids", s.executor, s.cloud.ids);
    archive.buffer("flows", s.executor, s.flows);
    archive.buffer("accelerations", s.executor, s.accelerations);
    archive.buffer("shifts", s.executor, s.shifts);
    archive.buffer("mixes", s.executor, s.mixes);
    archive.buffer("eddies", s.executor, s.eddies);
    for (const auto& [name, values] : s.further_states()) {
        archive.buffer(name, s.executor, values);
        require(values.size() == s.cloud.places(), std::string("fluid.") + name);
    }
    archive.buffer("clusters", s.executor, s.cloud.boxes);
    archive.buffer("first_clusters", s.executor, s.cloud.first_clusters);
    archive.is_loading() ? restore_lists(s, archive) : save_lists(s, archive);
    return true;
}

std::vector<Vec3> read_fluid_positions(const Archive& checkpoint, const Scene& scene, Ranks& ranks) {
    if (scene.fluids.empty()) return {};
    const FluidSpace space(scene.world, fluid_settings(scene));
    std::vector<Vec3> positions;
    for (const LooseParticle& particle : read_loose_particles(checkpoint.under("fluid"), ranks)) {
        if (particle.id != NONE) positions.push_back(space.position_of(particle.centre.at));
    }
    return positions;
}

}  // namespace talus
