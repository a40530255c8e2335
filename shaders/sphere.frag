#version 330 core
// Casts the line of sight at the sphere, for its true depth and normal.
#include "view.glsl"
#include "opaque.glsl"

flat in vec4 sphere;
flat in vec4 colour;
in vec3 point;

void main() {
    vec3 sight = sight_of(point);
    // By the miss distance, which does not cancel for a small, far sphere.
    vec3 miss = point - sphere.xyz;
    miss -= sight * dot(sight, miss);
    float inside = sphere.w * sphere.w - dot(miss, miss);
    if (inside < 0.0) discard;
    vec3 offset = miss - sight * sqrt(inside);
    vec3 hit = sphere.xyz + offset;
    write_opaque(colour, offset / sphere.w, hit);
    vec2 clip = projection[2].zw * hit.z + projection[3].zw;
    gl_FragDepth = 0.5 + 0.5 * clip.x / clip.y;
}
