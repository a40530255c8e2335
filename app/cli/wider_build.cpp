#include "app/cli/wider_build.hpp"

#include <unistd.h>

#include <filesystem>

namespace talus {

void switch_to_wider_build([[maybe_unused]] char** arguments) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) return;
    std::error_code unknown;
    const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe", unknown);
    if (!unknown) execv((own.parent_path().parent_path() / "libexec/talus/x86-64-v3/talus").c_str(), arguments);
#endif
}

}  // namespace talus
