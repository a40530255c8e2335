// Minimises the energy of linear springs in the overlaps by FIRE (Bitzek and others, 2006).
#include "sim/model/fill/packing.hpp"

#include "sim/geometry/search/sphere_grid.hpp"

namespace talus {
namespace {

// The springs act on spheres this much too large, so the true overlaps are gone long before the energy is.
constexpr double swelling = 1.004;
constexpr int most_attempts = 40;  // at starting some spheres again elsewhere

class Packing {
public:
    Packing(const World& world, Obstacles& obstacles, std::span<const PackedGroup> groups, std::span<const Ball> all)
        : world_(world), obstacles_(obstacles) {
        for (std::size_t id = 0; id < all.size(); ++id) {
            if (all[id].radius > 0) members_.push_back({id});
        }
        for (Member& member : members_) {
            for (const PackedGroup& group : groups) {
                if (member.id - group.first < group.count) member.room = group.room;
            }
            if (member.room != nullptr) skin_ = std::min(skin_, 0.6 * all[member.id].radius);
        }
        // Neighbours in space lie near in memory.
        std::ranges::stable_sort(members_, {}, [&](const Member& member) {
            const Vec3 cell = all[member.id].centre * (1 / (12 * skin_));
            return Vec3{std::floor(cell[2]), std::floor(cell[1]), cell[0]};
        });
        for (const Member& member : members_) spheres_.push_back(all[member.id]);
    }

    bool relax() {
        constexpr int patience = 400;  // rounds in which the energy has to fall by a fifth
        double earlier = HUGE_VAL;
        for (int round = 1;; ++round) {
            if (strayed_ > skin_ / 2) list_pairs();
            const double energy = find_forces();
            if (apart_ && !bring_back_strays()) return true;
            if (attempts_ > most_attempts) return false;
            if (round % patience == 0 && !(energy < 0.8 * std::exchange(earlier, energy))) {
                if (!free_the_trapped()) return false;
                earlier = HUGE_VAL;
            }
            move();
        }
    }

    void store(std::span<Ball> all) const {
        for (std::size_t i = 0; i < members_.size(); ++i) {
            if (members_[i].room != nullptr)
                all[members_[i].id].centre = world_.wrap(spheres_[i].centre + members_[i].moved);
        }
    }

private:
    struct Member {
        std::size_t id;
        const Room* room = nullptr;  // null if it stays
        Vec3 moved{};                // since the pairs were listed
        Vec3 velocity{};
        Vec3 force{};
        double mass = 1;
        double deepest = 0;  // of its true overlaps, in radii
    };

    struct Pair {
        std::uint32_t first, second;
        Vec3 apart;  // when listed
        double radii;
    };

    void list_pairs() {
        pairs_.clear();
        bounded_.clear();
        strayed_ = 0;
        for (std::size_t i = 0; i < members_.size(); ++i) {
            spheres_[i].centre = world_.wrap(spheres_[i].centre + std::exchange(members_[i].moved, {}));
            members_[i].mass = 1;
        }
        SphereGrid grid(world_, spheres_.size());
        for (std::uint32_t i = 0; i < members_.size(); ++i) grid.put(i, spheres_[i]);
        std::vector<std::uint32_t> found;
        for (std::uint32_t i = 0; i < members_.size(); ++i) {
            const Ball& own = spheres_[i];
            if (members_[i].room == nullptr) continue;
            if (!obstacles_.admit(own.centre, own.radius * swelling + skin_, &members_[i].room->region()))
                bounded_.push_back(i);
            found.clear();
            const auto take = [&](std::uint32_t j) {
                if ((j > i || members_[j].room == nullptr) && std::ranges::count(found, j) == 0) found.push_back(j);
                return false;
            };
            grid.find(own.centre, own.radius + skin_, take, swelling);
            for (const std::uint32_t j : found) {
                pairs_.push_back(
                    {i, j, world_.separation(own.centre, spheres_[j].centre), own.radius + spheres_[j].radius});
                // Mass in step with stiffness lets all sizes share one time step.
                for (const std::uint32_t each : {i, j}) members_[each].mass += 0.1;
            }
        }
    }

