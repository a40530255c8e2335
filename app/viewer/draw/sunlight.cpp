#include "app/viewer/draw/sunlight.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "app/viewer/draw/camera.hpp"

namespace talus {
namespace {

// High on the left of the first view, so that shadows fall beside what casts them, where they are seen.
constexpr glm::vec3 towards_sun{-0.5F, -0.6F, 1};

}  // namespace

Viewpoint Sunlight::begin_shadows(const Box& casters, const Viewpoint& eye, int texels) {
    const Vec3& origin = eye.origin;
    const glm::vec3 middle = relative(casters.centre(), origin);
    const auto radius = static_cast<float>(length(casters.size()) / 2);
    const glm::mat4 view = glm::lookAt(middle + glm::normalize(towards_sun) * 3.0F * radius, middle, {0, 0, 1});
    float half = 0;
    for (unsigned corner = 0; corner < 8; ++corner) {
        const glm::vec4 seen = glm::abs(view * glm::vec4(relative(casters.corner(corner), origin), 1));
        half = std::max({half, 1.02F * seen.x, 1.02F * seen.y});
    }
    const glm::mat4 projection = glm::ortho(-half, half, -half, half, 1.9F * radius, 4.1F * radius);
    to_map_ = glm::scale(glm::translate(glm::mat4(1), glm::vec3(0.5F)), glm::vec3(0.5F)) * projection * view;
    texel_ = 2 * half / static_cast<float>(texels);
    framebuffer_.draw_into({texels, texels});
    glClear(GL_DEPTH_BUFFER_BIT);
    return {origin, view, projection, eye.cuts, eye.sweep};
}

void Sunlight::shine_on(Program& program, const glm::mat4& view) const {
    program.set("sun", glm::mat3(view) * glm::normalize(towards_sun));
    program.set("to_shadow_map", to_map_ * glm::inverse(view));
    program.set("shadow_texel", texel_);
    program.bind("shadow_map", map_);
}

}  // namespace talus
