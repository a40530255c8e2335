#version 330 core
#include "view.glsl"
#include "mesh.glsl"
uniform float strength;

out vec4 result;

void main() {
    if (is_cut(place.xyz)) discard;
    result = vec4(colour.rgb, colour.a * strength);
}
