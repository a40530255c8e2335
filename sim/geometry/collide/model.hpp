// The inside of a Model, and two of them in a pose.
#pragma once

#include <mutex>

#include "sim/geometry/collide/common.hpp"
#include "sim/geometry/collide/hierarchy.hpp"

namespace talus::collide {

struct Solid {
    bool closed = false;
    bool oriented = false;  // its triangles all face as their neighbours do
    Box bounds;
    std::vector<std::array<Vec3, 6>> pieces;  // the furthest vertices of each, both ways along each axis
};

struct Model::Parts {
    Mesh mesh;
    Hierarchy hierarchy;

    // Found when it is first asked for.
    const Solid& solid() const;

    mutable std::once_flag once;
    mutable Solid found;
};

// For a point that is not on the surface. Never for an open mesh.
bool encloses(const Model& model, const Vec3& point);

// For meshes that do not meet: whether a piece of one lies inside the other.
Containment burial(const Model& a, const Model& b, const Pose& pose);

// Triangles are numbered in the order of the leaves.
class PosedModels {
public:
    // With a pose that has been checked.
    PosedModels(const Model& a, const Model& b, const Pose& pose);

    const kernels::Meshes& meshes() const { return meshes_; }
    IndexPair in_meshes(const IndexPair& pair) const {
        return {a_.hierarchy.indices[pair[0]], b_.hierarchy.indices[pair[1]]};
    }
    std::array<Corners, 2> corners(const IndexPair& pair) const { return corners_in(pose_, pair); }

    // Settles a kernel's verdict.
    bool meet(const IndexPair& pair, std::uint32_t verdict) const;
    std::optional<IndexPair> any_meeting() const;

    // Calls `visit` for the pairs whose volumes are within reach, until it returns false.
    template <class Visit>
    void for_each_within(float reach, const Visit& visit) const {
        kernels::PairWalk walk;
        kernels::start_pair_walk(&walk);
        while (next(reach, walk) && visit(IndexPair{walk.a, walk.b})) {
        }
    }

    // For meshes that are apart.
    struct Closest {
        IndexPair pair{};
        double distance = ANY_REACH;  // as the walk sees it
        bool is_final = false;
    };
    void keep_closer(Closest& closest, const IndexPair& pair) const;
    Closest closest(std::size_t most_tests = SIZE_MAX) const;

    Separation separation_at(const IndexPair& pair, bool meeting) const;

private:
    bool next(float reach, kernels::PairWalk& walk) const;
    std::array<Corners, 2> corners_in(const Pose& pose, const IndexPair& pair) const;

    const Model::Parts& a_;
    const Model::Parts& b_;
    Pose pose_;
    // Very distant meshes are walked at a thousand times their size, where single precision still tells their triangles
    // apart. That changes the distance by under a millionth.
    Pose walked_;
    kernels::Meshes meshes_;
};

}  // namespace talus::collide
