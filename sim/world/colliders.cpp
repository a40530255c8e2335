#include "sim/world/colliders.hpp"

#include "sim/scene/clumps.hpp"

namespace talus {

namespace {

void merge_into(std::vector<BodyView>& all, const std::vector<BodyView>& more) {
    const auto middle = all.insert(all.end(), more.begin(), more.end());
    std::ranges::inplace_merge(all, middle, {}, &BodyView::id);
}

std::vector<BodyView> clumps_of_all(Ranks& ranks, const Scene& scene, std::span<const BodyView> own) {
    struct Sent {
        BodyView view;
        std::ptrdiff_t form;  // each rank has it at another address
    };
    const std::vector<const Form*> forms = clump_forms(scene);
    std::vector<Sent> sent;
    for (const BodyView& view : own) sent.push_back({view, std::ranges::find(forms, view.form) - forms.begin()});
    std::vector<BodyView> all;
    for (const auto& [view, form] : ranks.gather(sent))
        all.emplace_back(view).form = forms.at(static_cast<std::size_t>(form));
    std::ranges::sort(all, {}, &BodyView::id);
    return all;
}

}  // namespace

Frame Colliders::spheres(const FrameRequest& request) const {
    for (ColliderSource* source : sources) {
        if (std::optional<Frame> frame = source->spheres(request)) return std::move(*frame);
    }
    return empty_grain_frame(request);
}

bool Colliders::is_here(const BodyView& body) const {
    return placement_.partition == nullptr || placement_.partition->owns(scene_.world.wrap(body.pose.shift));
}

std::vector<BodyView> Colliders::bodies() const {
    std::vector<BodyView> all;
    for (ColliderSource* source : sources) {
        std::vector<BodyView> own = source->bodies();
        if (source->is_replicated()) std::erase_if(own, [&](const BodyView& body) { return !is_here(body); });
        merge_into(all, own);
    }
    return all;
}

std::vector<BodyView> Colliders::bodies_where(const std::function<bool(const BodyView&)>& is_wanted) const {
    std::vector<BodyView> all;
    for (ColliderSource* source : sources) {
        std::vector<BodyView> own = source->bodies();
        std::erase_if(own, std::not_fn(is_wanted));
        const bool is_split = placement_.partition != nullptr && !source->is_replicated() && has_clumps(scene_);
        merge_into(all, is_split ? clumps_of_all(placement_.partition->ranks(), scene_, own) : own);
    }
    return all;
}

std::vector<BodyView> Colliders::replicated_bodies() const {
    const auto source = std::ranges::find_if(sources, &ColliderSource::is_replicated);
    return source != sources.end() ? (*source)->bodies() : std::vector<BodyView>{};
}

Holding Colliders::holding_of(std::uint32_t id, std::span<const BodyView> replicas) const {
    if (const auto body = std::ranges::lower_bound(replicas, id, {}, &BodyView::id);
        body != replicas.end() && body->id == id)
        return is_here(*body) ? Holding::shared : Holding::copy;
    Holding holding = Holding::none;
    for (ColliderSource* source : sources) holding = std::max(holding, source->holding_of(id));
    return holding;
}

// Every rank adds the parts on a body in the order of ranks, so its copies stay the same to the bit.
std::vector<OutsideLoad> Colliders::summed_over_ranks(std::span<const OutsideLoad> parts) const {
    const std::vector<BodyView> replicas = replicated_bodies();
    std::vector<OutsideLoad> own;
    std::vector<OutsideLoad> others;
    for (const OutsideLoad& load : parts)
        (holding_of(load.id, replicas) == Holding::sole ? own : others).push_back(load);
    others = placement_.partition->ranks().gather(others);
    std::erase_if(others, [&](const OutsideLoad& load) { return holding_of(load.id, replicas) == Holding::none; });
    return sum_of_loads(own, summed_by_id(std::move(others)));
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
    std::span<const OutsideLoad> loads = parts.size() > 1 ? sums : *parts[0];
    if (placement_.partition != nullptr && !sources.empty()) loads = sums = summed_over_ranks(loads);
    for (ColliderSource* source : sources) source->take_loads(loads);
}

}  // namespace talus
