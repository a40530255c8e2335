#version 330 core
// An opaque surface. The back of a cloth, and the inside of a cut body, are darker.
#include "view.glsl"
#include "mesh.glsl"
#include "opaque.glsl"

// From -0.5 to 0.5, and unrelated from one cell to the next.
vec3 scatter(ivec3 cell) {
    uint mixed = uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x85ebca6bu ^ uint(cell.z) * 0xc2b2ae35u;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
    return vec3(uvec3(mixed >> 24, mixed >> 16, mixed >> 8) & 255u) / 255.0 - 0.5;
}

void main() {
    if (is_cut(place.xyz)) discard;
    // The cells are askew, so that a level surface does not show their rows.
    const mat3 askew = mat3(0.80, 0.36, -0.48, -0.60, 0.48, -0.64, 0.0, 0.8, 0.6);
    vec3 grain = place.w > 0.0 ? scatter(ivec3(floor(askew * swept / place.w))) : vec3(0.0);
    float shade = (gl_FrontFacing ? 1.0 : 0.8) * (1.0 + 0.12 * grain.x);
    write_opaque(vec4(colour.rgb * shade, colour.a), normalize(near_normal() + 0.4 * (mat3(view) * grain)), point);
}
