#version 330 core
// One triangle for each sphere, square to the line of sight and just holding its outline. The spheres
// come from buffer textures, which is quicker than instancing so small a shape.
uniform samplerBuffer spheres;  // centre and radius
uniform samplerBuffer colours;
uniform mat4 view;
uniform mat4 projection;
uniform vec4 cut;  // centres on its positive side are hidden
uniform float radius_scale;

flat out vec4 sphere;  // in view space
flat out vec3 colour;
out vec3 sight;

const vec2 corners[3] = vec2[3](vec2(-1.7321, -1.0), vec2(1.7321, -1.0), vec2(0.0, 2.0));

void main() {
    vec4 record = texelFetch(spheres, gl_VertexID / 3);
    colour = texelFetch(colours, gl_VertexID / 3).rgb;
    sphere = vec4((view * vec4(record.xyz, 1.0)).xyz, record.w * radius_scale);
    float distance = length(sphere.xyz);
    vec3 forward = sphere.xyz / distance;
    vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
    float outline = sphere.w * distance * inversesqrt(max(distance * distance - sphere.w * sphere.w, 1e-30));
    vec2 corner = corners[gl_VertexID % 3] * outline;
    sight = sphere.xyz + right * corner.x + cross(right, forward) * corner.y;
    bool hidden = dot(cut, vec4(record.xyz, 1.0)) > 0.0 || distance <= sphere.w;
    gl_Position = hidden ? vec4(2.0, 2.0, 2.0, 1.0) : projection * vec4(sight, 1.0);
}
