// Two meshes in FCL, of which a pose moves the second.
#pragma once

#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

#include "sim/geometry/collide/collide.hpp"

namespace talus {

using PeerPair = std::array<std::shared_ptr<fcl::CollisionGeometryd>, 2>;

template <class PeerVolume>
std::shared_ptr<fcl::CollisionGeometryd> peer_model(const Mesh& mesh) {
    std::vector<fcl::Vector3d> vertices;
    std::vector<fcl::Triangle> triangles;
    for (const auto& [x, y, z] : mesh.vertices) vertices.emplace_back(x, y, z);
    for (const auto& [a, b, c] : mesh.triangles) triangles.emplace_back(a, b, c);
    const auto model = std::make_shared<fcl::BVHModel<PeerVolume>>();
    model->beginModel();
    model->addSubModel(vertices, triangles);
    model->endModel();
    return model;
}

template <class PeerVolume>
PeerPair peer_pair(const Mesh& a, const Mesh& b) {
    return {peer_model<PeerVolume>(a), peer_model<PeerVolume>(b)};
}

inline fcl::Transform3d peer_transform(const Pose& pose) {
    fcl::Transform3d moved = fcl::Transform3d::Identity();
    moved.linear() = fcl::Quaterniond(pose.rotation.w, pose.rotation.v[0], pose.rotation.v[1], pose.rotation.v[2])
                         .toRotationMatrix();
    moved.translation() = fcl::Vector3d(pose.shift[0], pose.shift[1], pose.shift[2]);
    return moved;
}

// A distance, or else 0 for meshes that intersect and 1 for others.
inline double peer_answer(const PeerPair& pair, const Pose& pose, bool measuring) {
    const fcl::Transform3d still = fcl::Transform3d::Identity();
    const fcl::Transform3d moved = peer_transform(pose);
    fcl::DistanceResultd distance;
    if (measuring)
        return std::max(fcl::distance(pair[0].get(), still, pair[1].get(), moved, fcl::DistanceRequestd(), distance),
                        0.0);
    fcl::CollisionResultd collision;
    return fcl::collide(pair[0].get(), still, pair[1].get(), moved, fcl::CollisionRequestd(), collision) == 0 ? 1 : 0;
}

}  // namespace talus
