// Each sign is first tried in doubles, against a bound on their error, and else summed exactly (Shewchuk 1997).
#include "sim/geometry/collide/exact.hpp"

#include <cfloat>

namespace talus::collide {
namespace {

// A rounded value and what it lacks.
using Split = std::array<double, 2>;

Split split_sum(double a, double b) {
    const double sum = a + b;
    const double part = sum - a;
    return {sum, (a - (sum - part)) + (b - part)};
}

Split split_product(double a, double b) {
    const double product = a * b;
    return {product, std::fma(a, b, -product)};
}

// Parts whose bits do not overlap, from the smallest up.
class ExactSum {
public:
    void add_product(const Split& a, const Split& b, double factor) {
        for (std::size_t k = 0; k < 4 && factor != 0; ++k) {
            for (const double part : split_product(a[k / 2], b[k % 2])) {
                if (part == 0) continue;
                for (const double term : split_product(part, factor)) add(term);
            }
        }
    }

    int sign() const { return count_ == 0 ? 0 : parts_[count_ - 1] > 0 ? 1 : -1; }

private:
    void add(double term) {
        if (term == 0) return;
        std::size_t kept = 0;
        for (std::size_t k = 0; k < count_; ++k) {
            const Split sum = split_sum(term, parts_[k]);
            if (sum[1] != 0) parts_[kept++] = sum[1];
            term = sum[0];
        }
        if (term != 0) parts_[kept++] = term;
        count_ = kept;
    }

    std::array<double, 192> parts_;  // a determinant of three rows has as many terms
    std::size_t count_ = 0;
};

// As seen against an axis.
int turn_of(const Vec3& a, const Vec3& b, const Vec3& c, std::size_t axis) {
    const std::size_t x = (axis + 1) % 3;
    const std::size_t y = (axis + 2) % 3;
    const double left = (b[x] - a[x]) * (c[y] - a[y]);
    const double right = (b[y] - a[y]) * (c[x] - a[x]);
    if (std::abs(left - right) > 2 * DBL_EPSILON * (std::abs(left) + std::abs(right))) return left > right ? 1 : -1;
    if (left == 0 && right == 0) return 0;
    ExactSum sum;
    sum.add_product(split_sum(b[x], -a[x]), split_sum(c[y], -a[y]), 1);
    sum.add_product(split_sum(b[y], -a[y]), split_sum(c[x], -a[x]), -1);
    return sum.sign();
}

// Whether a line through two of the points parts them, as seen against an axis.
bool is_parted_in_view(const Vec3& p, const Vec3& q, const Corners& at, std::size_t axis) {
    if (std::abs(turn_of(p, q, at[0], axis) + turn_of(p, q, at[1], axis) + turn_of(p, q, at[2], axis)) == 3)
        return true;
    const int inside = turn_of(at[0], at[1], at[2], axis);
    for (std::size_t k = 0; k < 3; ++k) {
        const int side = turn_of(at[k], at[(k + 1) % 3], p, axis);
        if (side != 0 && side != inside && side == turn_of(at[k], at[(k + 1) % 3], q, axis)) return true;
    }
    return false;
}

// With the sides of the triangle's plane that the ends are on.
bool meets_from(const Vec3& p, int side_p, const Vec3& q, int side_q, const Corners& at) {
    if (side_p * side_q > 0) return false;
    const auto [least, most] = std::minmax(
        {orientation(p, q, at[0], at[1]), orientation(p, q, at[1], at[2]), orientation(p, q, at[2], at[0])});
    if (side_p != 0 || side_q != 0) return least * most >= 0;
    if (least != 0 || most != 0) return false;
    // All lie in one plane, which one view at least does not see edge on.
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto [low, high] = std::minmax({at[0][axis], at[1][axis], at[2][axis]});
        if (std::min(p[axis], q[axis]) > high || std::max(p[axis], q[axis]) < low || is_parted_in_view(p, q, at, axis))
            return false;
    }
    return true;
}

std::array<int, 3> sides_of(const Corners& points, const Corners& at) {
    return {orientation(at[0], at[1], at[2], points[0]), orientation(at[0], at[1], at[2], points[1]),
            orientation(at[0], at[1], at[2], points[2])};
}

}  // namespace

