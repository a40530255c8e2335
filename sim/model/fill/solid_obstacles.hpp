// Bodies and cloths at one moment, as things that new particles keep clear of.
#pragma once

#include "sim/geometry/search/body_grid.hpp"
#include "sim/model/bodies.hpp"

namespace talus {

class SolidObstacles {
public:
    struct Surface {
        std::shared_ptr<const TriangleGrid> grid;
        double thickness;
    };

    SolidObstacles(const World& world, std::vector<BodyView> bodies, std::vector<Surface> cloths)
        : world_(world), bodies_(std::move(bodies)), grid_(world, bodies_), cloths_(std::move(cloths)) {}

    static std::vector<Surface> cloths_at_start(const Scene& scene) {
        std::vector<Surface> cloths(scene.cloths.size());
        std::ranges::transform(scene.cloths, cloths.begin(), [](const Cloth& cloth) {
            return Surface{cloth.surface, cloth.thickness};
        });
        return cloths;
    }
    static SolidObstacles at_start(const Scene& scene) {
        return {scene.world, obstacles_at_start(scene), cloths_at_start(scene)};
    }

    bool empty() const { return bodies_.empty() && cloths_.empty(); }

    // Gives `found` the nearest point of each within reach.
    void find_boundaries(const Vec3& point, double reach, std::vector<Boundary>& found) const {
        grid_.for_each_near(point, reach, [&](std::uint32_t index) {
            const Boundary surface =
                bodies_[index].exact_boundary_at(world_.separation(point, bodies_[index].pose.shift), reach);
            if (surface.distance < reach) found.push_back(surface);
        });
        for (const auto& [grid, thickness] : cloths_) {
            for (const Vec3& shift : images_) {
                const Vec3 image = point + shift;
                if (const std::optional<Vec3> on = grid->nearest(image, reach + thickness / 2))
                    found.push_back(
                        {length(image - *on) - thickness / 2, image == *on ? Vec3{0, 0, 1} : unit(image - *on)});
            }
        }
    }

private:
    World world_;
    std::vector<BodyView> bodies_;
    BodyGrid grid_;
    std::vector<Surface> cloths_;
    std::vector<Vec3> images_ = world_.image_shifts();
};

}  // namespace talus
