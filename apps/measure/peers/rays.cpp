// The rows of rays, against Embree.

#include "embree.hpp"

namespace atrium::measure {
namespace {

constexpr std::array ray_lengths{std::pair("long", infinity), std::pair("2 m", 2.0F)};

/// From the eye of one character to the chest of another.
std::vector<Ray> lines_of_sight(Stage& stage, std::size_t count)
{
    Random random(8);
    std::vector<Ray> rays(count);
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 eye = stage.place(i).eye();
        const Vec3 way = stage.place(random.below(1U << 30U)).at_height(1.3F) - eye;
        rays[i] = {eye, way.normalized(), way.norm()};
    }
    return rays;
}

/// Has Embree pass every surface, and note how far each is.
class Crossings : RTCRayQueryContext {
public:
    Crossings() : RTCRayQueryContext{}
    {
        rtcInitRayQueryContext(this);
        rtcInitIntersectArguments(&closest_);
        rtcInitOccludedArguments(&any_);
        closest_.context = any_.context = this;
        closest_.flags = any_.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
        closest_.filter = any_.filter = [](const RTCFilterFunctionNArguments* found) {
            static_cast<Crossings*>(found->context)
                ->distances_.push_back(RTCRayN_tfar(found->ray, found->N, 0));
            found->valid[0] = 0;
        };
    }
    Crossings(const Crossings&) = delete;
    Crossings& operator=(const Crossings&) = delete;

    std::span<const float> along(RTCScene scene, const Ray& ray, Wanted call)
    {
        distances_.clear();
        RTCRayHit query = embree_ray(ray);
        call == Wanted::any ? rtcOccluded1(scene, &query.ray, &any_)
                            : rtcIntersect1(scene, &query, &closest_);
        std::ranges::sort(distances_);
        return distances_;
    }

private:
    RTCIntersectArguments closest_{};
    RTCOccludedArguments any_{};
    std::vector<float> distances_;
};

/// Counts may differ, since Embree lists a crossing for each triangle that lies there.
bool covers(std::span<const float> some, std::span<const float> others, float tolerance)
{
    return std::ranges::all_of(others, [&](float distance) {
        const auto near = std::ranges::lower_bound(some, distance - tolerance);
        return near != some.end() && *near <= distance + tolerance;
    });
}

void compare_batches(Benchmark& benchmark, Stage& stage, const std::string& work,
                     const std::vector<Ray>& rays, Wanted wanted)
{
    std::vector<float> own;
    std::vector<float> peer;
    benchmark.compare(work, own_batches(stage.own().shooting, rays, wanted, own),
                      embree_batches(stage.peer<EmbreeWorlds>(), rays, wanted, peer));
    compare_distances(benchmark, stage, own, peer);
}

} // namespace

void ray_single_row(Benchmark& benchmark, Stage& stage)
{
    RayShooting& shooting = stage.own().shooting;
    for (const auto& [work, length] : ray_lengths) {
        const std::vector<Ray> rays = stage.rays(benchmark.requests(1), length);
        std::vector<float> own;
        std::vector<float> peer;
        const auto own_turn = [&] {
            return time_rays(rays, own, [&](const Ray& ray) {
                const auto hit = shooting.closest(ray);
                return hit ? hit->distance : infinity;
            });
        };
        const auto peer_turn = [&](const EmbreeWorld& world) -> TimedRun {
            return [&, scene = world.get()] {
                return time_rays(rays, peer,
                                 [&](const Ray& ray) { return embree_closest(scene, ray); });
            };
        };
        benchmark.compare(work, own_turn, stage.peer<EmbreeWorlds>().each(peer_turn));
        compare_distances(benchmark, stage, own, peer);
    }
}

void ray_batch_row(Benchmark& benchmark, Stage& stage)
{
    for (const auto& [work, length] : ray_lengths) {
        compare_batches(benchmark, stage, work, stage.rays(benchmark.requests(1), length),
                        Wanted::closest);
    }
}

void ray_camera_row(Benchmark& benchmark, Stage& stage)
{
    // Each batch is a tile of 1920 by 1080 pixels, and each has a view of its own.
    constexpr int side = 64;
    Random random(9);
    std::vector<Ray> rays;
    for (const View& view : stage.views(benchmark.requests(batch_size / 2))) {
        const auto left = static_cast<int>(random.below(1920 - side));
        const auto top = static_cast<int>(random.below(1080 - side));
        Pinhole(view).add_tile(1080, left, top, side, rays);
    }
    compare_batches(benchmark, stage, "", rays, Wanted::closest);
}

void ray_any_row(Benchmark& benchmark, Stage& stage)
{
    compare_batches(benchmark, stage, "", lines_of_sight(stage, benchmark.requests(1)),
                    Wanted::any);
}

void ray_layers_row(Benchmark& benchmark, Stage& stage)
{
    const EmbreeWorlds embree(stage, RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS);
    const std::vector<Ray> rays = lines_of_sight(stage, benchmark.requests(4));
    RayShooting& shooting = stage.own().shooting;
    Crossings crossings;
    const auto own = timed(rays.size(), [&] {
        for (const Ray& ray : rays) {
            static_cast<void>(shooting.all(ray));
        }
    });
    std::vector<PeerMethod> methods;
    for (const EmbreeWorld& world : embree.worlds) {
        for (const Wanted call : {Wanted::any, Wanted::closest}) {
            const auto turn = timed(rays.size(), [&, call] {
                for (const Ray& ray : rays) {
                    crossings.along(world.get(), ray, call);
                }
            });
            methods.push_back(
                {world.name() + (call == Wanted::any ? ", occlusion" : ", intersection"), turn});
        }
    }
    benchmark.compare("", own, methods);

    const float tolerance = distance_tolerance(stage);
    std::size_t compared = 0;
    const auto differing = std::ranges::count_if(rays, [&](const Ray& ray) {
        std::vector<float> found;
        for (const Hit& hit : shooting.all(ray)) {
            found.push_back(hit.distance);
        }
        compared += std::max<std::size_t>(found.size(), 1);
        const auto theirs = crossings.along(embree.worlds.front().get(), ray, Wanted::any);
        return !covers(found, theirs, tolerance) || !covers(theirs, found, tolerance);
    });
    benchmark.require_agreement(differing, compared, grazing_share);
}

} // namespace atrium::measure
