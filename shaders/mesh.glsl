// What mesh.vert gives to a fragment.
in vec4 place;
in vec3 swept;
in vec3 point;
in vec3 facing;
in vec4 colour;

vec3 near_normal() { return normalize(gl_FrontFacing ? facing : -facing); }
