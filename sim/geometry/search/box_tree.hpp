// A linear BVH over boxes or triangles, built and refitted on the device or on threads.
#pragma once

#include "kernels/geometry/search/triangle_tree.cl"
#include "scheduler/sort.hpp"
#include "sim/geometry/search/box_reducer.hpp"

namespace talus {

using Boxes = Buffer<kernels::Aabb>;
using Vertices = Buffer<kernels::Vertex>;
using Faces = Buffer<kernels::Face>;

class BoxTree {
public:
    BoxTree(Executor& executor, Place place);

    // There must be an item at least. `sorted` gets them in the order of the leaves.
    void build(const Boxes& boxes, const Boxes& sorted);
    void build(const Vertices& vertices, const Faces& faces, const Faces& sorted);

    void refit(const Boxes& sorted);
    void refit(const Vertices& vertices, const Faces& sorted);

    const Boxes& nodes() const { return nodes_; }
    // Without the closing one.
    std::uint32_t node_count() const { return static_cast<std::uint32_t>(nodes_.size() - 1); }

private:
    void link();
    std::uint32_t first_run() const;
    void fit_upper_nodes();

    Executor& executor_;
    Place place_;
    BoxReducer reducer_;
    Sorter sorter_;
    Words marks_;
    Words firsts_;
    Words lasts_;
    Buffer<kernels::ulong> codes_;
    Boxes nodes_;
};

}  // namespace talus
