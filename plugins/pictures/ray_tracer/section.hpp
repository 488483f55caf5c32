#pragma once

#include <array>
#include <vector>

#include <atrium/camera.hpp>
#include <atrium/occlusion_ray.hpp>

namespace atrium::tracer {

/// The cross-section of a plan: the matter that its plane cuts, in some rows of the picture. One
/// OcclusionRay along each row and each column finds it exactly, and misses no sheet.
class Section {
public:
    enum class Fill : std::uint8_t {
        air,
        rock, ///< Round a level whose faces look inward. Its other floors may be seen through it.
        wall,
        face,
    };
    struct Sample {
        ObjectId object{};
        MaterialId material = 0;
        Fill fill = Fill::air;
    };

    /// `within` is where in each pixel the lines pass.
    void start(int columns, int first_row, int end_row, const Lens::Pixel& within);
    [[nodiscard]] std::size_t line_count() const { return columns_ + rows_; }
    /// Each line may be scanned on another thread.
    void scan(std::size_t line, const Lens& lens, OcclusionRay& occlusion);

    [[nodiscard]] Sample at(int column, int row) const;

private:
    int columns_ = 0;
    int rows_ = 0;
    int first_row_ = 0;
    Lens::Pixel within_;
    /// What the lines along the rows found, and what those along the columns found.
    std::array<std::vector<Sample>, 2> scans_;
};

} // namespace atrium::tracer
