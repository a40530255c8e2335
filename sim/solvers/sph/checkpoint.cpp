// The fluid's part of a checkpoint. Its lists and faces come from positions that are gone, and decide the order of
// sums, so they are kept too, cluster by cluster. They have one form on every device. Several ranks keep only
// their particles, and build the rest again.
#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

template <class T>
std::span<const std::uint32_t> words_of(std::span<const T> records) {
    return {reinterpret_cast<const std::uint32_t*>(records.data()), records.size_bytes() / sizeof(std::uint32_t)};
}

std::vector<std::pair<const char*, Words>> plain_arrays(const FluidState& s) {
    const auto words = [](const auto& buffer) { return buffer.template as<std::uint32_t>(); };
    return {{"spots", words(s.cloud.positions)}, {"ids", s.cloud.ids},
            {"flows", words(s.flows)},           {"pulls", words(s.accelerations)},
            {"shifts", words(s.shifts)},         {"mixes", words(s.mixes)},
            {"clusters", words(s.cloud.boxes)},  {"first_clusters", s.cloud.first_clusters}};
}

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
            is_within(p.travel, 0, 100 * s.settings.spacing) && p.speed >= 0 &&
            is_within(p.wall_speed, 0, 1e3 * s.settings.sound_speed) && is_box(p.occupied) && is_box(p.velocities),
        "fluid.progress");
    const double time = static_cast<double>(p.spans) * s.plan.span();
    for (std::size_t index = 0; index < s.layers.size(); ++index) {
        const Fluid& fluid = s.scene.fluids[index];
        const auto* inlet = std::get_if<Inlet>(&fluid.source);
        if (inlet == nullptr) continue;
        const double due = (inlet->span.clamp(time) - inlet->span.from) * length(fluid.velocity) / fluid.spacing;
        require(std::abs(static_cast<double>(s.layers[index]) - due) < 2, "fluid.layers");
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

void check_arrays(FluidState& s) {
    const std::size_t places = s.cloud.places();
    require(places % CLUSTER == 0 && s.cloud.ids.size() == places && s.flows.size() == places &&
                s.accelerations.size() == places && s.shifts.size() == places &&
                (s.mixes.size() == 0 || s.mixes.size() == places),
            "fluid.spots");
    const auto positions = s.executor.read(s.cloud.positions);
    const auto ids = s.executor.read(s.cloud.ids);
    for (std::size_t i = 0; i < places; ++i)
        require(
            is_near_world(s, positions[i].at) && (ids[i] != NONE || kernels::bits_of_float(positions[i].volume) == 0),
            "fluid.spots");
    std::vector<std::uint32_t> present;
    for_each_own_particle(s, [&](std::uint32_t, const LooseParticle& particle) {
        check_particle(s, particle);
        present.push_back(particle.id);
    });
    require(are_distinct(std::move(present)), "fluid.ids");
}

}  // namespace

void check_particle(const FluidState& s, const LooseParticle& particle) {
    require(is_within(particle.centre.volume, 1e-6, 1e6) &&
                (kernels::tag_of(&particle.centre) & FLUID_BITS) < s.liquids.size() &&
                is_near_world(s, particle.centre.at) && particle.id != NONE &&
                length(vec_at(particle.flow.velocity) + vec_at(particle.shift.at)) <=
                    1.01 * s.progress.speed + s.settings.sound_speed,
            "fluid.spots");
}

void save_fluid_progress(FluidState& s, const StateSink& put) {
    put("progress", words_of<FluidProgress>({&s.progress, 1}));
    put("layers", words_of<std::int64_t>(s.layers));
    put("sweeps", s.executor.read(s.walls.sweeps.as<std::uint32_t>()));
}

void restore_fluid_progress(FluidState& s, const StateSource& get) {
    s.progress = get_records<FluidProgress>(get, "progress", 1)[0];
    s.layers = get_records<std::int64_t>(get, "layers", s.scene.fluids.size());
    s.executor.assign(s.walls.sweeps,
                      get_records<kernels::WallSweep>(get, "sweeps", s.walls.move() ? s.scene.walls.size() : 0));
    check_progress(s);
}

