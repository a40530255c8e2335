#version 330 core
// Shades a bar as a rod.
flat in vec3 colour;
in float across;
in float distance;

layout(location = 0) out vec4 shade;
layout(location = 1) out float depth;

void main() {
    shade = vec4(colour * (0.55 + 0.55 * sqrt(max(1.0 - across * across, 0.0))), 1.0);
    depth = distance;
}
