#include "sim/solvers/mpm/surroundings.hpp"

namespace talus {

void Surroundings::see(std::vector<Boulder> boulders, double time) {
    seen_ = std::move(boulders);
    seen_at_ = time;
}

void Surroundings::look(double time, double span, double share) {
    if (stands_still) share = 0;
    time_ = time + share * span;
    walls_ = moving_.sweeps(time, span);
    for (std::size_t k = 0; k < walls_.size() && share > 0; ++k) {
        walls_[k].pose = moving_.pose_in(k, time_);
        walls_[k].centre = walls_[k].centre + walls_[k].velocity * (share * span);
    }
    boulders_.resize(seen_.size());
    for (std::size_t k = 0; k < seen_.size(); ++k) boulders_[k] = {seen_[k].body.after(time_ - seen_at_)};
    if (!stands_still) return;
    for (WallSweep& wall : walls_) wall.velocity = wall.spin = wall.belt = {};
    for (Boulder& boulder : boulders_) boulder.body.velocity = boulder.body.spin = {};
}

std::vector<std::uint32_t> Surroundings::signature() const {
    std::vector<std::uint32_t> all;
    all.reserve(scene_.outlets.size() + slots());
    for (const Outlet& outlet : scene_.outlets)
        all.push_back(time_ >= outlet.span.from && time_ < outlet.span.until ? 1 : 0);
    for (std::size_t slot = 0; slot < slots(); ++slot) all.push_back(is_present(slot) ? key_of(slot) : UINT32_MAX);
    return all;
}

double Surroundings::top_speed() const {
    double most = 0;
    for (std::size_t slot = 0; slot < slots(); ++slot) {
        const double arm = is_wall(slot) ? length(bounds_of(scene_.walls[slot], scene_.world).size()) / 2
                           : boulder(slot).body.form != nullptr ? boulder(slot).reach()
                                                                : 0;
        const auto speed_of = [&](const auto& thing) { return length(thing.velocity) + length(thing.spin) * arm; };
        if (is_present(slot))
            most = std::max(most, is_wall(slot) ? speed_of(walls_[slot]) : speed_of(boulder(slot).body));
    }
    return most;
}

void Surroundings::find_faces(std::size_t slot, const Vec3& point, double reach, std::vector<Boundary>& found) const {
    found.clear();
    if (is_sheet(slot)) {
        for (const Vec3& shift : scene_.world.image_shifts()) {
            const Vec3 image = scene_.world.wrap(point) + shift;
            const std::optional<Vec3> on = sheet->nearest(image, found.empty() ? reach : found[0].distance);
            if (on) found = {{length(image - *on), image == *on ? Vec3{0, 0, 1} : unit(image - *on)}};
        }
        return;
    }
    if (!is_wall(slot)) {
        const BodyView& body = boulder(slot).body;
        const Vec3 arm = scene_.world.separation(point, body.pose.shift);
        found.push_back(body.form != nullptr
                            ? body.boundary_at(arm, reach)
                            : Boundary{length(arm) - body.scale, length(arm) > 0 ? unit(arm) : Vec3{0, 0, 1}});
        return;
    }
    const Wall& wall = scene_.walls[slot];
    const bool is_mesh = std::holds_alternative<PlacedMesh>(wall.shape);
    find_boundaries(wall, walls_[slot].pose, scene_.world, point, is_mesh ? reach : HUGE_VAL, found);
    if (is_mesh && found.size() > 1) found = {std::ranges::min(found, {}, &Boundary::distance)};
}

}  // namespace talus
