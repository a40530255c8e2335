// What an opaque thing leaves at a pixel, to be lit later.
layout(location = 0) out vec4 out_colour;  // and how much of the backdrop it covers
layout(location = 1) out vec4 out_normal;  // and its roughness
layout(location = 2) out float out_ahead;

// The colour's alpha is the roughness.
void write_opaque(vec4 colour, vec3 normal, vec3 point) {
    out_colour = vec4(colour.rgb, 1.0);
    out_normal = vec4(0.5 + 0.5 * normal, colour.a);
    out_ahead = -point.z;
}
