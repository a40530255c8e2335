#version 330 core
// A face whose back is towards the eye stands in front of the flow, and is all but clear.
uniform float two_sided;

in vec4 colour;
out vec4 result;

void main() { result = vec4(colour.rgb, gl_FrontFacing || two_sided > 0.0 ? colour.a : 0.06); }
