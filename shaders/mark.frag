#version 330 core
// A bar of an arrow or a streak. It is not lit, and its dark rim sets it off from any matter.
flat in vec4 colour;
in float across;

out vec4 result;

void main() { result = vec4(colour.rgb * (1.1 - 0.75 * smoothstep(0.45, 1.0, abs(across))), 1.0); }
