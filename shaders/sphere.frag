#version 330 core
// Casts the line of sight at the sphere, for its true depth and normal.
uniform mat4 projection;

flat in vec4 sphere;
flat in vec3 colour;
in vec3 sight;

layout(location = 0) out vec4 shade;
layout(location = 1) out float depth;

void main() {
    vec3 ray = normalize(sight);
    // By the miss distance, which does not cancel for a small, far sphere.
    vec3 miss = ray * dot(ray, sphere.xyz) - sphere.xyz;
    float inside = sphere.w * sphere.w - dot(miss, miss);
    if (inside < 0.0) discard;
    vec3 offset = miss - ray * sqrt(inside);
    vec3 normal = offset / sphere.w;
    vec3 point = sphere.xyz + offset;

    const vec3 light = vec3(-0.37, 0.65, 0.66);
    float diffuse = 0.42 + 0.12 * normal.y + 0.62 * max(dot(normal, light), 0.0);
    float glint = 0.14 * pow(max(dot(normal, normalize(light - ray)), 0.0), 40.0);
    shade = vec4(colour * diffuse + glint, 1.0);
    depth = -point.z;
    gl_FragDepth = 0.5 + 0.5 * (projection[2][2] * point.z + projection[3][2]) / depth;
}
