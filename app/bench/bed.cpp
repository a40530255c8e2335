#include "app/bench/bed.hpp"

#include <random>

namespace talus {
namespace {

constexpr double radius = 0.001;
constexpr int layers = 20;
constexpr double depth = 2 * radius * layers;
constexpr double top_speed = 0.6;  // m/s
const double row_pitch = std::sqrt(3.0) * radius;

int columns_for(std::size_t spheres) {
    return std::max(
        static_cast<int>(std::lround(std::sqrt(static_cast<double>(spheres) / layers * row_pitch / (2 * radius)))), 4);
}

class Grains {
public:
    // Their sizes differ by enough that about half of the neighbours touch.
    void add(const Vec3& position, double largest) {
        Sphere& sphere = spheres.emplace_back();
        sphere.position = position;
        sphere.radius = std::min(radius * (1 + 0.003 * jitter()), largest);
        sphere.velocity = {top_speed * position[2] / depth + 0.03 * jitter(), 0.03 * jitter(), 0.03 * jitter()};
    }

    std::vector<Sphere> spheres;

private:
    double jitter() { return static_cast<double>(random_()) * 0x1p-31 - 1; }

    std::mt19937 random_{1};
};

}  // namespace

double bed_width(std::size_t spheres) { return 2.0 * columns_for(spheres); }

Scene bed_scene(const BedShape& shape) {
    const int columns = columns_for(shape.spheres);
    const int rows = 2 * static_cast<int>(std::ceil(columns * radius / row_pitch));
    const double large = shape.boulder_size * radius;
    Scene scene;
    scene.origin = {"the built-in bed"};
    scene.world = {{{0, 0, 0}, {2 * radius * columns, row_pitch * rows, 2 * depth + 2 * large}},
                   {true, true, false},
                   {0, 0, -9.81}};
    scene.time.step = 1e-5;
    scene.materials.push_back({{}, "sand", 2500, 1e7, 0.3, false, scene.origin});

    // A boulder sinks to the middle of the bed, or a huge one as far as leaves most of the bed in place.
    const double sunk = std::min({depth / 2 + large, depth - 5 * radius, 1200 * radius * radius / large});
    const Vec3 pitch = scene.world.box.size() * (1 / std::max(static_cast<double>(shape.boulders_across), 1.0));
    const auto boulder_near = [&](const Vec3& at) {
        return Vec3{(std::floor(at[0] / pitch[0]) + 0.5) * pitch[0], (std::floor(at[1] / pitch[1]) + 0.5) * pitch[1],
                    depth - sunk + large};
    };
    Grains moving;
    Grains base;
    for (int k = 0; k < layers * rows * columns; ++k) {
        const int row = k / columns % rows;
        const int layer = k / columns / rows;
        const Vec3 at{radius * (2 * (k % columns) + row % 2 + 0.5), row_pitch * (row + 0.5), radius * (2 * layer + 1)};
        // A grain that a boulder cuts into shrinks to lie against it, or is left out.
        const double room = shape.boulders_across == 0 ? HUGE_VAL : length(at - boulder_near(at)) - large;
        if (room > 0.6 * radius) (layer == 0 ? base : moving).add(at, room);
    }
    for (std::size_t k = 0; k < shape.boulders_across * shape.boulders_across; ++k) {
        const std::size_t row = k / shape.boulders_across;
        Sphere boulder;
        boulder.position = boulder_near({(static_cast<double>(k % shape.boulders_across) + 0.5) * pitch[0],
                                         (static_cast<double>(row) + 0.5) * pitch[1], 0});
        boulder.radius = large;
        boulder.velocity = {top_speed / 2, 0, -top_speed / 3};
        moving.spheres.push_back(boulder);
    }
    scene.particles.push_back({0, false, ListedSpheres{std::move(moving.spheres)}, scene.origin});
    scene.particles.push_back({0, true, ListedSpheres{std::move(base.spheres)}, scene.origin});
    return scene;
}

}  // namespace talus
