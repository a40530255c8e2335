#version 330 core
// Triangles or lines of one colour.
uniform samplerBuffer corners;
uniform mat4 view;
uniform mat4 projection;

out vec3 place;

void main() {
    place = (view * texelFetch(corners, gl_VertexID)).xyz;
    gl_Position = projection * vec4(place, 1.0);
}
