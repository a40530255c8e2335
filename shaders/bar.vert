#version 330 core
// A bar between two points that faces the eye, as two triangles.
#include "view.glsl"
uniform samplerBuffer ends;  // two records a bar: each end, with its half width
uniform samplerBuffer colours;
uniform float lift;  // how much nearer than it is a bar counts, so that it shows through what it lies in

flat out vec4 colour;
flat out vec3 sideways;
out float across;
out vec3 point;

const ivec2 corners[6] = ivec2[6](ivec2(0, -1), ivec2(1, -1), ivec2(1, 1), ivec2(0, -1), ivec2(1, 1), ivec2(0, 1));

void main() {
    int bar = gl_VertexID / 6;
    vec4 first = texelFetch(ends, 2 * bar);
    vec4 second = texelFetch(ends, 2 * bar + 1);
    ivec2 corner = corners[gl_VertexID % 6];
    vec4 end = corner.x == 0 ? first : second;
    point = (view * vec4(end.xyz, 1.0)).xyz;
    sideways = normalize(cross(mat3(view) * (second.xyz - first.xyz), sight_of(point)));
    across = float(corner.y);
    point += sideways * end.w * across;
    point *= max(1.0 - lift / length(point), 0.5);
    colour = texelFetch(colours, bar);
    gl_Position = is_cut(first.xyz) ? vec4(2.0, 2.0, 2.0, 1.0) : projection * vec4(point, 1.0);
}
