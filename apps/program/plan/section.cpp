// Finds the exact lines of a plan's walls. Seen from above, each upright triangle is a line. It is
// walked in steps of one cell, and a step is kept where the triangle spans the height of the cut.

#include "section.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/material.hpp>

namespace atrium::plan {
namespace {

/// An upright triangle, which from above is a line.
class UprightFace {
public:
    UprightFace(std::array<Vec3, 3> corners, const Vec3& normal)
    {
        const Vec3 along = Vec3(normal.z(), 0, -normal.x()).normalized();
        std::ranges::sort(corners, {}, [&](const Vec3& corner) { return corner.dot(along); });
        start_ = from_above(corners[0]);
        direction_ = from_above(along);
        for (std::size_t i = 0; i < 3; ++i) {
            profile_[i] = {(corners[i] - corners[0]).dot(along), corners[i].y()};
        }
    }

    [[nodiscard]] float length() const { return profile_[2].x(); }
    [[nodiscard]] Point at(float metres) const { return start_ + metres * direction_; }
    [[nodiscard]] Point across() const { return {-direction_.y(), direction_.x()}; }

    /// `metres` lies strictly between the ends.
    [[nodiscard]] bool covers(float metres, float height) const
    {
        const auto edge = [&](const Point& from, const Point& to) {
            return std::lerp(from.y(), to.y(), (metres - from.x()) / (to.x() - from.x()));
        };
        const float one = edge(profile_[0], profile_[2]);
        const float other = metres < profile_[1].x() ? edge(profile_[0], profile_[1])
                                                     : edge(profile_[1], profile_[2]);
        return std::min(one, other) <= height && height <= std::max(one, other);
    }

private:
    Point start_;
    Point direction_;
    /// The corners in order, as metres along the line and height.
    std::array<Point, 3> profile_;
};

class SectionCutter {
public:
    explicit SectionCutter(const FloorPlan& floor_plan)
        : floor_plan_(floor_plan), grid_(floor_plan.grid)
    {
    }

    void add(const std::array<Vec3, 3>& corners, bool air)
    {
        const Vec3 normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        if (!(std::abs(normal.y()) < 0.05F * normal.norm())) {
            return;
        }
        const UprightFace face(corners, normal);
        // Only as much of it as can be in view.
        const float span = grid_.step * static_cast<float>(grid_.columns + grid_.rows);
        const float nearest = (grid_.origin - face.at(0)).dot(face.at(1) - face.at(0));
        const float first = std::max(0.0F, nearest - span);
        const float length = std::min(face.length(), nearest + span) - first;
        if (!(length > grid_.step / 4)) {
            return;
        }
        const int pieces = static_cast<int>(std::ceil(length / grid_.step));
        const auto metres = [&](float piece) {
            return first + length * piece / static_cast<float>(pieces);
        };
        const std::vector<Line>* previous = nullptr;
        for (int piece = 0; piece < pieces; ++piece) {
            const auto begin = static_cast<float>(piece);
            std::vector<Line>* lines = lines_for(face, metres(begin + 0.5F), air);
            if (lines != nullptr) {
                if (lines != previous) {
                    lines->emplace_back(2, grid_.to_cells(face.at(metres(begin))));
                }
                lines->back().back() = grid_.to_cells(face.at(metres(begin + 1)));
            }
            previous = lines;
        }
    }

    Section take() { return std::move(section_); }

private:
    /// Null if the face does not show at this point.
    std::vector<Line>* lines_for(const UprightFace& face, float metres, bool air)
    {
        const int left = grid_.index(face.at(metres) + grid_.step * face.across());
        const int right = grid_.index(face.at(metres) - grid_.step * face.across());
        if (left < 0 || right < 0) {
            return nullptr;
        }
        const Cell& one = floor_plan_.cells[left];
        const Cell& other = floor_plan_.cells[right];
        if (one.fill == Fill::wall && other.fill == Fill::wall) {
            return nullptr;
        }
        const bool both_floors = one.fill == Fill::floor && other.fill == Fill::floor;
        const bool by_one = both_floors ? one.floor > other.floor : one.fill == Fill::floor;
        if (face.covers(metres, by_one ? one.cut : other.cut)) {
            return air ? &section_.borders : &section_.walls;
        }
        const bool drops = both_floors && std::abs(one.floor - other.floor) > 0.04F;
        return drops && !air && face.covers(metres, (one.floor + other.floor) / 2) ? &section_.steps
                                                                                   : nullptr;
    }

    const FloorPlan& floor_plan_;
    const Grid& grid_;
    Section section_;
};

} // namespace

Section cut_section(const Frame& frame, const FloorPlan& floor_plan)
{
    SectionCutter cutter(floor_plan);
    frame.for_each_object([&](const Object& object) {
        if (object.role == Role::prop || (object.role == Role::terrain && !object.mesh.closed())) {
            return;
        }
        for (const auto& part : object.mesh.parts()) {
            for (std::uint32_t triangle = 0; triangle < part->triangles.size(); ++triangle) {
                std::array<Vec3, 3> corners = part->corners(triangle);
                for (Vec3& corner : corners) {
                    corner = object.to_world(corner);
                }
                cutter.add(corners, object.material_of(*part, triangle) == air_material);
            }
        }
    });
    return cutter.take();
}

} // namespace atrium::plan
