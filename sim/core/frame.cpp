#include "sim/core/frame.hpp"

#include <numeric>

namespace talus {

// Where ids are dense, a table gives their order. After many particles have come and gone, they are not.
std::vector<std::uint32_t> order_of(std::span<const std::uint32_t> ids) {
    if (ids.empty()) return {};
    const auto [first, last] = std::ranges::minmax(ids);
    const bool dense = (last - first) / 8 < ids.size();
    std::vector<std::uint32_t> order(dense ? last - first + 1 : ids.size(), UINT32_MAX);
    for (std::uint32_t row = 0; row < ids.size(); ++row) order[dense ? ids[row] - first : row] = row;
    std::erase(order, UINT32_MAX);
    if (!dense) std::ranges::sort(order, {}, [&](std::uint32_t row) { return ids[row]; });
    return order;
}

std::vector<std::uint32_t> ranks_by_id(std::span<const std::uint32_t> ids) {
    std::vector<std::uint32_t> ranks(ids.begin(), ids.end());
    if (ids.empty() || std::ranges::max(ids) == ids.size() - 1) return ranks;
    const std::vector<std::uint32_t> order = order_of(ids);
    for (std::uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
    return ranks;
}

void order_by_id(Frame& frame) {
    if (frame.ids.empty()) return;
    std::vector<std::uint32_t> order = order_of(frame.ids);
    // The spheres of a clump share its id.
    if (order.size() < frame.ids.size() || frame.kind == "member") {
        order.resize(frame.ids.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return frame.ids[row]; });
    }
    const auto permute = [&]<class T>(std::vector<T>& values) {
        const std::size_t components = values.size() / order.size();
        std::vector<T> ordered(values.size());
        for (std::size_t row = 0; row < order.size(); ++row) {
            for (std::size_t k = 0; k < components; ++k)
                ordered[row * components + k] = values[order[row] * components + k];
        }
        values = std::move(ordered);
    };
    permute(frame.ids);
    permute(frame.positions);
    for (Field& field : frame.fields) permute(field.values);
}

Frame empty_grain_frame(const FrameRequest& request) {
    Frame frame{"grain", 0, 0, {}, {}, {}};
    for (std::size_t kind = 0; kind < field_kinds.size(); ++kind) {
        const FieldId id{kind};
        if (id == FieldId::radius || (is_of_particles(id) && std::ranges::count(request.fields, id) > 0))
            frame.fields.push_back({id, {}});
    }
    return frame;
}

}  // namespace talus
