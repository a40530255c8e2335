// The fluid's part of a checkpoint. Its lists and faces come from positions that are gone, and decide the order of
// sums, so they are kept too, cluster by cluster. They have one form on every device.
#include <cstring>

#include "sim/sph/state.hpp"

namespace talus {
namespace {

template <class T>
std::span<const std::uint32_t> words_of(std::span<const T> records) {
    return {reinterpret_cast<const std::uint32_t*>(records.data()), records.size_bytes() / sizeof(std::uint32_t)};
}

template <class T>
std::vector<T> records_of(const std::vector<std::uint32_t>& words) {
    std::vector<T> records(words.size() * sizeof(std::uint32_t) / sizeof(T));
    std::ranges::copy(std::as_bytes(std::span(words)).first(records.size() * sizeof(T)),
                      std::as_writable_bytes(std::span(records)).begin());
    return records;
}

std::vector<std::pair<const char*, Words>> plain_arrays(const FluidState& s) {
    const auto words = [](const auto& buffer) { return buffer.template as<std::uint32_t>(); };
    return {{"spots", words(s.cloud.spots)},    {"ids", s.cloud.ids},
            {"flows", words(s.flows)},          {"pulls", words(s.pulls)},
            {"shifts", words(s.shifts)},        {"mixes", words(s.mixes)},
            {"clusters", words(s.cloud.boxes)}, {"first_clusters", s.cloud.first_clusters},
            {"sweeps", words(s.walls.sweeps)}};
}

}  // namespace

void save_fluid(FluidState& s, const StateSink& put) {
    put("progress", words_of<FluidProgress>({&s.progress, 1}));
    put("columns", words_of<kernels::Columns>({&s.cloud.columns, 1}));
    put("layers", words_of<std::int64_t>(s.layers));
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
    s.progress = records_of<FluidProgress>(get("progress")).at(0);
    s.cloud.columns = records_of<kernels::Columns>(get("columns")).at(0);
    s.layers = records_of<std::int64_t>(get("layers"));
    for (const auto& [name, words] : plain_arrays(s)) s.executor.assign(words, get(name));
    s.cloud.count =
        s.cloud.places() - static_cast<std::uint32_t>(std::ranges::count(s.executor.read(s.cloud.ids), NONE));
    s.neighbours.restore(s.cloud, records_of<kernels::Run>(get("runs")));
    s.executor.assign(s.walls.lists.faces.as<std::uint32_t>(), get("faces"));
    std::vector<kernels::FaceRange> ranges;
    for (const std::uint32_t count : get("face_counts"))
        ranges.push_back({ranges.empty() ? 0 : ranges.back().first + ranges.back().count, count});
    s.executor.assign(s.walls.lists.ranges, ranges);
}

}  // namespace talus
