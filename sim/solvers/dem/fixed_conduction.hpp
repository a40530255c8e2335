// The heat that fixed spheres conduct among themselves and to walls. No list has those contacts, since they carry no
// force. They are found once, on the host.
#pragma once

#include <cstdint>
#include <vector>

namespace talus {

struct GranularState;

class FixedConduction {
public:
    // Adds to the heats of the sets.
    void conduct(GranularState& state);

private:
    struct Fixed {
        std::uint32_t id;
        std::uint32_t place;
        bool is_large;
        bool is_ghost;
    };

    // From a row among the fixed spheres to another, or to a wall.
    struct Link {
        std::uint32_t row;
        std::uint32_t other;
        double conductance;
    };

    // Returns whether they are others than before.
    bool find_spheres(GranularState& state);
    void link(GranularState& state, bool with_each_other);

    std::int64_t found_at_ = -1;  // the count of the rebuilds
    std::vector<Fixed> spheres_;  // by id
    std::vector<Link> pairs_;
    std::vector<Link> touches_;
};

}  // namespace talus
