// Occlusion culling, against tracing a small picture with Embree to see which objects are in it.

#include <set>

#include "embree.hpp"

namespace atrium::measure {
namespace {

constexpr int picture_width = 256;
constexpr int picture_height = 144;
constexpr std::size_t picture_size = picture_width * picture_height;

std::set<std::uint32_t> objects_seen(const EmbreeWorld& world, std::span<const Ray> rays,
                                     RayShooting& shooting, const std::set<std::uint32_t>& listed)
{
    std::set<std::uint32_t> seen;
    for (const Ray& ray : rays) {
        RTCRayHit query = embree_ray(ray);
        rtcIntersect1(world.get(), &query);
        if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) {
            continue;
        }
        const std::uint32_t number = world.number(query.hit.instID[0], query.hit.instPrimID[0]);
        // Embree's ray can slip between two triangles, so Atrium's must confirm what is missing.
        if (listed.contains(number) || shooting.closest(ray).value_or(Hit{}).user_data == number) {
            seen.insert(number);
        }
    }
    return seen;
}

} // namespace

void occlusion_row(Benchmark& benchmark, Stage& stage)
{
    Stage& furnished = stage.furnished();
    const std::vector<View> views = furnished.views(benchmark.requests(4'000));
    constexpr int side = 16;
    std::vector<Ray> rays;
    for (const View& view : views) {
        for (int top = 0; top < picture_height; top += side) {
            for (int left = 0; left < picture_width; left += side) {
                Pinhole(view).add_tile(picture_height, left, top, side, rays);
            }
        }
    }
    TestWorld& own = furnished.own();
    auto visibility = own.world.query<Visibility>();
    const auto own_turn = timed(views.size(), [&] {
        for (const View& view : views) {
            static_cast<void>(visibility.visible({.view = view, .occlusion = true}));
        }
    });
    const EmbreeWorlds& embree = furnished.peer<EmbreeWorlds>();
    std::vector<float> distances;
    std::vector<PeerMethod> methods = embree_batches(embree, rays, Wanted::closest, distances);
    for (PeerMethod& method : methods) {
        method.turn = [each_ray = method.turn] { return each_ray() * picture_size; };
    }
    benchmark.compare("", own_turn, methods);

    std::size_t in_frustum = 0;
    std::size_t all_listed = 0;
    std::size_t all_seen = 0;
    std::size_t missing = 0;
    for (std::size_t i = 0; i < views.size(); ++i) {
        in_frustum += visibility.visible({.view = views[i]}).size();
        std::set<std::uint32_t> listed;
        for (const ObjectId id : visibility.visible({.view = views[i], .occlusion = true})) {
            listed.insert(own.number(id));
        }
        const std::set<std::uint32_t> seen = objects_seen(
            embree.worlds.front(), std::span(rays).subspan(i * picture_size, picture_size),
            own.shooting, listed);
        all_listed += listed.size();
        all_seen += seen.size();
        missing +=
            std::ranges::count_if(seen, [&](auto number) { return !listed.contains(number); });
    }
    const auto count = static_cast<double>(views.size());
    benchmark.add_figure("in_frustum", in_frustum / count);
    benchmark.add_figure("listed", all_listed / count);
    benchmark.add_figure("seen_by_rays", all_seen / count);
    benchmark.require_agreement(missing, all_seen);
}

} // namespace atrium::measure
