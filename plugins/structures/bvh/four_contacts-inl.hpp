// The exact test of four rays, each against a triangle of its own, one to a lane.
//
// LocalRay::intersect is one long chain of dependent operations, which the processor cannot overlap
// with the next. Where many tests are waiting, this runs four in the time of one. It repeats the
// same arithmetic, so its hits are the same bit for bit.
#if defined(ATRIUM_BVH_FOUR_CONTACTS) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_FOUR_CONTACTS
#undef ATRIUM_BVH_FOUR_CONTACTS
#else
#define ATRIUM_BVH_FOUR_CONTACTS
#endif

#include "local_ray-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// A ray, and a triangle that candidate_triangles passes for it.
struct Candidate {
    const LocalRay* ray;
    const TrianglePacket* leaf;
    std::size_t lane;
};

class FourContacts {
public:
    static constexpr std::size_t size = 4;

    /// `at(i)` gives the candidate for each of the four lanes.
    template <class At>
    HWY_INLINE void find(const At& at)
    {
        const std::array<Candidate, size> four{at(0), at(1), at(2), at(3)};
        const auto each = [&](const auto& of) ATRIUM_HWY_LAMBDA {
            return std::array{of(four[0]), of(four[1]), of(four[2]), of(four[3])};
        };
        const auto indices =
            each([](const Candidate& one) HWY_ATTR { return corner_indices(*one.leaf, one.lane); });
        const auto corner = [&](std::size_t i) ATRIUM_HWY_LAMBDA {
            const auto along = [&](std::size_t axis) ATRIUM_HWY_LAMBDA {
                const auto of = [&](std::size_t k) HWY_ATTR {
                    return four[k].leaf->coordinates[axis][indices[k][i]];
                };
                return Float4{of(0), of(1), of(2), of(3)};
            };
            return Points{along(0), along(1), along(2)};
        };
        const std::array corners{corner(0), corner(1), corner(2)};
        find_steps(four, corners);
        find_weights(simd::transposed(
                         each([](const Candidate& one) HWY_ATTR { return one.ray->shear.origin; })),
                     simd::transposed(
                         each([](const Candidate& one) HWY_ATTR { return one.ray->shear.slopes; })),
                     simd::load<Int4>(each([](const Candidate& one) HWY_ATTR {
                                          return one.ray->shear.axes[2];
                                      }).data()),
                     corners);
    }

    /// If not, the lane's other numbers mean nothing, and it needs LocalRay::intersect.
    [[nodiscard]] HWY_INLINE bool is_well_inside(std::size_t i) const { return inside_[i] != 0; }

    [[nodiscard]] HWY_INLINE PlaneHit operator[](std::size_t i) const
    {
        return {{normal_[0][i], normal_[1][i], normal_[2][i]},
                {weights_[0][i], weights_[1][i], weights_[2][i]},
                steps_[i]};
    }

private:
    using Points = std::array<Float4, 3>;

    HWY_INLINE void find_steps(const std::array<Candidate, size>& four,
                               const std::array<Points, 3>& corners)
    {
        const auto edge = [&](std::size_t to, std::size_t axis) ATRIUM_HWY_LAMBDA {
            return precise(corners[to][axis]) - precise(corners[0][axis]);
        };
        Double4 height{};
        Double4 speed{};
        ATRIUM_UNROLL(3)
        for (std::size_t x = 0; x < 3; ++x) {
            const std::size_t y = (x + 1) % 3;
            const std::size_t z = (x + 2) % 3;
            normal_[x] = edge(1, y) * edge(2, z) - edge(1, z) * edge(2, y);
            const auto gather = [&](Double4 LocalRay::*vector) ATRIUM_HWY_LAMBDA {
                return Double4{(four[0].ray->*vector)[x], (four[1].ray->*vector)[x],
                               (four[2].ray->*vector)[x], (four[3].ray->*vector)[x]};
            };
            height += normal_[x] * (precise(corners[0][x]) - gather(&LocalRay::origin));
            speed += normal_[x] * gather(&LocalRay::direction);
        }
        steps_ = height / speed;
    }

    /// The first two arguments are the lanes of the shears, and `depth_axes` are their z axes.
    HWY_INLINE void find_weights(const std::array<Float4, 4>& origins,
                                 const std::array<Float4, 4>& slopes, Int4 depth_axes,
                                 const std::array<Points, 3>& corners)
    {
        const auto project = [&](const Points& corner) ATRIUM_HWY_LAMBDA {
            const auto offset = [&](std::size_t axis) ATRIUM_HWY_LAMBDA {
                const Float4 if_not_z =
                    depth_axes == 0 ? corner[(axis + 1) % 3] : corner[(axis + 2) % 3];
                return (depth_axes == 2 ? corner[axis] : if_not_z) - origins[axis];
            };
            return Points{offset(0) - slopes[0] * offset(2), offset(1) - slopes[1] * offset(2),
                          offset(2)};
        };
        const std::array seen{project(corners[0]), project(corners[1]), project(corners[2])};
        Float4 least = Float4{} + infinity;
        Float4 widths{};
        ATRIUM_UNROLL(3)
        for (std::size_t i = 0; i < 3; ++i) {
            const Points& from = seen[(i + 1) % 3];
            const Points& to = seen[(i + 2) % 3];
            weights_[i] = precise(to[0]) * precise(from[1]) - precise(to[1]) * precise(from[0]);
            least = simd::min(least, magnitude(rounded(weights_[i])));
            widths = simd::max(widths, simd::max(magnitude(to[0]), magnitude(to[1])));
        }
        const Float4 rise = magnitude(seen[1][2] - seen[0][2]) + magnitude(seen[2][2] - seen[0][2]);
        inside_ = least > inside_margins(widths, rise, magnitude(seen[0][2]) + origins[3]);
    }

    std::array<Double4, 3> normal_;
    std::array<Double4, 3> weights_;
    Double4 steps_;
    Int4 inside_;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
