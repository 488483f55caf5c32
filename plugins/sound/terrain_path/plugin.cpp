#include <atrium/container.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/terrain_path.hpp>
#include <sound/path_requests.hpp>
#include <sound/terrain_tracker.hpp>

#include <atrium/detail/require.hpp>

#include "ground_search.hpp"
#include "ground_height.hpp"

namespace atrium::terrain {
namespace {

class TerrainPathQuery final : public TerrainPath::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        geometry_ = inputs.structure;
        watch_.catch_up(inputs.snapshot);
    }

    TerrainPath::Path taut(const Vec3& from, const Vec3& to, float architecture_beyond) override
    {
        require_in_range(from, "the end of a path");
        require_in_range(to, "the end of a path");
        if (std::isnan(architecture_beyond) || architecture_beyond < 0) {
            throw Error("architecture_beyond must be a number, and not negative");
        }
        points_.assign(1, from);
        if ((watch_.count() > 0 || architecture_beyond < infinity) &&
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
        return watch_.count() > 0 && !watch_.reach().isEmpty()
                   ? ground_height(*geometry_, watch_.reach(), x, z)
                   : std::nullopt;
    }

private:
    void add_corners(const Vec3& from, const Vec3& to, float architecture_beyond)
    {
        const Section section(from, to);
        skyline_.reset(from.y(), {section.length, to.y()});
        crawl(*geometry_, section, watch_.reach().max().y(), architecture_beyond, skyline_);
        // An end that was put on the ground may have been rounded to just under it.
        const float tolerance = std::max(toolkit::clearance(from), toolkit::clearance(to)) / 4;
        skyline_.simplify(tolerance);
        std::span<const Skyline::Point> corners = skyline_.points();
        corners = corners.subspan(corners.front().y > from.y() + tolerance ? 0 : 1);
        corners = corners.first(corners.size() - (corners.back().y > to.y() + tolerance ? 0 : 1));
        for (const Skyline::Point& corner : corners) {
            points_.push_back(section.place_of(corner));
        }
    }

    const Traversal* geometry_ = nullptr;
    sound::TerrainWatch watch_;
    Skyline skyline_;
    std::vector<Vec3> points_;
};

Question read_ends(TerrainPath& paths, Fields& request)
{
    return question(
        [&paths, from = request.required("from").vec3(), to = request.required("to").vec3()] {
            return paths.taut(from, to);
        },
        [](const TerrainPath::Path& path) { return sound::path_answer(path.length, path.points); });
}

class TerrainPathPlugin final : public Plugin {
public:
    TerrainPathPlugin(World& world, Fields& /*settings*/)
    {
        auto& container = world.service<Container>();
        container.add_composed(prototype<TerrainPathQuery>(), {std::string(RayShooting::id)});
        container.add_query_type(make_query_type(read_ends, sound::sample_ends));
    }
};

} // namespace
} // namespace atrium::terrain

ATRIUM_PLUGIN(atrium::terrain::TerrainPathPlugin)
