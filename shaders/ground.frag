#version 330 core
// A level ground that fades into the backdrop, with a grid if it is a wall of the scene.
#include "view.glsl"
#include "opaque.glsl"
uniform float height;
uniform vec3 middle;  // of what is seen of it, and the radius
uniform vec3 grid;    // a crossing, and the spacing or 0

in vec2 at;

void main() {
    mat3 to_scene = transpose(mat3(view));
    vec3 eye = to_scene * -view[3].xyz;
    vec3 way = to_scene * point_at(at, 1.0);
    float ahead = (height - eye.z) / min(way.z, -1e-6);
    vec2 place = eye.xy + way.xy * ahead;
    vec2 cells = (place - grid.xy) / max(grid.z, 1e-20);
    vec2 blur = fwidth(cells);
    float cover = 1.0 - smoothstep(0.15, 1.0, distance(place, middle.xy) / middle.z);
    if (ahead <= 0.0 || cover <= 0.0) discard;
    // Squares in two shades, averaged over the pixel.
    vec2 wave = clamp((abs(fract(0.5 * cells + 0.25) - 0.5) - 0.25) * 4.0 / blur, -1.0, 1.0);
    float square = grid.z > 0.0 ? wave.x * wave.y : -1.0;
    write_opaque(vec4(vec3(0.355, 0.385, 0.44) * (1.0 + 0.035 * square), 1.0), view[2].xyz, point_at(at, ahead));
    out_colour.a = cover;
}
