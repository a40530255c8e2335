#include "sim/scene/keys/robot_files.hpp"

#include "sim/io/files.hpp"
#include "sim/io/robot_files.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

struct UrdfFile : File {
    static void read(const Value& value, const Keys& keys, std::filesystem::path& member) {
        member = path_or_shipped(value, keys.reading());
    }
};

}  // namespace

void declare_robot_files(Keys& keys, RobotFiles& robot) {
    keys.required({"urdf", "", "Its [URDF file](robots.md#urdf-files)."}, robot.urdf, UrdfFile{});
    keys.optional({"srdf", "", "An SRDF file, with the pairs of links that never collide.",
                   "[worked out](robots.md#self-collision)"},
                  robot.srdf, File{});
    declare_pose(keys, robot.pose);
    keys.check([&](const Section&) {
        if (keys.reading().files == SceneFiles::skip) return;
        const std::optional<std::string_view> shipped = shipped_mesh(robot.urdf);
        RobotModel model = parse_urdf(shipped ? std::string(*shipped) : read_file(robot.urdf, largest_robot_file),
                                      robot.urdf, keys.reading().notes);
        model.files.push_back(robot.urdf);
        if (robot.srdf) read_srdf(*robot.srdf, model, keys.reading().notes);
        model.links[0].joint.offset = robot.pose;
        robot.model = std::make_shared<const RobotModel>(std::move(model));
    });
}

}  // namespace talus::codec
