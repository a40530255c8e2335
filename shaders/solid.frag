#version 330 core
// Lit like the spheres. The back of a cloth, and the inside of a cut body, are darker.
in vec3 place;
in vec3 facing;
in vec3 colour;
in float beyond;

layout(location = 0) out vec4 shade;
layout(location = 1) out float depth;

void main() {
    if (beyond > 0.0) discard;
    vec3 normal = normalize(gl_FrontFacing ? facing : -facing);
    float diffuse = 0.42 + 0.12 * normal.y + 0.62 * max(dot(normal, vec3(-0.37, 0.65, 0.66)), 0.0);
    shade = vec4(colour * diffuse * (gl_FrontFacing ? 1.0 : 0.78), 1.0);
    depth = -place.z;
}