    double find_forces() {
        double energy = 0;
        apart_ = true;
        const auto spring = [&](Member& member, double distance, double radii) {
            apart_ = apart_ && distance > radii * (1 + 1e-5);
            member.deepest = std::max(member.deepest, 1 + 1e-5 - distance / radii);
            energy += std::pow(radii * swelling - distance, 2);
            return radii * swelling - distance;
        };
        for (Member& member : members_) {
            member.force = {};
            member.deepest = 0;
        }
        for (const Pair& pair : pairs_) {
            const Vec3 apart = pair.apart + members_[pair.first].moved - members_[pair.second].moved;
            if (dot(apart, apart) >= std::pow(pair.radii * swelling, 2)) continue;
            const Vec3 force =
                apart * (spring(members_[pair.first], length(apart), pair.radii) / (length(apart) + 1e-300));
            members_[pair.first].force = members_[pair.first].force + force;
            members_[pair.second].force = members_[pair.second].force - force;
        }
        for (const std::uint32_t i : bounded_) {
            Member& member = members_[i];
            const double radius = spheres_[i].radius;
            for (const Boundary& boundary :
                 obstacles_.near(spheres_[i].centre + member.moved, radius * swelling, &member.room->region()))
                member.force = member.force + boundary.normal * (2 * spring(member, boundary.distance, radius));
        }
        return energy;
    }

    // A sphere can lodge in a pocket between walls or boulders that is too small for it. Those that are worst off
    // start again elsewhere. False if the jam is general.
    bool free_the_trapped() {
        const auto count = [&](const auto& test) { return static_cast<double>(std::ranges::count_if(members_, test)); };
        const double pressed = count([](const Member& member) { return member.deepest > 0; });
        if (++attempts_ > most_attempts ||
            pressed > 8 + 0.4 * count([](const Member& member) { return member.room != nullptr; }))
            return false;
        const double worst = std::ranges::max(members_, {}, &Member::deepest).deepest;
        for (std::size_t i = 0; i < members_.size(); ++i) {
            if (members_[i].deepest >= 0.5 * worst) start_elsewhere(i);
        }
        list_pairs();
        find_forces();
        return true;
    }

    // A crowd can press a centre through a closed wall. False if it has not.
    bool bring_back_strays() {
        bool found = false;
        for (std::size_t i = 0; i < members_.size(); ++i) {
            const Member& member = members_[i];
            if (member.room == nullptr || member.room->admits(obstacles_, spheres_[i].centre + member.moved)) continue;
            start_elsewhere(i);
            found = true;
        }
        if (!found) return false;
        ++attempts_;
        list_pairs();
        find_forces();
        return true;
    }

    void start_elsewhere(std::size_t i) {
        const Room& room = *members_[i].room;
        const Box box = bounds_of(room.region());
        for (int tries = 0; tries < 1000; ++tries) {
            Vec3 place{};
            for (std::size_t axis = 0; axis < 3; ++axis)
                place[axis] = std::lerp(box.min[axis], box.max[axis], random_share(1, draws_++));
            if (!obstacles_.admit(place, spheres_[i].radius, &room.region()) || !room.admits(obstacles_, place))
                continue;
            members_[i].moved = place - spheres_[i].centre;
            return;
        }
    }

    void move() {
        double power = 0;
        double speeds = 0;
        double forces = 1e-300;
        for (Member& member : members_) {
            if (member.room == nullptr) member.force = {};
            power += dot(member.force, member.velocity);
            speeds += dot(member.velocity, member.velocity);
            forces += dot(member.force, member.force);
        }
        downhill_ = power >= 0 ? downhill_ + 1 : 0;
        step_ = downhill_ == 0 ? step_ / 2 : std::min(step_ * (downhill_ > 5 ? 1.1 : 1), 0.8);
        const double steering = 0.1 * std::pow(0.99, downhill_);
        const double kept = downhill_ == 0 ? 0 : 1;
        const double turned = steering * std::sqrt(speeds / forces);
        for (std::size_t i = 0; i < members_.size(); ++i) {
            Member& member = members_[i];
            member.velocity = (member.velocity * (1 - steering) + member.force * turned) * kept +
                              member.force * (step_ / member.mass);
            // No sphere jumps over a thin wall.
            const double most = 0.2 * spheres_[i].radius / step_;
            if (dot(member.velocity, member.velocity) > most * most) member.velocity = unit(member.velocity) * most;
            member.moved = member.moved + member.velocity * step_;
            if (dot(member.moved, member.moved) > strayed_ * strayed_) strayed_ = length(member.moved);
        }
    }

    const World& world_;
    Obstacles& obstacles_;
    std::vector<Member> members_;
    std::vector<Ball> spheres_;  // where the pairs were listed
    std::vector<Pair> pairs_;
    std::vector<std::uint32_t> bounded_;  // those near a wall or the surface of their region
    double skin_ = 1e300;
    double strayed_ = HUGE_VAL;
    bool apart_ = false;
    double step_ = 0.4;
    int downhill_ = 0;
    int attempts_ = 0;
    std::uint64_t draws_ = 0;
};

}  // namespace

bool push_apart(const World& world, Obstacles& obstacles, std::span<const PackedGroup> groups,
                std::span<Ball> spheres) {
    Packing packing(world, obstacles, groups, spheres);
    if (!packing.relax()) return false;
    packing.store(spheres);
    return true;
}

}  // namespace talus
