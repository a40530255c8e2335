#version 330 core
// The far side of a fluid only darkens. The near side tints, and mirrors a sky and a lamp, more so at a glancing angle.
uniform mat4 view;

in vec3 sight;
in vec3 outward;
flat in vec3 colour;
out vec4 result;

void main() {
    vec3 ray = normalize(sight);
    vec3 normal = normalize(outward);
    if (!gl_FrontFacing) {
        result = vec4(0.6 * colour, 0.4);
        return;
    }
    const vec3 light = vec3(-0.37, 0.65, 0.66);
    vec3 mirrored = reflect(ray, normal);
    vec3 sky = mix(vec3(0.2, 0.26, 0.34), vec3(0.86, 0.93, 1.0), smoothstep(-0.2, 0.7, dot(mirrored, view[2].xyz)));
    float mirror = 0.06 + 0.8 * pow(1.0 - min(abs(dot(ray, normal)), 1.0), 3.0);
    float glint = 0.8 * pow(max(dot(mirrored, light), 0.0), 60.0);
    vec3 tint = colour * (0.55 + 0.6 * max(dot(normal, light), 0.0));
    float cover = mix(0.42, 1.0, min(mirror + glint, 1.0));
    result = vec4((0.42 * (1.0 - mirror) * tint + mirror * sky + glint) / cover, cover);
}
