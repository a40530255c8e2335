#version 330 core
// How much of the sky is hidden from each pixel, from the scale of a grain up to that of a pile. Each of the pixels in a
// block of four by four looks in other directions, and blur.frag joins them.
#include "view.glsl"
uniform sampler2D normals;
uniform sampler2D aheads;  // 0 where nothing was drawn
uniform vec2 reach;        // the least and the most

in vec2 at;
out vec2 result;  // that, and how far ahead the pixel is

const int taps = 10;

// At the middle of a pixel, where its distance was taken.
vec3 point_in(ivec2 pixel, vec2 size) { return point_at((vec2(pixel) + 0.5) / size, texelFetch(aheads, pixel, 0).r); }

void main() {
    vec2 size = vec2(textureSize(aheads, 0));
    ivec2 pixel = ivec2(at * size - 0.25);
    vec3 point = point_in(pixel, size);
    result = vec2(0.0, -point.z);
    if (point.z == 0.0) return;
    vec3 normal = 2.0 * texelFetch(normals, pixel, 0).xyz - 1.0;
    ivec2 block = ivec2(gl_FragCoord.xy) & 3;
    int order = 4 * block.x + block.y;
    float angle = 6.28319 / 16.0 * float(order * 7 & 15);
    float growth = pow(reach.y / reach.x, 1.0 / float(taps));
    float radius = reach.x * pow(growth, float(order) / 16.0);
    const mat2 turn = mat2(-0.73737, 0.67549, -0.67549, -0.73737);
    vec2 way = vec2(cos(angle), sin(angle)) * 0.5 * size.y * projection[1][1] / -point.z;
    float hidden = 0.0;
    for (int k = 0; k < taps; ++k, way = turn * way, radius *= growth) {
        vec3 other = point_in(clamp(ivec2(vec2(pixel) + 0.5 + way * radius), ivec2(0), ivec2(size) - 1), size);
        vec3 apart = (other - point) / radius;
        float square = dot(apart, apart) + 1e-4;
        // What is far in front hides little of the sky, and would leave a dark halo.
        float nearness = 1.0 / (1.0 + 0.01 * square * square);
        hidden += max(dot(apart, normal) * inversesqrt(square) - 0.08, 0.0) * nearness;
    }
    result.x = hidden / float(taps);
}
