#version 330 core
// A fluid's surface. Each corner names a vertex, which is a position, a normal and a colour.
uniform usamplerBuffer corners;
uniform samplerBuffer vertices;
uniform mat4 view;
uniform mat4 projection;

out vec3 sight;
out vec3 outward;
flat out vec3 colour;

void main() {
    int first = 3 * int(texelFetch(corners, gl_VertexID).r);
    sight = (view * texelFetch(vertices, first)).xyz;
    outward = (view * texelFetch(vertices, first + 1)).xyz;
    colour = texelFetch(vertices, first + 2).rgb;
    gl_Position = projection * vec4(sight, 1.0);
}
