#include "sim/world/colliders.hpp"

namespace talus {

Frame Colliders::spheres(const FrameRequest& request) const {
    for (ColliderSource* source : sources) {
        if (std::optional<Frame> frame = source->spheres(request)) return std::move(*frame);
    }
    return empty_grain_frame(request);
}

std::vector<BodyView> Colliders::bodies() const {
    std::vector<BodyView> all;
    for (ColliderSource* source : sources) {
        const std::vector<BodyView> own = source->bodies();
        const auto middle = all.insert(all.end(), own.begin(), own.end());
        std::ranges::inplace_merge(all, middle, {}, &BodyView::id);
    }
    return all;
}

Ropes Colliders::ropes() const {
    Ropes all;
    for (ColliderSource* source : sources) std::ranges::move(source->ropes(), std::back_inserter(all));
    return all;
}

SolidObstacles Colliders::obstacles(const World& world) const {
    for (ColliderSource* source : sources) {
        if (std::optional<SolidObstacles> own = source->obstacles()) return std::move(*own);
    }
    return {world, {}, {}};
}

void Colliders::send_loads(std::span<const std::vector<OutsideLoad>* const> parts) const {
    if (parts.empty()) return;
    std::vector<OutsideLoad> sums;
    if (parts.size() > 1) sums = *parts[0];
    for (const std::vector<OutsideLoad>* part : parts.subspan(1)) sums = sum_of_loads(sums, *part);
    for (ColliderSource* source : sources) source->take_loads(parts.size() > 1 ? sums : *parts[0]);
}

}  // namespace talus
