#include <atrium/container.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/terrain_path.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <sound/path_requests.hpp>
#include <sound/terrain_tracker.hpp>

#include "ground_search.hpp"

// The terrain_path plugin answers TerrainPath: the shortest line between two points that passes
// over the ground and stays in their vertical plane, like a string pulled tight over the hills.
//
// That line is the upper convex hull of the ground in that plane. upper_hull holds the hull, and
// ground_search finds the points that raise it. ground_height gives the height at one place.
//
// Threads: nothing is cached or shared. A handle reads the structure of RayShooting, on the thread
// that asks it.

namespace atrium::sound::terrain {
namespace {

class TerrainPathQuery final : public TerrainPath::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        terrain_.catch_up(inputs.snapshot);
        geometry_.emplace(*inputs.structure, terrain_.heeded());
    }

    TerrainPath::Path taut(const Vec3& from, const Vec3& to, float architecture_beyond) override
    {
        require_in_range(from, "the end of a path");
        require_in_range(to, "the end of a path");
        if (std::isnan(architecture_beyond) || architecture_beyond < 0) {
            throw Error("architecture_beyond must be a number, and not negative");
        }
        points_.assign(1, from);
        if ((terrain_.count() > 0 || architecture_beyond < infinity) &&
            (from.x() != to.x() || from.z() != to.z())) {
            add_corners(from, to, architecture_beyond);
        }
        points_.push_back(to);
        double length = 0;
        for (std::size_t i = 1; i < points_.size(); ++i) {
            length += (points_[i].cast<double>() - points_[i - 1].cast<double>()).norm();
        }
        return {static_cast<float>(length), points_};
    }

    std::optional<float> height(float x, float z) override
    {
        require_in_range({x, 0, z}, "a place on the ground");
        return terrain_.count() > 0 && !terrain_.world_bounds().isEmpty()
                   ? ground_height(*geometry_, terrain_.world_bounds(), x, z)
                   : std::nullopt;
    }

private:
    void add_corners(const Vec3& from, const Vec3& to, float architecture_beyond)
    {
        const VerticalSection section(from, to);
        hull_.reset(from.y(), {section.length, to.y()});
        raise_hull_over_ground(*geometry_, section, terrain_.world_bounds().max().y(),
                               architecture_beyond, hull_);
        // An end that was placed on the ground may have been rounded to just under it.
        const float tolerance = std::max(toolkit::clearance(from), toolkit::clearance(to)) / 4;
        hull_.simplify(tolerance);
        std::span<const UpperHull::Point> corners = hull_.points();
        corners = corners.subspan(corners.front().y > from.y() + tolerance ? 0 : 1);
        corners = corners.first(corners.size() - (corners.back().y > to.y() + tolerance ? 0 : 1));
        for (const UpperHull::Point& corner : corners) {
            points_.push_back(section.place_of(corner));
        }
    }

    TerrainTracker terrain_;
    std::optional<HeededGeometry> geometry_;
    UpperHull hull_;
    std::vector<Vec3> points_;
};

Question read_ends(TerrainPath& paths, Fields& request)
{
    return question(
        [&paths, from = request.required("from").vec3(), to = request.required("to").vec3()] {
            return paths.taut(from, to);
        },
        [](const TerrainPath::Path& path) { return path_answer(path.length, path.points); });
}

class TerrainPathPlugin final : public Plugin {
public:
    TerrainPathPlugin(World& world, Fields& /*settings*/)
    {
        auto& container = world.service<Container>();
        container.add_composed(prototype<TerrainPathQuery>(), {std::string(RayShooting::id)});
        container.add_query_type(make_query_type(read_ends, sample_ends));
    }
};

} // namespace
} // namespace atrium::sound::terrain

ATRIUM_PLUGIN(atrium::sound::terrain::TerrainPathPlugin)
