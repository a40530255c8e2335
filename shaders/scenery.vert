#version 330 core
// Walls and lines: a position and a colour for each vertex.
uniform samplerBuffer vertices;
uniform mat4 view;
uniform mat4 projection;

out vec4 colour;

void main() {
    colour = texelFetch(vertices, 2 * gl_VertexID + 1);
    gl_Position = projection * view * vec4(texelFetch(vertices, 2 * gl_VertexID).xyz, 1.0);
}
