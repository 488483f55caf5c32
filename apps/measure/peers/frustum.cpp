// The rows of frustum culling, against a SIMD loop over all bounds.

#include <hwy/aligned_allocator.h>

#include <measure/models.hpp>

#include "frustum_loop.hpp"
#include "pairs.hpp"

namespace atrium::measure {
namespace {

struct Plane {
    Vec3 inward;
    float offset;

    [[nodiscard]] float height(const Vec3& point) const { return inward.dot(point) + offset; }
};

std::array<Plane, 5> planes_of(const View& view)
{
    const Pinhole pinhole(view);
    const auto side = [&](const Vec3& edge) {
        const Vec3 inward = (pinhole.forward - edge / edge.squaredNorm()).normalized();
        return Plane{inward, -inward.dot(view.position)};
    };
    return {side(pinhole.right), side(-pinhole.right), side(pinhole.up), side(-pinhole.up),
            Plane{-pinhole.forward, pinhole.forward.dot(view.position) + view.depth}};
}

/// The bounds of a scene's objects, with an array for each of their six numbers.
class BoundsArrays {
public:
    explicit BoundsArrays(const TestScene& scene)
        : count_((scene.props.size() / loop_padding + 1) * loop_padding),
          values_(hwy::AllocateAligned<float>(6 * count_)), numbers_(count_ + loop_padding)
    {
        // The padding is inside out, and so outside every plane.
        Box bounds(Vec3::Constant(max_coordinate), Vec3::Constant(-max_coordinate));
        for (std::size_t i = count_; i-- > 0;) {
            if (i == scene.props.size()) {
                bounds = scene.mesh.bounds();
            } else if (i < scene.props.size()) {
                bounds = bounds_of(scene.props[i], scene.prop_meshes[scene.props[i].mesh].bounds());
            }
            for (int axis = 0; axis < 3; ++axis) {
                values_[axis * count_ + i] = bounds.min()[axis];
                values_[(3 + axis) * count_ + i] = bounds.max()[axis];
            }
        }
    }

    /// The objects whose bounds are within `margin` metres of the inside of every plane, in order.
    std::span<const std::uint32_t> cull(FrustumLoop::Cull loop, const View& view, float margin = 0)
    {
        std::array<LoopPlane, 5> planes{};
        std::ranges::transform(planes_of(view), planes.begin(), [&](const Plane& plane) {
            LoopPlane wide{{}, plane.offset + margin, {}};
            for (int axis = 0; axis < 3; ++axis) {
                wide.normal[axis] = plane.inward[axis];
                wide.corner[axis] = &values_[(plane.inward[axis] > 0 ? 3 + axis : axis) * count_];
            }
            return wide;
        });
        return {numbers_.data(), loop(planes, count_, numbers_.data())};
    }

private:
    std::size_t count_;
    hwy::AlignedFreeUniquePtr<float[]> values_; // NOLINT(modernize-avoid-c-arrays)
    std::vector<std::uint32_t> numbers_;
};

/// The loop lists some props that lie just outside, so their vertices decide.
enum class Verdict : std::uint8_t { in_view, out_of_view, either };

Verdict judge(const TestScene& scene, const Prop& prop, const std::array<Plane, 5>& planes,
              float margin)
{
    unsigned outside_for_all = ~0U;
    for (const Vec3& vertex : scene.prop_meshes[prop.mesh].parts().front()->vertices) {
        const Vec3 point = prop.rotation * vertex + prop.position;
        unsigned outside = 0;
        bool is_inside = true;
        for (const Plane& plane : planes) {
            outside = 2 * outside + (plane.height(point) < -margin ? 1 : 0);
            is_inside = is_inside && plane.height(point) > margin;
        }
        if (is_inside) {
            return Verdict::in_view;
        }
        outside_for_all &= outside;
    }
    return outside_for_all != 0 ? Verdict::out_of_view : Verdict::either;
}

/// Counts the objects that are wrongly listed for one view, or wrongly left out.
std::size_t count_wrong(Stage& stage, BoundsArrays& arrays, const VisibilitySearch& search,
                        std::span<const ObjectId> listed)
{
    const TestScene& scene = stage.scene;
    const float margin = 1e-3F + 1e-5F * stage.reach();
    const std::array<Plane, 5> planes = planes_of(search.view);
    std::vector<bool> is_listed(scene.props.size() + 1);
    for (const ObjectId id : listed) {
        is_listed[stage.own().number(id)] = true;
    }
    std::size_t wrong = listed.size();
    for (const std::uint32_t number :
         arrays.cull(FrustumLoop::best().branchless, search.view, margin)) {
        wrong -= is_listed[number] ? 1 : 0;
        if (number < scene.props.size() && !(is_listed[number] && search.bounds_only)) {
            const Verdict against = is_listed[number] ? Verdict::out_of_view : Verdict::in_view;
            wrong += judge(scene, scene.props[number], planes, margin) == against ? 1 : 0;
        }
    }
    return wrong;
}

void compare_frustums(Benchmark& benchmark, Stage& stage, bool bounds_only, std::size_t count)
{
    const std::vector<View> views = stage.views(count);
    auto visibility = stage.own().world.query<Visibility>();
    BoundsArrays arrays(stage.scene);
    const auto own = timed(count, [&] {
        for (const View& view : views) {
            static_cast<void>(visibility.visible({.view = view, .bounds_only = bounds_only}));
        }
    });
    const auto peer = [&](FrustumLoop::Cull loop) {
        return timed(count, [&, loop] {
            for (const View& view : views) {
                arrays.cull(loop, view);
            }
        });
    };
    const FrustumLoop loops = FrustumLoop::best();
    benchmark.compare(std::to_string(stage.scene.props.size()), own,
                      {{"SIMD loop, branchless", peer(loops.branchless)},
                       {"SIMD loop, skipping", peer(loops.skipping)}});
    std::size_t wrong = 0;
    std::size_t listed = 0;
    for (const View& view : views) {
        const VisibilitySearch search{.view = view, .bounds_only = bounds_only};
        const std::span<const ObjectId> found = visibility.visible(search);
        wrong += count_wrong(stage, arrays, search, found);
        listed += found.size();
    }
    benchmark.add_figure("listed", static_cast<double>(listed) / count);
    benchmark.require_agreement(wrong, listed);
}

} // namespace

void frustum_row(Benchmark& benchmark, Stage& stage)
{
    compare_frustums(benchmark, stage, true, benchmark.requests(200));
    Stage large(heaps_of_props(100'000), stage.options);
    compare_frustums(benchmark, large, true, benchmark.requests(1'000));
}

void frustum_exact_row(Benchmark& benchmark, Stage& stage)
{
    compare_frustums(benchmark, stage, false, benchmark.requests(200));
}

std::string choose_instruction_set(const Options& options)
{
    if (options.avx2) {
        disable_avx512();
    }
    // This is Highway's name for AVX-512.
    const std::string name = FrustumLoop::best().instruction_set;
    if (!name.starts_with("AVX3")) {
        return name;
    }
    if (options.avx2) {
        throw Error("--avx2 cannot apply, since this was compiled for AVX-512 alone");
    }
    return "AVX-512";
}

} // namespace atrium::measure
