#version 330 core
// Darkens what lies behind its surroundings, from the grain's own scale up to that of a pile, and puts
// the backdrop where nothing was drawn.
uniform sampler2D shades;
uniform sampler2D depths;  // 0 where nothing was drawn
uniform float grain;       // a typical radius
uniform vec2 focal;        // from a slope in view space to a share of the picture
uniform float strength;

in vec2 at;
out vec4 result;

// Opposite pairs, so that a slope does not shade itself. The third number is the reach in grains.
const int pairs = 8;
const vec3 taps[pairs] = vec3[pairs](vec3(1.0, 0.0, 0.9), vec3(0.0, 1.0, 1.3), vec3(0.707, 0.707, 2.1), vec3(-0.707, 0.707, 3.2),
                                     vec3(0.924, -0.383, 4.8), vec3(0.383, 0.924, 7.0), vec3(0.924, 0.383, 10.0), vec3(-0.383, 0.924, 14.0));

void main() {
    float depth = texture(depths, at).r;
    if (depth == 0.0) {
        result = vec4(mix(vec3(0.16, 0.175, 0.21), vec3(0.075, 0.085, 0.11), at.y), 1.0);
        return;
    }
    // The taps turn from pixel to pixel, or each would cast a ghost of what it meets onto smooth surfaces.
    float turn = 3.1416 * fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698)));
    mat2 turned = mat2(cos(turn), sin(turn), -sin(turn), cos(turn));
    float hidden = 0.0;
    for (int k = 0; k < pairs; ++k) {
        float reach = taps[k].z * grain;
        vec2 offset = (turned * taps[k].xy) * focal * reach / depth;
        vec2 others = vec2(texture(depths, at + offset).r, texture(depths, at - offset).r);
        // The sine of how far each side rises, which fades for things far in front.
        vec2 rise = (depth - others) / reach;
        vec2 sine = rise * inversesqrt(1.0 + rise * rise) / (1.0 + 0.06 * max(rise, 0.0) * rise);
        sine = mix(sine, vec2(-1.0), equal(others, vec2(0.0)));
        hidden += max(sine.x + sine.y, 0.0);
    }
    result = vec4(texture(shades, at).rgb * exp(-strength * hidden / float(pairs)), 1.0);
}
