#version 330 core
// Triangles with a normal and a colour at each corner.
uniform samplerBuffer corners;
uniform samplerBuffer normals;
uniform samplerBuffer colours;
uniform mat4 view;
uniform mat4 projection;
uniform vec4 cut;  // points on its positive side are hidden

out vec3 place;
out vec3 facing;
out vec3 colour;
out float beyond;

void main() {
    vec4 corner = texelFetch(corners, gl_VertexID);
    place = (view * corner).xyz;
    facing = mat3(view) * (2.0 * texelFetch(normals, gl_VertexID).xyz - 1.0);
    colour = texelFetch(colours, gl_VertexID).rgb;
    beyond = dot(cut, corner);
    gl_Position = projection * vec4(place, 1.0);
}
