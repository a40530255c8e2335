#version 330 core
// Smooths the steps of edges, by blurring along them where the contrast is high.
uniform sampler2D picture;

in vec2 at;
out vec4 result;

vec3 colour_at(vec2 pixels) { return textureLod(picture, at + pixels / vec2(textureSize(picture, 0)), 0.0).rgb; }

void main() {
    result = vec4(colour_at(vec2(0.0)), 1.0);
    vec4 corners = vec3(0.3, 0.6, 0.1) * mat4x3(colour_at(vec2(-0.5, -0.5)), colour_at(vec2(0.5, -0.5)),
                                                colour_at(vec2(-0.5, 0.5)), colour_at(vec2(0.5, 0.5)));
    vec2 slope = vec2(dot(corners, vec4(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4(-1.0, -1.0, 1.0, 1.0)));
    float contrast = length(slope);
    if (contrast < 0.04) return;
    vec2 along = vec2(-slope.y, slope.x) / contrast;
    result.rgb = mix(result.rgb, 0.5 * (colour_at(0.9 * along) + colour_at(-0.9 * along)), 0.65);
}
