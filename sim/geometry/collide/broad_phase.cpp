// The searches of sim/geometry/search/box_search.hpp, for boxes in double precision.
#include <fmt/core.h>

#include "sim/geometry/collide/common.hpp"
#include "sim/geometry/search/box_search.hpp"

namespace talus::collide {
namespace {

constexpr std::size_t most_boxes = 100'000'000;
constexpr std::array searches{make_grid_search, make_sweep_search, make_tree_search};

bool is_sound(const Box& box) {
    return is_in_range(box.min) && is_in_range(box.max) && box.min[0] <= box.max[0] && box.min[1] <= box.max[1] &&
           box.min[2] <= box.max[2];
}

[[noreturn]] void refuse_box(std::span<const Box> boxes) {
    const auto index = static_cast<std::size_t>(std::ranges::find_if_not(boxes, is_sound) - boxes.begin());
    for (const Vec3& corner : {boxes[index].min, boxes[index].max}) check_point(corner, "a corner of box", index);
    throw BadInput(fmt::format("box {} has a minimum above its maximum; swap them", index));
}

// A point among most of the boxes, from which single precision tells them apart.
Vec3 median_corner(std::span<const Box> boxes) {
    Vec3 median{};
    std::array<double, 31> sample{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (std::size_t k = 0; k < sample.size(); ++k) {
            const Box& box = boxes[k * boxes.size() / sample.size()];
            sample[k] = is_sound(box) ? box.min[axis] : 0;
        }
        std::ranges::sort(sample);
        median[axis] = sample[sample.size() / 2];
    }
    return median;
}

bool overlap(const Box& a, const Box& b) {
    int apart = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
        apart += int{a.min[axis] > b.max[axis]} + int{b.min[axis] > a.max[axis]};
    return apart == 0;
}

}  // namespace

struct BroadPhase::Parts {
    Parts(Engine given, BroadMethod method)
        : engine(std::move(given)),
          search(searches.at(static_cast<std::size_t>(method))(engine.executor(), engine.place())) {}

    Engine engine;
    std::unique_ptr<BoxSearch> search;
    Buffer<kernels::Aabb> boxes = engine.executor().buffer<kernels::Aabb>("boxes");
    PairQueue found{engine.executor(), "pairs of overlapping boxes"};
};

BroadPhase::BroadPhase(const Engine& engine, BroadMethod method) : parts_(make_owned<Parts>(engine, method)) {}

std::vector<IndexPair> BroadPhase::overlaps(std::span<const Box> boxes) {
    if (boxes.empty()) return {};
    if (boxes.size() > most_boxes) throw BadInput(fmt::format("there are over {} boxes; divide the query", most_boxes));
    Parts& own = *parts_;
    const Vec3 origin = median_corner(boxes);
    own.boxes.renew(boxes.size());
    const auto stored = own.engine.executor().write(own.boxes);
    std::atomic<bool> sound = true;
    // Rounding keeps the order of numbers, so it can only add pairs.
    for_items(own.engine, boxes.size(), 8192, [&](std::size_t k) {
        if (!is_sound(boxes[k])) sound = false;
        stored[k] = {};
        store(boxes[k].min - origin, stored[k].low);
        store(boxes[k].max - origin, stored[k].high);
    });
    if (!sound) refuse_box(boxes);
    own.found.reserve(boxes.size());
    own.search->find(own.boxes, own.found);
    const auto found = own.found.read();
    return collect<IndexPair>(own.engine, found.size(), 8192, [&](std::size_t k, std::vector<IndexPair>& pairs) {
        const auto [a, b] = std::minmax(found[k].a, found[k].b);
        if (found[k].tag == 0 || overlap(boxes[a], boxes[b])) pairs.push_back({a, b});
    });
}

}  // namespace talus::collide
