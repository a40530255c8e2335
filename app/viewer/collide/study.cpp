#include "app/viewer/collide/study.hpp"

namespace talus {

Study::Study(const collide::Engine& engine, MovingMesh moving)
    : moving_(std::move(moving)), self_(std::in_place, engine, moving_.mesh) {
    set_time(0);
    if (!deforms()) return;
    const std::vector<collide::Impact> impacts = self_->impacts(moving_.mesh.vertices, moving_.to);
    if (!impacts.empty()) first_impact_ = impacts[0];
}

Study::Study(const collide::Engine& engine, collide::Model a, collide::Model b, std::vector<Pose> poses)
    : models_{std::move(a), std::move(b)},
      pair_(std::in_place, engine, models_[0], models_[1]),
      poses_(std::move(poses)) {
    move_to(poses_.at(0));
}

Box Study::bounds_of(std::size_t model) const {
    Box box = Box::none();
    const Pose pose = pose_of(model);
    for (const Vec3& vertex : models_[model].mesh().vertices) box.include(pose(vertex));
    return box;
}

void Study::move_to(const Pose& pose) {
    touching_ = pair_->intersecting_triangles(pose);
    separation_ = pair_->separation(pose);
    containment_ = collide::containment(models_[0], models_[1], pose);
    pose_ = pose;
    ++changes_;
}

collide::Penetration Study::separate() {
    const collide::Penetration found = collide::penetration(models_[0], models_[1], pose_);
    move_to({pose_.rotation, pose_.shift + found.direction * found.depth});
    return found;
}

void Study::set_time(double time) {
    Mesh mesh{moving_.vertices_at(time), moving_.mesh.triangles};
    touching_ = self_->intersecting_triangles(mesh.vertices);
    models_ = {collide::Model(std::move(mesh), collide::Volume::aabb)};
    time_ = time;
    ++shapes_;
    ++changes_;
}

}  // namespace talus
