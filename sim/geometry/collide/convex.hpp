// The inside of a Convex, and contacts as the kernels give them.
#pragma once

#include "kernels/geometry/collide/manifold.h"
#include "sim/geometry/collide/common.hpp"

namespace talus::collide {

struct Convex::Parts {
    Vec3 middle{};
    double size = 0;  // from there to the furthest point
    double radius = 0;
    std::vector<Vec3> points;  // from the middle
    // A Polytope's. Empty for a shape that is rounded or flat.
    std::vector<double> numbers;
    std::vector<std::uint32_t> words;
};

// Between the hulls of two sets of points, by GJK and, where they overlap, EPA.
Gap gap_between(std::span<const Vec3> a, std::span<const Vec3> b, const Pose& pose);

template <class scalar>
Contacts contacts_from(const kernels::FourContacts<scalar>& four, const Vec3& origin) {
    Contacts contacts(four.count);
    for (std::size_t k = 0; k < contacts.size(); ++k) {
        const auto& [at, normal, depth] = four.contacts[k];
        contacts[k] = {origin + Vec3{at[0], at[1], at[2]}, unit({normal[0], normal[1], normal[2]}),
                       std::max<double>(depth, 0)};
    }
    return contacts;
}

}  // namespace talus::collide
