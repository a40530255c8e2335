#include "sim/geometry/search/box_tree.hpp"
#include "tests/collide/shapes.hpp"

namespace talus::collide {
namespace {

class ManyBoxes : public EachEngine {
protected:
    void expect_all_pairs(const std::vector<Box>& boxes) {
        std::vector<IndexPair> right;
        for (std::uint32_t a = 0; a < boxes.size(); ++a) {
            for (std::uint32_t b = a + 1; b < boxes.size(); ++b) {
                if (std::ranges::min(boxes[a].max - boxes[b].min) >= 0 &&
                    std::ranges::min(boxes[b].max - boxes[a].min) >= 0)
                    right.push_back({a, b});
            }
        }
        for (std::size_t method = 0; method < phases.size(); ++method) {
            std::vector<IndexPair> found = phases[method].overlaps(boxes);
            std::ranges::sort(found);
            EXPECT_TRUE(found == right) << found.size() << " for " << right.size() << " pairs of " << boxes.size()
                                        << " boxes, by method " << method;
        }
    }

    std::vector<Box> mixed_boxes(std::size_t count) {
        std::vector<Box> boxes(count);
        for (Box& box : boxes) {
            const double size = 0.01 * std::pow(uniform(random, 1e-4, 1), -0.6);
            box.min = any_point(random, 1);
            box.max = box.min + Vec3{size, size, size} + any_point(random, size);
        }
        return boxes;
    }

    std::array<BroadPhase, 3> phases{BroadPhase(engine, BroadMethod::grid), BroadPhase(engine, BroadMethod::sweep),
                                     BroadPhase(engine, BroadMethod::tree)};
};

TEST_P(ManyBoxes, OfMixedSizesOverlapAsByBruteForce) {
    for (const std::size_t count : {0, 1, 2, 4, 5, 31, 32, 33, 67, 1025, 10000, 9}) {
        std::vector<Box> boxes = mixed_boxes(count);
        expect_all_pairs(boxes);
        boxes.push_back({{-2, -2, -2}, {2, 2, 2}});
        expect_all_pairs(boxes);
    }
}

TEST_P(ManyBoxes, ThatTouchCoincideOrHaveNoSizeOverlapAsByBruteForce) {
    std::vector<Box> boxes(2000);
    for (Box& box : boxes) {
        box.min = box.max = lattice_point(random, 9);
        box.include(box.min + lattice_point(random, 1));
    }
    expect_all_pairs(boxes);
    // Their pairs are many more than a new queue holds.
    expect_all_pairs(std::vector<Box>(500, {{1, 2, 3}, {1, 2, 3}}));
}

TEST_P(ManyBoxes, AreToldApartBeyondSinglePrecision) {
    for (const double scale : {1e-20, 1.0, 1e10}) {
        std::vector<Box> boxes = mixed_boxes(1000);
        for (std::size_t k = 0; k < boxes.size(); ++k) {
            const Vec3 shift{k % 3 == 0 ? 1e7 * std::min(scale, 1.0) : 0, 0, k == 1 ? -1e14 : 0};
            boxes[k] = {boxes[k].min * scale + shift, boxes[k].max * scale + shift};
        }
        expect_all_pairs(boxes);
    }
    expect_all_pairs({{{0, 0, 0}, {1, 1, 1}}, {{1 + 1e-15, 0, 0}, {2, 1, 1}}, {{0, 1, 0}, {1, 2, 1}}});
}

TEST_P(ManyBoxes, ThatAreUnsoundAreNamed) {
    std::vector<Box> boxes = mixed_boxes(5);
    boxes[3].max[1] = -9;
    EXPECT_THAT(refusal_of([&] { phases[0].overlaps(boxes); }), testing::HasSubstr("box 3 has a minimum above"));
    boxes[2].min[0] = NAN;
    EXPECT_THAT(refusal_of([&] { phases[2].overlaps(boxes); }), testing::HasSubstr("box 2 has the coordinates nan"));
}

TEST_P(ManyBoxes, MakeATreeInDepthFirstOrderThatARefitKeepsTight) {
    Executor& executor = engine.executor();
    const Boxes boxes = executor.buffer<kernels::Aabb>("boxes");
    const Boxes sorted = executor.buffer<kernels::Aabb>("sorted");
    const auto scatter = [&](const Boxes& buffer) {
        for (kernels::Aabb& box : executor.write(buffer)) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                box.low[axis] = box.high[axis] = static_cast<float>(uniform(random, -1, 1));
        }
    };
    boxes.renew(70000);
    scatter(boxes);
    BoxTree tree(executor, engine.place());
    tree.build(boxes, sorted);
    scatter(sorted);
    tree.refit(sorted);
    const auto nodes = executor.read(tree.nodes());
    const auto items = executor.read(sorted);
    ASSERT_EQ(nodes[0].skip, tree.node_count());
    ASSERT_EQ(nodes[tree.node_count()].index, items.size());
    for (std::uint32_t node = 0; node < tree.node_count(); ++node) {
        const std::uint32_t skip = nodes[node].skip;
        const auto below = items.subspan(nodes[node].index, nodes[skip].index - nodes[node].index);
        ASSERT_EQ(skip == node + 1, below.size() <= LEAF_ITEMS);
        ASSERT_TRUE(skip == node + 1 || nodes[nodes[node + 1].skip].skip == skip);
        const auto [low, high] =
            std::ranges::minmax(below, {}, [&](const kernels::Aabb& box) { return box.low[node % 3]; });
        ASSERT_EQ(nodes[node].low[node % 3], low.low[node % 3]);
        ASSERT_EQ(nodes[node].high[node % 3], high.high[node % 3]);
    }
}

TALUS_RUN_IN(ManyBoxes, all_engines());

}  // namespace
}  // namespace talus::collide
