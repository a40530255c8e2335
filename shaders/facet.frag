#version 330 core
// Flat shading, alike on both sides.
uniform vec4 colour;
uniform float shading;

in vec3 place;
out vec4 result;

void main() {
    float light = 1.0;
    if (shading > 0.0) {
        vec3 normal = normalize(cross(normalize(dFdx(place)), normalize(dFdy(place))));
        light = 0.35 + 0.65 * max(dot(normal, normalize(vec3(-0.3, 0.5, 0.8))), 0.0);
    }
    result = vec4(colour.rgb * light, colour.a);
}