std::vector<LooseParticle> read_loose_particles(const Checkpoint& in, Ranks& ranks) {
    if (const std::size_t count = in.count<LooseParticle>("fluid.particles"); count > 0)
        return in.part<LooseParticle>("fluid.particles", ranks.share_of(count).first, ranks.share_of(count).second);
    const std::pair share = ranks.share_of(in.count<std::uint32_t>("fluid.ids"));
    std::vector<LooseParticle> particles(share.second - share.first);
    const auto read = [&]<class T>(const char* name, T LooseParticle::*member) {
        auto next = particles.begin();
        in.for_each<T>(name, share.first, share.second, [&](const T& value) { *next++.*member = value; });
    };
    read("fluid.spots", &LooseParticle::centre);
    read("fluid.flows", &LooseParticle::flow);
    read("fluid.pulls", &LooseParticle::pull);
    read("fluid.shifts", &LooseParticle::shift);
    if (in.count<kernels::Quad>("fluid.mixes") > 0) read("fluid.mixes", &LooseParticle::mix);
    read("fluid.ids", &LooseParticle::id);
    std::erase_if(particles, [](const LooseParticle& particle) { return particle.id == NONE; });
    return particles;
}

void save_fluid(FluidState& s, const StateSink& put) {
    save_fluid_progress(s, put);
    put_records(put, "light_bodies", s.light_bodies);
    put("columns", words_of<kernels::Columns>({&s.cloud.columns, 1}));
    for (const auto& [name, words] : plain_arrays(s)) put(name, s.executor.read(words));
    put("runs", words_of<kernels::Run>(s.neighbours.flattened(s.cloud)));
    const auto all = s.executor.read(s.walls.lists.faces);
    std::vector<std::uint32_t> counts;
    std::vector<kernels::Faces> faces;
    for (const auto& [first, count] : s.executor.read(s.walls.lists.ranges)) {
        counts.push_back(count);
        std::ranges::copy(all.subspan(first, count), std::back_inserter(faces));
        if (faces.size() > 1024) put("faces", words_of<kernels::Faces>(std::exchange(faces, {})));
    }
    put("faces", words_of<kernels::Faces>(faces));
    put("face_counts", counts);
}

void restore_fluid(FluidState& s, const StateSource& get) {
    restore_fluid_progress(s, get);
    s.light_bodies = get_records<BodyHistory>(get, "light_bodies");
    s.cloud.columns = get_records<kernels::Columns>(get, "columns", 1)[0];
    for (const auto& [name, words] : plain_arrays(s)) s.executor.assign(words, get(name));
    check_arrays(s);
    check_columns(s);
    s.present = s.cloud.count =
        s.cloud.places() - static_cast<std::uint32_t>(std::ranges::count(s.executor.read(s.cloud.ids), NONE));
    const auto runs = get_records<kernels::Run>(get, "runs");
    check_runs(s, runs);
    s.neighbours.restore(s.cloud, runs);
    s.executor.assign(s.walls.lists.faces.as<std::uint32_t>(), get("faces"));
    std::vector<kernels::FaceRange> ranges;
    std::uint64_t faces = 0;
    for (const std::uint32_t count : get_records<std::uint32_t>(get, "face_counts", s.cloud.clusters()))
        ranges.push_back({static_cast<std::uint32_t>(std::exchange(faces, faces + count)), count});
    require(faces == s.walls.lists.faces.size(), "fluid.faces");
    for (const kernels::Faces& each : s.executor.read(s.walls.lists.faces)) {
        for (const std::uint32_t wall : each.owner) require(wall == NONE || wall < s.scene.walls.size(), "fluid.faces");
    }
    s.executor.assign(s.walls.lists.ranges, ranges);
}

}  // namespace talus
