#version 330 core
// Shades a bar as a rod.
#include "view.glsl"
#include "opaque.glsl"

flat in vec4 colour;
flat in vec3 sideways;
in float across;
in vec3 point;

void main() {
    write_opaque(colour, 0.8 * across * sideways - sight_of(point) * sqrt(1.0 - 0.64 * across * across), point);
}
