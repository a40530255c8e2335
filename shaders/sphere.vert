#version 330 core
// One triangle for each sphere, square to the line of sight and just holding its outline. The spheres
// come from buffer textures, which is quicker than instancing so small a shape.
#include "view.glsl"
uniform samplerBuffer spheres;  // centre and radius
uniform samplerBuffer colours;
uniform float radius_scale;
uniform float least_slope;  // of a radius, so that no grain slips between the pixels

flat out vec4 sphere;  // in view space
flat out vec4 colour;
out vec3 point;

const vec2 corners[3] = vec2[3](vec2(-1.7321, -1.0), vec2(1.7321, -1.0), vec2(0.0, 2.0));

void main() {
    vec4 record = texelFetch(spheres, gl_VertexID / 3);
    colour = texelFetch(colours, gl_VertexID / 3);
    sphere = vec4((view * vec4(record.xyz, 1.0)).xyz, record.w * radius_scale);
    float distance = length(sphere.xyz);
    sphere.w = max(sphere.w, least_slope * radius_scale * distance);
    vec3 forward = sight_of(sphere.xyz);
    vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
    float outline = sphere.w * distance * inversesqrt(max(distance * distance - sphere.w * sphere.w, 1e-30));
    vec2 corner = corners[gl_VertexID % 3] * outline;
    point = sphere.xyz + right * corner.x + cross(right, forward) * corner.y;
    gl_Position = is_cut(record.xyz) || distance <= sphere.w ? vec4(2.0, 2.0, 2.0, 1.0) : projection * vec4(point, 1.0);
}
