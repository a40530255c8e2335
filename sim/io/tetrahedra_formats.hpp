// The readers behind read_tetrahedra(), and the mesh that both build.
#pragma once

#include <functional>
#include <unordered_map>

#include "sim/io/lines.hpp"
#include "sim/io/tetrahedra_file.hpp"

namespace talus {

Tetrahedra read_medit(const std::filesystem::path& path);
Tetrahedra read_gmsh(const std::filesystem::path& path);

// Tetrahedra that name their vertices by any numbers. Refuses what is wrong at the place that `origin` gives.
class NumberedTetrahedra {
public:
    explicit NumberedTetrahedra(std::function<Origin()> origin) : origin_(std::move(origin)) {}

    void add_vertex(std::size_t number, const Vec3& point);
    void add_tetrahedron(const std::array<std::size_t, 4>& numbers);
    Tetrahedra take() { return std::move(read_); }

    std::size_t check_count(std::size_t count, double most, const char* what) const;
    [[noreturn]] void refuse(const std::string& cause, const std::string& remedy = "export the mesh again") const;

private:
    std::function<Origin()> origin_;
    Tetrahedra read_;
    std::unordered_map<std::size_t, std::uint32_t> places_;
};

}  // namespace talus
