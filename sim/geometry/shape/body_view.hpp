// A rigid body at one moment, of either kind, as couplings, probes and frames see it.
#pragma once

#include "sim/core/archive.hpp"
#include "sim/core/frame.hpp"
#include "sim/geometry/shape/form.hpp"

namespace talus {

struct BodyView {
    std::uint32_t id = 0;
    const Form* form = nullptr;
    std::size_t material = 0;
    Pose pose{};  // of its centre of mass and principal axes
    Vec3 velocity{};
    Vec3 spin{};
    double mass = 0;   // 0 if it is fixed
    double scale = 1;  // of its form
    bool is_particles = false;
    bool asleep = false;
    float temperature = 0;  // of a clump in a scene with heat

    double reach() const { return scale * form->shape.reach; }
    // Of the sphere with its volume.
    double radius() const { return scale * form->mass.radius(); }
    Vec3 moments() const { return form->mass.moments * (mass * scale * scale / form->mass.volume); }
    Vec3 velocity_at(const Vec3& arm) const { return velocity + cross(spin, arm); }
    // As a scene gives orientations.
    Rotation orientation() const { return pose.rotation * form->mass.frame.rotation.inverse(); }

    Vec3 angular_momentum() const {
        const Vec3 own = pose.rotation.inverse()(spin);
        const Vec3 about = moments();
        return pose.rotation({about[0] * own[0], about[1] * own[1], about[2] * own[2]});
    }

    Box bounds() const {
        const Vec3 middle = vec_at(form->shape.middle);
        const Box own{middle - vec_at(form->shape.extent), middle + vec_at(form->shape.extent)};
        Box box = Box::none();
        for (unsigned corner = 0; corner < 8; ++corner) box.include(pose(own.corner(corner) * scale));
        return box;
    }

    // If it keeps its speeds.
    BodyView after(double seconds) const {
        BodyView later = *this;
        later.pose = {Rotation::about(spin * seconds) * pose.rotation, pose.shift + velocity * seconds};
        return later;
    }

    // For a point at that arm from its centre.
    Boundary boundary_at(const Vec3& arm, double enough) const {
        const Boundary own = form->boundary_at(pose.rotation.inverse()(arm) * (1 / scale), enough / scale);
        return {own.distance * scale, pose.rotation(own.normal)};
    }
    // As spheres meet it: see Form.
    bool is_within(const Vec3& arm, double reach) const {
        return form->is_within(pose.rotation.inverse()(arm) * (1 / scale), reach / scale);
    }
    Boundary exact_boundary_at(const Vec3& arm, double reach) const {
        const Boundary own = form->exact_boundary_at(pose.rotation.inverse()(arm) * (1 / scale), reach / scale);
        return {own.distance * scale, pose.rotation(own.normal)};
    }
};

// A force and a torque about a body's centre, or their impulses.
struct Wrench {
    Vec3 force{};
    Vec3 torque{};

    void add(const Vec3& more, const Vec3& arm) {
        force = force + more;
        torque = torque + cross(arm, more);
    }
};

TALUS_RECORD(Wrench, force, torque);

inline Wrench operator+(const Wrench& a, const Wrench& b) { return {a.force + b.force, a.torque + b.torque}; }
inline Wrench operator*(const Wrench& a, double scale) { return {a.force * scale, a.torque * scale}; }

// Each as the sphere with its volume. The frame is in the order of ids, and has only fields that bodies have.
void add_as_spheres(Frame& spheres, std::span<const BodyView> bodies);

// Frames of the kind "body", with a point for each; "surface", with the triangles of exact bodies; and "member", with
// the spheres of the others. In the last two the ids are those of the bodies. Only a frame that `is_warm` can have
// temperatures.
Frame body_frame(std::span<const BodyView> bodies, std::span<const FieldId> fields, bool is_warm);
// `ropes` are in the order of the ids that they are shown with.
Frame surface_frame(std::span<const BodyView> bodies, std::span<const FieldId> fields,
                    std::span<const std::pair<std::uint32_t, Mesh>> ropes = {});
Frame member_frame(std::span<const BodyView> bodies, std::span<const FieldId> fields, bool is_warm);

}  // namespace talus
