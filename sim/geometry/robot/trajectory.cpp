#include "sim/geometry/robot/trajectory.hpp"

namespace talus {
namespace {

JointValues plus(JointValues values, const JointValues& way, double share) {
    for (std::size_t k = 0; k < values.size(); ++k) values[k] += way[k] * share;
    return values;
}

// The greatest multiple of the way that is within the limits.
double most_along(const JointValues& way, const JointValues& limits) {
    double most = HUGE_VAL;
    for (std::size_t k = 0; k < way.size(); ++k) most = std::min(most, limits[k] / std::abs(way[k]));
    return most;
}

struct Line {
    JointValues way;  // of unit length
    double length;
    double top_speed;
    double acceleration;
};

struct Corner {
    double room = 0;   // the most that its blend may take of each line
    double blend = 0;  // what it takes
    double speed = 0;  // at both its ends
};

// A time of constant acceleration.
struct Phase {
    double start;
    JointValues from;
    JointValues velocity;
    JointValues acceleration;

    JointValues at(double time) const {
        return plus(plus(from, velocity, time - start), acceleration, (time - start) * (time - start) / 2);
    }
};

class Timing {
public:
    Timing(std::vector<JointValues> path, const RobotModel& robot, const JointValues& accelerations, double most_cut)
        : path_(std::move(path)), accelerations_(accelerations), corners_(path_.size()), spans_(path_.size()) {
        JointValues speeds;
        std::ranges::transform(robot.variables, std::back_inserter(speeds), &JointVariable::top_speed);
        for (std::size_t k = 1; k < path_.size(); ++k) {
            JointValues way = plus(path_[k], path_[k - 1], -1);
            const double length = distance_between(path_[k - 1], path_[k]);
            for (double& each : way) each /= length;
            lines_.push_back({way, length, most_along(way, speeds), most_along(way, accelerations)});
            if (k > 1)
                corners_[k - 1].room = std::min(0.4 * std::min(length, lines_[k - 2].length),
                                                4 * most_cut / distance_between(way, lines_[k - 2].way));
        }
    }

    Trajectory sampled() {
        choose_speeds();
        const std::vector<Phase> phases = lay_out();
        Trajectory trajectory;
        std::size_t phase = 0;
        for (std::size_t stop = 0, next = 1; next < path_.size(); ++next) {
            if (corners_[next].room > 0) continue;
            const double from = spans_[stop][0];
            const double duration = spans_[next][0] - from;
            const auto steps = static_cast<std::size_t>(std::clamp(std::ceil(duration / time_between_rows), 2.0, 1e5));
            for (std::size_t k = 0; k < steps; ++k) {
                const double time = trajectory.times.emplace_back(from + duration * static_cast<double>(k) /
                                                                             static_cast<double>(steps));
                while (phase + 1 < phases.size() && phases[phase + 1].start <= time) ++phase;
                trajectory.rows.push_back(k == 0 ? path_[stop] : phases[phase].at(time));
            }
            stop = next;
        }
        trajectory.times.push_back(spans_.back()[0]);
        trajectory.rows.push_back(path_.back());
        return trajectory;
    }

    // False if all were free.
    bool shrink_blocked_blends(const Trajectory& trajectory, const MotionTest& is_free) {
        bool any = false;
        for (std::size_t k = 1; k + 1 < path_.size(); ++k) {
            auto row = static_cast<std::size_t>(std::ranges::upper_bound(trajectory.times, spans_[k][0]) -
                                                trajectory.times.begin());
            for (; corners_[k].room > 0 && trajectory.times[row - 1] < spans_[k][1]; ++row) {
                if (is_free(trajectory.rows[row - 1], trajectory.rows[row])) continue;
                corners_[k].room = spans_[k][1] - spans_[k][0] > time_between_rows ? corners_[k].blend / 2 : 0;
                any = true;
                break;
            }
        }
        return any;
    }

private:
    // A blend that takes b of each line at the speed v has the acceleration v^2 / 2 b, times the change of direction.
    void choose_speeds() {
        for (std::size_t k = 1; k + 1 < path_.size(); ++k) {
            Corner& corner = corners_[k];
            const double turning = turnings_[k] = std::min(
                most_along(plus(lines_[k].way, lines_[k - 1].way, -1), accelerations_), 1e6 * lines_[k].acceleration);
            corner.speed =
                std::min({lines_[k - 1].top_speed, lines_[k].top_speed, std::sqrt(2 * corner.room * turning)});
        }
        // A slower corner needs a shorter blend, which leaves more of its lines to change speed on.
        for (std::size_t k = 0; k < lines_.size(); ++k)
            corners_[k + 1].speed = std::min(corners_[k + 1].speed, reachable(k, k, k + 1));
        for (std::size_t k = lines_.size(); k-- > 0;)
            corners_[k].speed = std::min(corners_[k].speed, reachable(k, k + 1, k));
        for (std::size_t k = 1; k + 1 < path_.size(); ++k) corners_[k].blend = blend_at(k);
    }

