#include <numeric>
#include <set>

#include <measure/scenes.hpp>
#include <measure/timing.hpp>

#include "embree.hpp"

namespace atrium::measure {
namespace {

/// Between two random points each.
std::vector<Ray> random_segments(const Box& bounds, std::size_t count)
{
    std::vector<Ray> rays = random_rays(bounds, 2 * count);
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 way = rays[count + i].origin - rays[i].origin;
        rays[i].direction = way.normalized();
        rays[i].max_distance = way.norm();
    }
    rays.resize(count);
    return rays;
}

/// A square picture 60 degrees wide, whose side is a power of two. Its pixels come in Morton order,
/// so a packet of any size is a tile.
std::vector<Ray> pinhole_rays(const Ray& view, std::uint32_t side)
{
    const Vec3 right = view.direction.cross(Vec3::UnitY()).normalized();
    const Vec3 up = right.cross(view.direction);
    const auto offset = [&](std::uint32_t interleaved) {
        std::uint32_t pixel = 0;
        for (unsigned bit = 0; bit < 16; ++bit) {
            pixel |= (interleaved >> (2 * bit) & 1U) << bit;
        }
        return (static_cast<float>(2 * pixel + 1) / static_cast<float>(side) - 1) / std::sqrt(3.0F);
    };
    std::vector<Ray> rays(std::size_t{side} * side, view);
    for (std::uint32_t i = 0; i < rays.size(); ++i) {
        rays[i].direction = (view.direction + offset(i) * right + offset(i / 2) * up).normalized();
    }
    return rays;
}

/// Of 64 random views, the one that shows the most triangles.
Ray richest_view(RayShooting& shooting, const Box& bounds)
{
    return std::ranges::max(random_rays(bounds, 64), {}, [&](const Ray& view) {
        std::set<std::uint32_t> seen;
        for (const Ray& ray : pinhole_rays(view, 32)) {
            seen.insert(shooting.closest(ray).value_or(Hit{}).triangle);
        }
        return seen.size();
    });
}

/// Has Embree pass every surface, and note how far each is.
struct Crossings : RTCIntersectContext {
    Crossings() : RTCIntersectContext{}
    {
        rtcInitIntersectContext(this);
        filter = [](const RTCFilterFunctionNArguments* found) {
            static_cast<Crossings*>(found->context)
                ->distances.push_back(RTCRayN_tfar(found->ray, found->N, 0));
            found->valid[0] = 0;
        };
    }

    std::span<const float> along(RTCScene scene, const Ray& ray, Wanted call)
    {
        distances.clear();
        RTCRayHit query;
        query.ray = embree_ray(ray);
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        call == Wanted::any ? rtcOccluded1(scene, this, &query.ray)
                            : rtcIntersect1(scene, this, &query);
        std::ranges::sort(distances);
        return distances;
    }

    std::vector<float> distances;
};

class RayRows {
public:
    RayRows(Benchmark& benchmark, const TestScene& scene)
        : contest_(benchmark), scene_(scene), arrays_(scene.mesh)
    {
        world_.add({.mesh = scene.mesh});
        world_.build();
    }

    void single()
    {
        const auto embree = embree_with(RTC_SCENE_FLAG_ROBUST);
        const std::vector<Ray> rays = random_rays(bounds(), contest_.effort().rays);
        const auto own = [&] {
            return time_rays(rays, own_, [&](const Ray& ray) {
                const auto hit = shooting_.closest(ray);
                return hit ? hit->distance : infinity;
            });
        };
        const auto peer = [&] {
            return time_rays(rays, peer_,
                             [&](const Ray& ray) { return embree_closest(embree->get(), ray); });
        };
        contest_.compare("ray_single", scene_.name, own, {{"Embree, robust", peer}});
        compare_distances(contest_, bounds(), own_, peer_);
    }

    void batch()
    {
        in_batches("ray_batch", random_rays(bounds(), contest_.effort().rays), Wanted::closest);
    }

    void camera()
    {
        in_batches("ray_camera", pinhole_rays(richest_view(shooting_, bounds()), 1024),
                   Wanted::closest);
    }

    void any()
    {
        in_batches("ray_any", random_segments(bounds(), contest_.effort().rays), Wanted::any);
    }

    void layers()
    {
        const auto embree = embree_with(RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION);
        const std::vector<Ray> rays = random_segments(bounds(), contest_.effort().rays);
        Crossings crossings;
        const auto own = [&] {
            return time_rays(rays, own_, [&](const Ray& ray) {
                return static_cast<float>(shooting_.all(ray).size());
            });
        };
        const auto peer = [&](Wanted call) {
            return [&, call] {
                return time_rays(rays, peer_, [&](const Ray& ray) {
                    return static_cast<float>(crossings.along(embree->get(), ray, call).size());
                });
            };
        };
        contest_.compare("ray_layers", scene_.name, own,
                         {{"Embree, filtered occlusion", peer(Wanted::any)},
                          {"Embree, filtered intersection", peer(Wanted::closest)}});
        const auto differing = std::ranges::count_if(rays, [&](const Ray& ray) {
            std::vector<float> found;
            for (const Hit& hit : shooting_.all(ray)) {
                found.push_back(hit.distance);
            }
            const auto theirs = crossings.along(embree->get(), ray, Wanted::any);
            return !covers(found, theirs) || !covers(theirs, found);
        });
        contest_.require_agreement(differing, rays.size(), rays.size() / 5'000);
    }

private:
    [[nodiscard]] const Box& bounds() const { return scene_.mesh.bounds(); }

    [[nodiscard]] std::unique_ptr<EmbreeScene> embree_with(RTCSceneFlags flags) const
    {
        auto embree = std::make_unique<EmbreeScene>(device_, flags);
        embree->add(arrays_);
        embree->commit();
        return embree;
    }

    void in_batches(std::string_view name, const std::vector<Ray>& rays, Wanted wanted)
    {
        const auto embree = embree_with(RTC_SCENE_FLAG_NONE);
        contest_.compare(name, scene_.name, own_batches(shooting_, rays, wanted, own_),
                         embree_batches(*embree, rays, wanted, peer_));
        compare_distances(contest_, bounds(), own_, peer_);
    }

    /// Counts may differ, since Embree lists a crossing for each triangle that lies there.
    [[nodiscard]] bool covers(std::span<const float> some, std::span<const float> others) const
    {
        const float tolerance = 1e-5F * bounds().diagonal().norm();
        return std::ranges::all_of(others, [&](float distance) {
            const auto near = std::ranges::lower_bound(some, distance - tolerance);
            return near != some.end() && *near <= distance + tolerance;
        });
    }

    Benchmark& contest_;
    const TestScene& scene_;
    World world_{config_with_threads(1)};
    RayShooting shooting_ = world_.query<RayShooting>();
    EmbreeDevice device_;
    SharedArrays arrays_;
    std::vector<float> own_;
    std::vector<float> peer_;
};

} // namespace

void ray_rows(Benchmark& benchmark, const TestScene& scene)
{
    std::optional<RayRows> rows;
    for (const auto& [name, row] :
         {std::pair("ray_single", &RayRows::single), std::pair("ray_batch", &RayRows::batch),
          std::pair("ray_camera", &RayRows::camera), std::pair("ray_any", &RayRows::any),
          std::pair("ray_layers", &RayRows::layers)}) {
        if (benchmark.wants(name)) {
            std::invoke(row, rows ? *rows : rows.emplace(benchmark, scene));
        }
    }
}

} // namespace atrium::measure
