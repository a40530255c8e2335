// The light of the scene: a sun that casts shadows, a sky, and a weak lamp at the eye. All is in view space.
uniform vec3 sun;  // towards it
uniform sampler2DShadow shadow_map;
uniform mat4 to_shadow_map;
uniform float shadow_texel;  // its length in the scene
uniform int shadow_taps;     // 0 for no shadows

const float golden_angle = 2.39996;
const vec3 sun_colour = vec3(1.0, 0.94, 0.84);

// A gamma of 2 is near enough to a screen's, and far cheaper on a software renderer.
vec3 linear(vec3 colour) { return colour * colour; }

// Highlights roll off, so that they keep their hue.
vec3 for_screen(vec3 light) {
    vec3 over = max(light - 0.7, 0.0);
    return sqrt(light - over + 0.3 * over / (0.3 + over));
}

// The share of the sun that a point sees.
float sunlit(vec3 point, vec3 normal) {
    if (shadow_taps == 0) return 1.0;
    float spread = 0.8 * sqrt(float(shadow_taps - 1));
    // Off the surface by as far as the taps reach, so that it does not shade itself.
    vec3 at = (to_shadow_map * vec4(point + normal * shadow_texel * (1.3 + spread), 1.0)).xyz;
    if (any(greaterThan(abs(at.xy - 0.5), vec2(0.5)))) return 1.0;
    at.z = min(at.z, 0.9999);
    const mat2 turn = mat2(cos(golden_angle), sin(golden_angle), -sin(golden_angle), cos(golden_angle));
    vec2 way = vec2(spread / float(textureSize(shadow_map, 0).x), 0.0);
    float sum = 0.0;
    for (int k = 0; k < shadow_taps; ++k, way = turn * way)
        sum += textureLod(shadow_map, at + vec3(way * sqrt((float(k) + 0.5) / float(shadow_taps)), 0.0), 0.0);
    return sum / float(shadow_taps);
}

// What a mirror shows in a direction.
vec3 sky(vec3 way) {
    float height = dot(way, view[2].xyz);
    return mix(vec3(0.05, 0.06, 0.08), mix(vec3(0.85, 0.92, 1.0), vec3(0.35, 0.5, 0.75), max(height, 0.0)),
               smoothstep(-0.1, 0.25, height));
}

// Schlick's approximation, for water and glass.
float mirrored_share(vec3 normal, vec3 sight) {
    float slant = 1.0 - min(abs(dot(normal, sight)), 1.0);
    return 0.03 + 0.97 * slant * slant * slant * slant * slant;
}

// What falls on a surface. `open` is the share of the sky that it sees.
vec3 irradiance(vec3 normal, vec3 sight, float sunny, float open) {
    vec3 ambient = mix(vec3(0.17, 0.16, 0.16), vec3(0.31, 0.35, 0.42), 0.5 + 0.5 * dot(normal, view[2].xyz));
    return (ambient + 0.22 * max(-dot(normal, sight), 0.0)) * open +
           sun_colour * 0.85 * max(dot(normal, sun), 0.0) * sunny * (0.6 + 0.4 * open);
}

// What a surface mirrors of the sun.
vec3 glint(vec3 normal, vec3 sight, float roughness) {
    float gloss = 1.0 - roughness;
    return sun_colour * (0.04 + 0.9 * gloss * gloss) *
           pow(max(dot(normal, normalize(sun - sight)), 1e-4), 14.0 + 150.0 * gloss * gloss);
}
