// The edges and corners of a wall or a body: what could pass between the vertices of a cloth.
#pragma once

#include "sim/geometry/shape/body_view.hpp"
#include "sim/model/fabric.hpp"

namespace talus {

class Outline {
public:
    // A segment with a radius. A corner is one without length.
    struct Feature {
        Vec3 from;
        Vec3 to;
        double radius;
        std::uint32_t first_wing;
        std::uint32_t end_wing;

        bool is_corner() const { return from == to; }
    };

    // In the frame that the scene gives the wall in, or about the body's centre. Both leave out what is so gently
    // curved that it hardly stands out between the vertices of those cloths.
    Outline(const Wall& wall, const World& world, const Fabric& fabric);
    Outline(const Form& form, const Fabric& fabric);

    // Whether a list of all that are near is quickly made, however large the box.
    bool is_simple() const { return !grid_; }
    bool empty() const { return features_.empty(); }
    const Box& bounds() const { return bounds_; }
    const Feature& operator[](std::uint32_t index) const { return features_[index]; }
    // Replaces `found` by the features that may reach into the box, in ascending order.
    void list_near(const Box& box, std::vector<std::uint32_t>& found) const;
    // Whether nothing beside the feature stands out further along the unit vector.
    bool faces(const Feature& feature, const Vec3& normal) const;

private:
    void trace(Mesh mesh, std::shared_ptr<const TriangleGrid> grid, double cloth_edge);
    void add(const Vec3& from, const Vec3& to, double radius, std::span<const Vec3> wings);

    std::vector<Feature> features_;
    std::vector<Vec3> wings_;  // unit vectors from a feature along the surface
    Box bounds_ = Box::none();
    // Null where they are few.
    std::shared_ptr<const TriangleGrid> grid_;
    std::vector<std::uint32_t> starts_;  // of the features that each of its triangles stands for, and then the end
};

}  // namespace talus
