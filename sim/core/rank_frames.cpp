#include "sim/core/rank_frames.hpp"

namespace talus {

Frame on_first_rank(const Frame& part, Ranks& ranks) {
    const auto join = [&]<class T>(const std::vector<T>& values) {
        std::vector<std::span<const T>> outgoing(ranks.count());
        outgoing[0] = values;
        return ranks.exchange(outgoing);
    };
    Frame whole{part.kind, part.step, part.time, join(part.ids), join(part.positions), {}};
    for (const Field& field : part.fields) whole.fields.push_back({field.id, join(field.values)});
    order_by_id(whole);
    return whole;
}

}  // namespace talus
