#include "sim/core/device_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/bad_input.hpp"
#include "sim/core/words.hpp"

namespace talus {

std::size_t best_device(const std::vector<DeviceInfo>& devices, unsigned turn) {
    const auto merit = [](const DeviceInfo& device) {
        return std::pair(device.kind == DeviceKind::gpu, device.compute_units);
    };
    const auto best = merit(*std::ranges::max_element(devices, {}, merit));
    std::vector<std::size_t> equals;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        if (merit(devices[index]) == best) equals.push_back(index);
    }
    return equals[turn % equals.size()];
}

std::size_t named_device(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
    const bool is_index = wanted.find_first_not_of("0123456789") == std::string::npos;
    std::string known;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        const DeviceInfo& device = devices[index];
        const std::string label = lower_case(device.name + "\n" + device.vendor + "\n" + device.platform);
        if (is_index ? wanted == std::to_string(index) : label.find(lower_case(wanted)) != std::string::npos)
            return index;
        known += fmt::format("{}{} ({})", index > 0 ? ", " : "", index, device.name);
    }
    throw BadInput(
        {"--device"}, "there is no OpenCL device " + in_quotes(wanted),
        devices.empty() ? "none was found: install an OpenCL driver, or use --mode host" : "choose from " + known);
}

}  // namespace talus
