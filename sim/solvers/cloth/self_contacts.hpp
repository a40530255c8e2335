// Cloth against cloth. Springs keep the layers a thickness apart, and after each round the continuous tests make sure
// that none has gone through another.
#pragma once

#include "sim/solvers/cloth/touch.hpp"

namespace talus {

class SelfContacts {
public:
    // Lists the pairs of features that may meet while no vertex strays further than the skin from its anchor. The list
    // follows from these two alone.
    void relist(const ClothRound& round, std::vector<Vec3> anchors, double skin);
    const std::vector<Vec3>& anchors() const { return anchors_; }
    double skin() const { return skin_; }
    static double usual_skin(const Fabric& fabric) { return 0.2 * fabric.longest_edge; }

    Touches find(const ClothRound& round, const Touches& before);
    // After that round. Vertices that would pass through or come too close move on together, as far as their mean did.
    // Returns how many.
    std::size_t guard(const ClothRound& round, std::span<Vec3> ends, std::span<Vec3> velocities);

private:
    // A vertex and a triangle, or two edges.
    struct Pair {
        std::uint64_t key;
        std::array<std::uint32_t, 4> vertices;
        // At the start of the round.
        double distance = 0;
        Vec3 normal{};

        bool edges() const { return key >> 63U != 0; }
    };

    // From the second feature to its periodic image that is nearest the first.
    static Vec3 image_of(const Pair& pair, const ClothRound& round, std::span<const Vec3> positions);
    static std::array<double, 4> measure(Pair& pair, std::span<const Vec3> positions, const Vec3& image);
    static bool is_unsafe(const Pair& pair, const ClothRound& round, std::span<const Vec3> ends);

    std::vector<Vec3> anchors_;
    double skin_ = 0;
    std::vector<Pair> pairs_;  // by key
};

}  // namespace talus
