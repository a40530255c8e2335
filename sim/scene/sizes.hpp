// The laws that generated spheres take their radii from.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace talus {

struct Sizes {
    enum class Law { uniform, normal, log_normal, sieve };

    double min = 0;  // radii; every law is cut off at these
    double max = 0;
    Law law = Law::uniform;
    double middle = 0;  // the mean of a normal law, or the median of a log-normal one
    double spread = 0;  // its standard deviation, or its geometric one
    // Rising diameters from 2 min to 2 max, each with the mass that passes it. Between two, the mass is
    // spread evenly over the logarithm of the diameter, as the straight lines of a grading chart say.
    std::vector<std::array<double, 2>> sieve = {};
    bool has_fines = false;  // the first row was not given: it stands for what passes the second

    // From rows with rising diameters. What passes the finest sieve gets sizes down to half of its opening.
    static Sizes of_sieves(std::vector<std::array<double, 2>> rows);
    // As runs that were recorded without their fines had them.
    Sizes without_fines() const;

    // The radius that this share of the spheres, by number, lies under.
    double radius_at(double share) const;
    // The radius of the k-th sphere of a series. Any stretch of it follows the law more closely than random
    // draws would, which matters where a few large spheres carry much of the mass.
    double radius_of(std::uint64_t k, std::uint64_t seed) const;
    double mean_volume() const;
    // Radii, the largest first, whose spheres have that volume to within half of the last, and the law's share of it
    // above every size to within half a sphere of that size.
    std::vector<double> weigh_out(double volume) const;
};

// From 0 up to 1, and the same for the same numbers on every machine.
double random_share(std::uint64_t seed, std::uint64_t number);

}  // namespace talus
