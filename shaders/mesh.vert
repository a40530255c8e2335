#version 330 core
// Triangles or lines with a normal and a colour at each vertex.
#include "view.glsl"
uniform samplerBuffer places;  // and the size of the surface's grains, or 0
uniform samplerBuffer normals;
uniform samplerBuffer colours;

out vec4 place;
out vec3 point;  // in view space
out vec3 facing;
out vec4 colour;

void main() {
    place = texelFetch(places, gl_VertexID);
    point = (view * vec4(place.xyz, 1.0)).xyz;
    facing = mat3(view) * texelFetch(normals, gl_VertexID).xyz;
    colour = texelFetch(colours, gl_VertexID);
    gl_Position = projection * vec4(point, 1.0);
}