int orientation(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
    const Vec3 u = b - a;
    const Vec3 v = c - a;
    const Vec3 w = d - a;
    double value = 0;
    double bound = 0;
    for (std::size_t k = 0; k < 3; ++k) {
        const double left = u[(k + 1) % 3] * v[(k + 2) % 3];
        const double right = u[(k + 2) % 3] * v[(k + 1) % 3];
        value += w[k] * (left - right);
        bound += std::abs(w[k]) * (std::abs(left) + std::abs(right));
    }
    if (std::abs(value) > 4 * DBL_EPSILON * bound) return value > 0 ? 1 : -1;
    if (bound == 0 || d == b || d == c || b == c) return 0;
    ExactSum sum;
    for (std::size_t k = 0; k < 3; ++k) {
        const std::size_t i = (k + 1) % 3;
        const std::size_t j = (k + 2) % 3;
        for (const double part : split_sum(d[k], -a[k])) {
            sum.add_product(split_sum(b[i], -a[i]), split_sum(c[j], -a[j]), part);
            sum.add_product(split_sum(b[j], -a[j]), split_sum(c[i], -a[i]), -part);
        }
    }
    return sum.sign();
}

bool are_collinear(const Vec3& a, const Vec3& b, const Vec3& c) {
    return turn_of(a, b, c, 0) == 0 && turn_of(a, b, c, 1) == 0 && turn_of(a, b, c, 2) == 0;
}

bool segment_meets(const Vec3& p, const Vec3& q, const Corners& triangle) {
    const auto& [a, b, c] = triangle;
    return meets_from(p, orientation(a, b, c, p), q, orientation(a, b, c, q), triangle);
}

bool triangles_meet(const Corners& a, const Corners& b) {
    const std::array<int, 3> of_a = sides_of(a, b);
    if (std::abs(of_a[0] + of_a[1] + of_a[2]) == 3) return false;
    const std::array<int, 3> of_b = sides_of(b, a);
    if (std::abs(of_b[0] + of_b[1] + of_b[2]) == 3) return false;
    if (std::ranges::find_first_of(a, b) != a.end()) return true;
    for (std::size_t k = 0; k < 3; ++k) {
        const std::size_t next = (k + 1) % 3;
        if (meets_from(a[k], of_a[k], a[next], of_a[next], b) || meets_from(b[k], of_b[k], b[next], of_b[next], a))
            return true;
    }
    return false;
}

bool faces_cross(const Corners& a, const Triangle& of_a, const Corners& b, const Triangle& of_b) {
    std::size_t shared = 0;
    std::size_t i = 0;  // the sums of the shared corners' places
    std::size_t j = 0;
    for (std::size_t k = 0; k < 9; ++k) {
        if (of_a[k / 3] != of_b[k % 3]) continue;
        ++shared;
        i += k / 3;
        j += k % 3;
    }
    if (shared == 0) return triangles_meet(a, b);
    if (are_collinear(a[0], a[1], a[2]) || are_collinear(b[0], b[1], b[2])) return false;
    if (shared == 1)
        return segment_meets(a[(i + 1) % 3], a[(i + 2) % 3], b) || segment_meets(b[(j + 1) % 3], b[(j + 2) % 3], a);
    if (shared == 3) return true;
    // They share an edge, and cross only if folded flat.
    const Vec3& from = a[(4 - i) % 3];
    const Vec3& to = a[(5 - i) % 3];
    if (orientation(from, to, a[3 - i], b[3 - j]) != 0) return false;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (turn_of(from, to, a[3 - i], axis) * turn_of(from, to, b[3 - j], axis) > 0) return true;
    }
    return false;
}

// Not by Pose's operator, of which the linker may keep a copy with fused products.
Corners moved(const Pose& pose, const Corners& corners) {
    const Vec3& v = pose.rotation.v;
    Corners result{};
    for (std::size_t k = 0; k < 3; ++k) {
        const Vec3& point = corners[k];
        const auto outer = [&](const Vec3& other, std::size_t axis) {
            return v[(axis + 1) % 3] * other[(axis + 2) % 3] - v[(axis + 2) % 3] * other[(axis + 1) % 3];
        };
        Vec3 inner{};
        for (std::size_t axis = 0; axis < 3; ++axis) inner[axis] = outer(point, axis) + point[axis] * pose.rotation.w;
        for (std::size_t axis = 0; axis < 3; ++axis)
            result[k][axis] = point[axis] + 2 * outer(inner, axis) + pose.shift[axis];
    }
    return result;
}

}  // namespace talus::collide