    double blend_at(std::size_t corner) const {
        return corners_[corner].speed * corners_[corner].speed / (2 * turnings_[corner]);
    }

    // At one end of a line, from the speed at its other.
    double reachable(std::size_t line, std::size_t from, std::size_t to) const {
        const double acceleration = lines_[line].acceleration;
        const double speed = corners_[from].speed;
        return std::sqrt((speed * speed + 2 * acceleration * (lines_[line].length - blend_at(from))) /
                         (1 + acceleration / turnings_[to]));
    }

    std::vector<Phase> lay_out() {
        std::vector<Phase> phases;
        const JointValues none(path_[0].size());
        double time = 0;
        for (std::size_t k = 0; k < lines_.size(); ++k) {
            const Line& line = lines_[k];
            const Corner& next = corners_[k + 1];
            const double first = corners_[k].speed;
            const double straight = line.length - corners_[k].blend - next.blend;
            const double top = std::min(line.top_speed, std::sqrt(line.acceleration * straight +
                                                                  (first * first + next.speed * next.speed) / 2));
            const double ramps = (2 * top * top - first * first - next.speed * next.speed) / (2 * line.acceleration);
            const auto add = [&](double along, double speed, const JointValues& acceleration, double duration) {
                phases.push_back({time, plus(path_[k], line.way, along), plus(none, line.way, speed), acceleration});
                time += std::max(duration, 0.0);
            };
            const double cruise_from = corners_[k].blend + (top * top - first * first) / (2 * line.acceleration);
            add(corners_[k].blend, first, plus(none, line.way, line.acceleration), (top - first) / line.acceleration);
            add(cruise_from, top, none, (straight - ramps) / top);
            add(cruise_from + straight - ramps, top, plus(none, line.way, -line.acceleration),
                (top - next.speed) / line.acceleration);
            spans_[k + 1][0] = time;
            if (next.speed > 0)
                add(line.length - next.blend, next.speed,
                    plus(none, plus(lines_[k + 1].way, line.way, -1), turnings_[k + 1]), next.speed / turnings_[k + 1]);
            spans_[k + 1][1] = time;
        }
        return phases;
    }

    std::vector<JointValues> path_;
    const JointValues& accelerations_;
    std::vector<Line> lines_;
    std::vector<Corner> corners_;
    std::vector<std::array<double, 2>> spans_;  // of each corner's blend, in time
    std::vector<double> turnings_ =
        std::vector<double>(path_.size(), HUGE_VAL);  // the most acceleration for a change of direction of 1
};

}  // namespace

Trajectory trajectory_along(std::vector<JointValues> path, const RobotModel& robot, const JointValues& accelerations,
                            const MotionTest& is_free, double most_cut) {
    path.erase(std::unique(path.begin(), path.end()), path.end());
    if (path.size() == 1) return {{0}, path};
    Timing timing(std::move(path), robot, accelerations, most_cut);
    Trajectory trajectory = timing.sampled();
    while (timing.shrink_blocked_blends(trajectory, is_free)) trajectory = timing.sampled();
    for (JointValues& row : trajectory.rows) {
        for (std::size_t k = 0; k < row.size(); ++k)
            row[k] = std::clamp(row[k], robot.variables[k].lower, robot.variables[k].upper);
    }
    return trajectory;
}

}  // namespace talus
