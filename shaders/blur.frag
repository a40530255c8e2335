#version 330 core
// The share of the sky that each pixel sees: from the mean of occlusion.frag over four by four pixels of one surface.
uniform sampler2D occlusion;

out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    ivec2 last = textureSize(occlusion, 0) - 1;
    float ahead = texelFetch(occlusion, pixel, 0).y;
    result = vec4(1.0);
    if (ahead == 0.0) return;
    vec2 sum = vec2(0.0);
    for (int k = 0; k < 16; ++k) {
        vec2 other = texelFetch(occlusion, clamp(pixel + ivec2(k & 3, k >> 2) - 2, ivec2(0), last), 0).xy;
        sum += vec2(other.x, 1.0) * clamp(2.0 - 80.0 * abs(other.y / ahead - 1.0), 0.0, 1.0);
    }
    result = vec4(exp(-4.0 * sum.x / sum.y));
}
