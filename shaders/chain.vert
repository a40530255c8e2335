#version 330 core
// A bar between two centres that faces the eye: two triangles for each contact.
uniform samplerBuffer ends;  // two records a bar: an end and the half width, then the other end
uniform samplerBuffer colours;
uniform mat4 view;
uniform mat4 projection;
uniform vec4 cut;

flat out vec3 colour;
out float across;
out float distance;

const vec2 corners[6] = vec2[6](vec2(0, -1), vec2(1, -1), vec2(1, 1), vec2(0, -1), vec2(1, 1), vec2(0, 1));

void main() {
    int bar = gl_VertexID / 6;
    vec4 first = texelFetch(ends, 2 * bar);
    vec3 from = (view * vec4(first.xyz, 1.0)).xyz;
    vec3 to = (view * vec4(texelFetch(ends, 2 * bar + 1).xyz, 1.0)).xyz;
    vec2 corner = corners[gl_VertexID % 6];
    vec3 point = mix(from, to, corner.x) + normalize(cross(to - from, from)) * first.w * corner.y;
    colour = texelFetch(colours, bar).rgb;
    across = corner.y;
    distance = -point.z;
    gl_Position = dot(cut, vec4(first.xyz, 1.0)) > 0.0 ? vec4(2.0, 2.0, 2.0, 1.0) : projection * vec4(point, 1.0);
}
