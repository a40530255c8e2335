#version 330 core
// Summed over a closed surface, this is the length of the line of sight within it, up to what is opaque.
#include "view.glsl"
#include "mesh.glsl"
uniform sampler2D aheads;  // 0 where nothing was drawn

out float result;

void main() {
    float opaque = texelFetch(aheads, ivec2(gl_FragCoord.xy), 0).r;
    float ahead = opaque > 0.0 ? min(-point.z, opaque) : -point.z;
    result = (gl_FrontFacing ? -ahead : ahead) * length(point) / -point.z;
}
