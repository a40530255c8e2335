#version 330 core
// Lights what the opaque things left at each pixel, in front of the backdrop.
#include "view.glsl"
#include "light.glsl"
uniform sampler2D colours;
uniform sampler2D normals;
uniform sampler2D aheads;  // 0 where nothing was drawn
uniform sampler2D openness;
uniform float occlusion;  // its strength

in vec2 at;
out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 backdrop = mix(vec3(0.215, 0.24, 0.29), vec3(0.125, 0.145, 0.19), at.y);
    result = vec4(backdrop, 1.0);
    float ahead = texelFetch(aheads, pixel, 0).r;
    if (ahead == 0.0) return;
    vec4 colour = texelFetch(colours, pixel, 0);
    vec4 facing = texelFetch(normals, pixel, 0);
    vec3 normal = normalize(2.0 * facing.xyz - 1.0);
    vec3 point = point_at(at, ahead);
    vec3 sight = normalize(point);
    float open = occlusion > 0.0 ? mix(1.0, textureLod(openness, at, 0.0).r, occlusion) : 0.9;
    float sunny = sunlit(point, normal);
    vec3 light = linear(colour.rgb) * irradiance(normal, sight, sunny, open) + glint(normal, sight, facing.a) * sunny +
                 sky(reflect(sight, normal)) * mirrored_share(normal, sight) * (1.0 - facing.a) * open;
    result.rgb = mix(backdrop, for_screen(light), colour.a);
}
