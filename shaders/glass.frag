#version 330 core
// A see-through wall. A face whose back is towards the eye stands in front of the flow, and is all but clear.
#include "view.glsl"
#include "light.glsl"
#include "mesh.glsl"

out vec4 result;

void main() {
    if (is_cut(place.xyz)) discard;
    vec3 normal = near_normal();
    vec3 sight = normalize(point);
    float sunny = gl_FrontFacing ? sunlit(point, normal) : 1.0;
    float cover = gl_FrontFacing ? colour.a : 0.035;
    result = vec4(for_screen(linear(colour.rgb) * irradiance(normal, sight, sunny, 1.0)),
                  cover + 0.25 * mirrored_share(normal, sight) * (1.0 - cover));
}
