// From the positions of two spheres to the shape of their contact.
#pragma once

#include "kernels/solvers/dem/rolling_cohesion.h"

KERNELS_BEGIN

typedef struct {
    Vec apart;
    real squared;
    real partner_radius;
} Gap;

FUNCTION Gap gap_between(const Lattice* lattice, Positions own, Positions other) {
    const Vec apart = separation(lattice, own, other);
    const Gap gap = {apart, dot_product(apart, apart), other.radius};
    return gap;
}

// Negative where the spheres overlap, and never where one of them is absent.
FUNCTION real clearance_of(Gap gap, real radius) {
    const real radii = radius + gap.partner_radius;
    return gap.squared - radii * greater(radii, splat(0.0F));
}

FUNCTION ints is_closed(Gap gap, real radius) { return clearance_of(gap, radius) < 0.0F; }

// With a `contact_range`, gaps under it count as touching, and have a negative overlap.
FUNCTION ContactGeometry touch_of(const Step* step, real radius, Gap gap, float contact_range) {
    const real radii = radius + gap.partner_radius;
    const real distance = square_root(gap.squared);
    const real overlap = greater(radii - distance, splat(0.0F - contact_range));
    const ints touching = overlap > 0.0F - contact_range;
    const real inverse_distance = only_where(touching, 1.0F / distance);
    const ContactGeometry touch = {touching,
                                   scale(gap.apart, inverse_distance),
                                   overlap,
                                   contact_radius(step, touching, radius * gap.partner_radius / radii, overlap),
                                   inverse_distance,
                                   radius - 0.5F * overlap,
                                   gap.partner_radius - 0.5F * overlap};
    return touch;
}

// Of two spheres that touch.
FUNCTION real reduced_radius_of(ContactGeometry touch) {
    const real radius = touch.arm + 0.5F * touch.overlap;
    const real partner_radius = touch.partner_arm + 0.5F * touch.overlap;
    return only_where(touch.touching, radius * partner_radius / (radius + partner_radius));
}

KERNELS_END
