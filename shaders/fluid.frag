#version 330 core
// The near side of a liquid. It bends and absorbs the light from behind, scatters some of its own colour, and mirrors
// the sky and the sun.
#include "view.glsl"
#include "light.glsl"
#include "mesh.glsl"
uniform sampler2D behind;
uniform sampler2D thicknesses;
uniform float clear_depth;  // through which about half of the light passes

out vec4 result;

void main() {
    vec3 sight = normalize(point);
    vec3 normal = near_normal();
    vec2 at = gl_FragCoord.xy / vec2(textureSize(behind, 0));
    float thickness = max(textureLod(thicknesses, at, 0.0).r, 0.0);
    // Only ripples bend the view. Level and upright faces do not, so that a thing is seen where a click finds it.
    vec3 upright = normal * mat3(view);
    vec3 ripple = mat3(view) * (upright * (1.0 - upright * upright));
    vec2 bent = at - ripple.xy * vec2(projection[0][0], projection[1][1]) * 0.08 * min(thickness, clear_depth) / -point.z;
    // Where the liquid is far thinner, something stands in front of it.
    if (textureLod(thicknesses, bent, 0.0).r > 0.5 * thickness) at = bent;

    // Even a film has a tint, or spray would not be seen. A rough liquid is a murky one.
    float murk = max(colour.a - 0.25, 0.0);
    float depth = (0.35 + thickness / clear_depth) * (1.0 + 2.5 * murk);
    vec3 tint = linear(colour.rgb);
    vec3 passed = exp(-depth * (1.25 - colour.rgb) * 1.1);
    float sunny = sunlit(point, normal);
    vec3 scattered = tint * irradiance(normal, sight, 0.4 + 0.6 * sunny, 1.0) * mix(0.25 + 0.75 * exp(-0.6 * depth), 0.85, murk / 0.75);
    vec3 light = linear(textureLod(behind, at, 0.0).rgb) * passed + scattered * (1.0 - exp(-0.75 * depth));
    light = mix(light, sky(reflect(sight, normal)), min(1.3 * mirrored_share(normal, sight), 0.35) * (1.0 - 1.5 * min(murk, 0.5)));
    result = vec4(for_screen(light + 0.45 * glint(normal, sight, 0.0) * sunny), 1.0);
}
