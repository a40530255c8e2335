#version 330 core
// A face whose back is towards the eye stands in front of the flow, and is all but clear.
in vec4 colour;
out vec4 result;

void main() { result = vec4(colour.rgb, gl_FrontFacing ? colour.a : 0.06); }
