// Where the scene is seen from, and what the clipping planes leave of it.
uniform mat4 view;
uniform mat4 projection;
uniform vec3 shown_low;
uniform vec3 shown_high;

bool is_cut(vec3 place) { return any(lessThan(place, shown_low)) || any(greaterThan(place, shown_high)); }

// The sun's lines of sight are parallel, and the eye's are not.
vec3 sight_of(vec3 point) { return projection[3][3] == 1.0 ? vec3(0.0, 0.0, -1.0) : normalize(point); }

// The point in view space that is `ahead` of the eye at a place in the picture, which runs from 0 to 1.
vec3 point_at(vec2 at, float ahead) {
    return vec3((2.0 * at - 1.0) / vec2(projection[0][0], projection[1][1]), -1.0) * ahead;
}
