// The fluid's part of a checkpoint. Its lists and faces come from positions that are gone, and decide the order of
// sums, so they are kept too, cluster by cluster. They have one form on every device. Several ranks keep only
// their particles, and build the rest again.
#include "sim/sph/state.hpp"

namespace talus {
namespace {

template <class T>
std::span<const std::uint32_t> words_of(std::span<const T> records) {
    return {reinterpret_cast<const std::uint32_t*>(records.data()), records.size_bytes() / sizeof(std::uint32_t)};
}

std::vector<std::pair<const char*, Words>> plain_arrays(const FluidState& s) {
    const auto words = [](const auto& buffer) { return buffer.template as<std::uint32_t>(); };
    return {{"spots", words(s.cloud.spots)},    {"ids", s.cloud.ids},
            {"flows", words(s.flows)},          {"pulls", words(s.pulls)},
            {"shifts", words(s.shifts)},        {"mixes", words(s.mixes)},
            {"clusters", words(s.cloud.boxes)}, {"first_clusters", s.cloud.first_clusters}};
}

}  // namespace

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
    read("fluid.spots", &LooseParticle::spot);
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
    s.cloud.columns = get_records<kernels::Columns>(get, "columns", 1)[0];
    for (const auto& [name, words] : plain_arrays(s)) s.executor.assign(words, get(name));
    s.present = s.cloud.count =
        s.cloud.places() - static_cast<std::uint32_t>(std::ranges::count(s.executor.read(s.cloud.ids), NONE));
    s.neighbours.restore(s.cloud, get_records<kernels::Run>(get, "runs"));
    s.executor.assign(s.walls.lists.faces.as<std::uint32_t>(), get("faces"));
    std::vector<kernels::FaceRange> ranges;
    for (const std::uint32_t count : get("face_counts"))
        ranges.push_back({ranges.empty() ? 0 : ranges.back().first + ranges.back().count, count});
    s.executor.assign(s.walls.lists.ranges, ranges);
}

}  // namespace talus
