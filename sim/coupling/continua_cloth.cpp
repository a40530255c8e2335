#include "sim/coupling/continua_cloth.hpp"

#include "scheduler/parallel.hpp"
#include "sim/coupling/cloth_nearness.hpp"

namespace talus {
namespace {

class ClothOnPoints final : public PointPartner {
public:
    ClothOnPoints(ContinuumSolver& continua, const ClothSolver& cloth, std::vector<ClothBall>& balls)
        : continua_(continua),
          scene_(continua.environment().scene),
          span_(continua.environment().clock.seconds_at(continua.period())),
          cloth_(cloth),
          balls_(balls) {}

    void begin_span() override {
        std::vector<PointLoad> loads;
        for (const ClothBall& ball : balls_) {
            if (ball.impulse.force != Vec3{})
                loads.push_back({static_cast<std::uint32_t>(ball.key - first_point_key),
                                 narrowed(ball.impulse.force * (1 / span_))});
        }
        continua_.set_cloth_loads(std::move(loads));
    }

    void end_span() override {
        // A point's radius, and its way in a span and the cloth's, are each a quarter of a cell.
        const double reach = 0.75 * finest_cell(scene_.continua);
        const ClothNearness nearness(cloth_, scene_.world, reach);
        continua_.lend_points(
            [&](const Box& block) {
                return nearness.is_within(scene_.world.wrap(block.centre()), reach + length(block.size()) / 2);
            },
            points_);
        balls_ = collect<ClothBall>(*continua_.environment().executor, "continuum-cloth", points_.size(), 512,
                                    [&](std::uint32_t k, std::vector<ClothBall>& found) {
                                        const Vec3 position = scene_.world.wrap(points_[k].position);
                                        if (nearness.is_within(position, reach))
                                            found.push_back(ball_of(points_[k], position));
                                    });
        std::ranges::sort(balls_, {}, &ClothBall::key);
        balls_ = balls_of_all(continua_.environment().ranks, std::move(balls_));
    }

    std::shared_ptr<const TriangleGrid> sheet() const override {
        if (cloth_.vertices_present() == 0) return nullptr;
        Frame frame = cloth_.frame({.fields = {}});
        return std::make_shared<const TriangleGrid>(Mesh{std::move(frame.positions), std::move(frame.triangles)});
    }

    void serialize(const Archive&) override {
        for (const ClothBall& ball : balls_) {
            require(ball.is_point() && ball.period > 0 && are_sane(ball.position, ball.velocity) &&
                        is_within(ball.radius, 0, finest_cell(scene_.continua)) &&
                        (ball.material == NONE || ball.material < scene_.materials.size()),
                    "solids.point_balls");
        }
    }

private:
    ClothBall ball_of(const LentPoint& point, const Vec3& position) const {
        const Continuum& continuum = scene_.continua[point.continuum];
        const PointSize size = continua_.point_of(point.continuum);
        return {first_point_key + point.id,
                position,
                vec_at(point.velocity.data()),
                {},
                size.radius,
                1 / size.mass,
                0.7 * span_,
                continuum.model == ContinuumModel::fluid ? NONE : static_cast<std::uint32_t>(continuum.material)};
    }

    ContinuumSolver& continua_;
    const Scene& scene_;
    double span_;
    const ClothSolver& cloth_;
    std::vector<ClothBall>& balls_;
    std::vector<LentPoint> points_;
};

}  // namespace

std::unique_ptr<PointPartner> cloth_on_continua(ContinuumSolver& continua, const ClothSolver& cloth,
                                                std::vector<ClothBall>& balls) {
    return std::make_unique<ClothOnPoints>(continua, cloth, balls);
}

}  // namespace talus
