#version 330 core
// Triangles or lines with a normal and a colour at each vertex.
#include "view.glsl"
uniform samplerBuffer places;  // and the size of the surface's grains, or 0
uniform samplerBuffer normals;
uniform samplerBuffer colours;
uniform vec3 sweep_front;
uniform vec3 sweep_stretch;

out vec4 place;
out vec3 swept;  // where it is drawn
out vec3 point;  // in view space
out vec3 facing;
out vec4 colour;

void main() {
    place = texelFetch(places, gl_VertexID);
    swept = sweep_front + sweep_stretch * (place.xyz - sweep_front);
    point = (view * vec4(swept, 1.0)).xyz;
    facing = mat3(view) * texelFetch(normals, gl_VertexID).xyz;
    colour = texelFetch(colours, gl_VertexID);
    gl_Position = projection * vec4(point, 1.0);
}
