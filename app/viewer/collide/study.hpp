// What talus collide --view shows: two meshes in a pose, or one against itself at a time, and the answers for them.
#pragma once

#include "sim/geometry/collide/collide.hpp"
#include "sim/io/moving_mesh.hpp"

namespace talus {

class Study {
public:
    Study(const collide::Engine& engine, MovingMesh moving);
    Study(const collide::Engine& engine, collide::Model a, collide::Model b, std::vector<Pose> poses);

    bool is_pair() const { return pair_.has_value(); }
    // B's is not in its pose. A mesh against itself is as it is at time().
    const std::vector<collide::Model>& models() const { return models_; }
    // Counts the changes of models(), and of anything.
    int shapes() const { return shapes_; }
    int changes() const { return changes_; }

    const std::vector<Pose>& given_poses() const { return poses_; }
    const Pose& pose() const { return pose_; }
    Pose pose_of(std::size_t model) const { return model == 0 ? Pose{} : pose_; }
    Box bounds_of(std::size_t model) const;
    void move_to(const Pose& pose);
    // By the penetration, which it returns.
    collide::Penetration separate();

    bool deforms() const { return !moving_.to.empty(); }
    double time() const { return time_; }
    void set_time(double time);

    const std::vector<collide::IndexPair>& touching() const { return touching_; }
    // Of a pair.
    const collide::Separation& separation() const { return separation_; }
    collide::Containment containment() const { return containment_; }
    // Of a mesh that deforms.
    const std::optional<collide::Impact>& first_impact() const { return first_impact_; }

private:
    std::vector<collide::Model> models_;
    std::optional<collide::ModelPair> pair_;
    std::vector<Pose> poses_;
    Pose pose_;
    MovingMesh moving_;
    std::optional<collide::DeformingMesh> self_;
    double time_ = 0;
    int shapes_ = 0;
    int changes_ = 0;

    std::vector<collide::IndexPair> touching_;
    collide::Separation separation_;
    collide::Containment containment_ = collide::Containment::neither;
    std::optional<collide::Impact> first_impact_;
};

}  // namespace talus
