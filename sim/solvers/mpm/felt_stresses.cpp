#include "sim/solvers/mpm/felt_stresses.hpp"

#include "kernels/solvers/mpm/bricks.h"
#include "scheduler/parallel.hpp"

namespace talus {
namespace {

using kernels::PatchNode;

constexpr const char* felt_task = "take a frame";
// In squares of a cell. It settles the slopes of a node whose points lie in a plane.
constexpr double least_spread = 1e-3;

// A node's weighted sums, four to a layer of patches: of 1 and the way to the point; of the way's squares; of its
// products; and of each stress and the way times that.
constexpr std::size_t sum_layers = 5;
using Layers = std::array<std::vector<PatchNode>, sum_layers>;

// With its place in its patch, its weight, and the way from it to the point in cells.
template <class Visit>
void for_each_node(const kernels::PointPlace& place, const Visit& visit) {
    std::array<std::array<float, 3>, 3> weights{};
    std::array<float, 3> past_first{};
    std::uint32_t first = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float f = static_cast<float>(place.at[axis] & ((1 << CELL_BITS) - 1)) * (1 / ONE_CELL);
        SET_SPLINE(weights[axis], f);
        past_first[axis] = f + 0.5F;
        first += static_cast<std::uint32_t>(place.at[axis]) >> CELL_BITS << 3 * axis;
    }
    for (std::uint32_t k = 0; k < 3; ++k) {
        for (std::uint32_t j = 0; j < 3; ++j) {
            for (std::uint32_t i = 0; i < 3; ++i)
                visit(first + i + 8 * j + 64 * k, weights[0][i] * weights[1][j] * weights[2][k],
                      kernels::quad{1, past_first[0] - static_cast<float>(i), past_first[1] - static_cast<float>(j),
                                    past_first[2] - static_cast<float>(k)});
        }
    }
}

kernels::quad& quad_of(PatchNode& node) { return *reinterpret_cast<kernels::quad*>(node.value); }

void add_other_ranks(const PointSet& set, const SharedBricks& shared, std::vector<PatchNode>& layer) {
    const auto patches = set.executor.buffer<PatchNode>("felt stresses");
    set.executor.assign(patches, layer);
    for (const Task& task : shared.send(patches) + shared.receive(patches)) set.executor.run(task);
    std::ranges::copy(set.executor.read(patches), layer.begin());
}

// Replaces the sums of the stresses by their values at the node and their slopes.
void fit_node(Layers& sums, std::size_t node) {
    const auto vector_in = [&](std::size_t layer) { return vec_at(sums[layer][node].value + 1); };
    const double weight = sums[0][node].value[0];
    if (!(weight > 1e-20)) return;
    const Vec3 mean = vector_in(0) * (1 / weight);
    const Vec3 squares = vector_in(1) * (1 / weight);
    const Vec3 products = vector_in(2) * (1 / weight);
    std::array<Vec3, 3> spread{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t next = (axis + 1) % 3;
        spread[axis][axis] = squares[axis] - mean[axis] * mean[axis] + least_spread;
        spread[axis][next] = spread[next][axis] = products[axis] - mean[axis] * mean[next];
    }
    const std::array inverse{cross(spread[1], spread[2]), cross(spread[2], spread[0]), cross(spread[0], spread[1])};
    for (std::size_t layer = 3; layer < sum_layers; ++layer) {
        const double value = sums[layer][node].value[0] / weight;
        const Vec3 along = (vector_in(layer) * (1 / weight) - mean * value) * (1 / dot(spread[0], inverse[0]));
        const Vec3 slope{dot(inverse[0], along), dot(inverse[1], along), dot(inverse[2], along)};
        const auto [x, y, z] = narrowed(slope);
        sums[layer][node] = {{static_cast<float>(value - dot(slope, mean)), x, y, z}};
    }
}

}  // namespace

void feel_stresses(const PointSet& set, std::span<StressPair> stresses) {
    const auto places = set.executor.read(set.places);
    const auto starts = set.executor.read(set.starts);

    Layers sums;
    for (std::vector<PatchNode>& layer : sums) layer.resize(set.patches.size());
    const auto for_each_point = [&](const auto& before, const auto& visit) {
        for_items(set.executor, felt_task, set.blocks.size(), 4, [&](std::uint32_t block) {
            before(std::size_t{block} * PATCH_NODES);
            for (std::uint32_t i = starts[block]; i < starts[block + 1]; ++i) {
                if (places[i].id != NONE) visit(i, std::size_t{block} * PATCH_NODES);
            }
        });
    };
    for_each_point([](std::size_t) {},
                   [&](std::uint32_t i, std::size_t patch) {
                       for_each_node(places[i], [&](std::uint32_t node, float weight, kernels::quad way) {
                           const kernels::quad weighed = way * weight;
                           quad_of(sums[0][patch + node]) += weighed;
                           quad_of(sums[1][patch + node]) += weighed * way;
                           quad_of(sums[2][patch + node]) += weighed * __builtin_shufflevector(way, way, 0, 2, 3, 1);
                           quad_of(sums[3][patch + node]) += weighed * stresses[i][0];
                           quad_of(sums[4][patch + node]) += weighed * stresses[i][1];
                       });
                   });
    for (std::vector<PatchNode>& layer : sums) {
        if (set.shared) add_other_ranks(set, *set.shared, layer);
    }
    const auto bricks = set.executor.read(set.bricks);
    const auto covers = set.executor.read(set.covers);
    for_items(set.executor, felt_task, set.nodes() / LANES, 256, [&](std::uint32_t item) {
        for (std::vector<PatchNode>& layer : sums) {
            const kernels::Four sum = kernels::sum_patches(bricks.data(), covers.data(), layer.data(), item * LANES);
            kernels::copy_to_patches(bricks.data(), covers.data(), layer.data(), item * LANES,
                                     kernels::vec(sum.a, sum.b, sum.c), sum.d);
        }
    });
    for_each_point(
        [&](std::size_t patch) {
            for (std::size_t node = patch; node < patch + PATCH_NODES; ++node) fit_node(sums, node);
        },
        [&](std::uint32_t i, std::size_t patch) {
            kernels::quad pressure{};
            kernels::quad shear{};
            for_each_node(places[i], [&](std::uint32_t node, float weight, kernels::quad way) {
                pressure += quad_of(sums[3][patch + node]) * (way * weight);
                shear += quad_of(sums[4][patch + node]) * (way * weight);
            });
            stresses[i] = {pressure[0] + pressure[1] + pressure[2] + pressure[3],
                           std::max(shear[0] + shear[1] + shear[2] + shear[3], 0.0F)};
        });
}

}  // namespace talus
