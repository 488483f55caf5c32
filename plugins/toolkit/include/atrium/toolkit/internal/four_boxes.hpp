#pragma once

// Tests of a probe or a ball against four boxes at once, in the SIMD that every processor has. They
// have ProbeTest's margins, so they pass every padded box in which an exact test could succeed.

#include <bit>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>

namespace atrium::toolkit {

/// Four boxes, one to a lane. An unused lane is inside out, so that nothing touches it.
struct FourBoxes {
    FourBoxes()
    {
        for (std::size_t side = 0; side < sides.size(); ++side) {
            sides[side] = simd::Float4{} + (side % 2 == 0 ? infinity : -infinity);
        }
    }

    /// Gathers the first `count` of these.
    FourBoxes(const std::array<const Box*, 4>& boxes, std::size_t count)
    {
        static_assert(sizeof(Box) == 6 * sizeof(float));
        static constexpr std::array unused{infinity,  infinity,  infinity,
                                           -infinity, -infinity, -infinity};
        // Each box is read as its first four numbers and its last four.
        std::array<simd::Float4, 4> starts;
        std::array<simd::Float4, 4> ends;
        ATRIUM_UNROLL(4)
        for (std::size_t lane = 0; lane < 4; ++lane) {
            const auto* numbers =
                lane < count ? reinterpret_cast<const float*>(boxes[lane]) : unused.data();
            starts[lane] = simd::load<simd::Float4>(numbers);
            ends[lane] = simd::load<simd::Float4>(numbers + 2);
        }
        starts = simd::transposed(starts);
        ends = simd::transposed(ends);
        sides = {starts[0], starts[3], starts[1], ends[2], starts[2], ends[3]};
    }

    /// The padded bounds of a packet's four pairs.
    explicit FourBoxes(const TrianglePacket& packet)
    {
        simd::Float4 longest{};
        ATRIUM_UNROLL(3)
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto at = [&](std::size_t corner) {
                return simd::load<simd::Float4>(&packet.coordinates[axis][4 * corner]);
            };
            sides[2 * axis] = simd::min(simd::min(at(0), at(1)), simd::min(at(2), at(3)));
            sides[2 * axis + 1] = simd::max(simd::max(at(0), at(1)), simd::max(at(2), at(3)));
            longest = simd::max(longest, sides[2 * axis + 1] - sides[2 * axis]);
        }
        ATRIUM_UNROLL(3)
        for (std::size_t low = 0; low < sides.size(); low += 2) {
            const simd::Float4 margin =
                simd::max(-sides[low], sides[low + 1]) * position_margin + longest * size_margin;
            sides[low] -= margin;
            sides[low + 1] += margin;
        }
    }

    [[nodiscard]] Box box(std::size_t lane) const
    {
        return {Vec3(sides[0][lane], sides[2][lane], sides[4][lane]),
                Vec3(sides[1][lane], sides[3][lane], sides[5][lane])};
    }

    void set_box(std::size_t lane, const Box& box)
    {
        for (int axis = 0; axis < 3; ++axis) {
            sides[2 * axis][lane] = box.min()[axis];
            sides[2 * axis + 1][lane] = box.max()[axis];
        }
    }

    /// Low x, high x, low y, and so on.
    std::array<simd::Float4, 6> sides;
};

/// Which of four boxes a search reaches, as one bit for each, and how far off each one is.
struct FourHits {
    simd::Float4 distances;
    unsigned lanes;
};

/// The slab test of a probe. Its distances are those at which the probe enters a box.
class SlabTest {
public:
    /// `probe` must outlive the test. `padding` is added to its half size.
    explicit SlabTest(const Probe& probe, const Vec3& padding = Vec3::Zero())
        : probe_(probe), origin_(simd::to_float4(probe.origin)),
          margin_(simd::max_xyz(simd::max(origin_, -origin_)) * position_margin +
                  simd::to_float4(padding))
    {
        const simd::Float4 direction = simd::to_float4(probe.direction);
        const simd::Float4 speed =
            simd::max(simd::max(direction, -direction), simd::Float4{} + least_speed);
        const simd::Int4 descends = direction < 0;
        inverse_ = 1 / (descends ? -speed : speed);
        near_sides_ = simd::Int4{0, 2, 4, 0} - descends;
        measure();
    }

    /// Catches up with a probe whose half size has shrunk.
    void refresh()
    {
        if (probe_.half_size != half_size_) {
            measure();
        }
    }

    [[nodiscard]] float limit() const { return probe_.limit; }
    /// 1 if the probe travels toward lower coordinates along the axis, and otherwise 0.
    [[nodiscard]] std::size_t descends(std::size_t axis) const { return near_sides_[axis] & 1; }

    /// How far the probe travels until it reaches one plane across an axis, or each of four.
    template <class Planes>
    [[nodiscard]] Planes reaches(std::size_t axis, Planes planes) const
    {
        return (planes - front_[axis]) * inverse_[axis];
    }
    /// How far until it has passed them.
    template <class Planes>
    [[nodiscard]] Planes passes(std::size_t axis, Planes planes) const
    {
        return (planes - back_[axis]) * inverse_[axis];
    }

    [[nodiscard]] FourHits operator()(const FourBoxes& boxes) const
    {
        const auto enters = [&](std::size_t axis) {
            return reaches(axis, boxes.sides[near_sides_[axis]]);
        };
        const auto leaves = [&](std::size_t axis) {
            return passes(axis, boxes.sides[near_sides_[axis] ^ 1]);
        };
        const simd::Float4 enter =
            simd::max(simd::max(enters(0), enters(1)), simd::max(enters(2), simd::Float4{}));
        const simd::Float4 leave = simd::min(simd::min(leaves(0), leaves(1)),
                                             simd::min(leaves(2), simd::Float4{} + limit()));
        return {enter, simd::lane_bits(enter <= leave)};
    }

private:
    void measure()
    {
        half_size_ = probe_.half_size;
        const simd::Float4 reach = simd::min(
            simd::to_float4(half_size_) * (1 + position_margin) + margin_, simd::Float4{} + 1e19F);
        const simd::Float4 lead = inverse_ < 0 ? -reach : reach;
        front_ = origin_ + lead;
        back_ = origin_ - lead;
    }

    const Probe& probe_;
    Vec3 half_size_;
    simd::Float4 origin_;
    simd::Float4 margin_;
    simd::Float4 inverse_;
    simd::Float4 front_;
    simd::Float4 back_;
    simd::Int4 near_sides_;
};

/// The test of a ball that a visitor may shrink. Its distances are squared.
class BallTest {
public:
    /// `radius` must outlive the test.
    BallTest(const Vec3& centre, const float& radius)
        : centre_(centre), radius_(radius), margin_(centre.cwiseAbs().maxCoeff() * position_margin)
    {
        refresh();
    }

    /// Catches up with the radius.
    void refresh()
    {
        const float reach = radius_ * (1 + position_margin) + margin_;
        // Finite, so that an unused lane is beyond it; and normal, since tiny squares round badly.
        limit_ = std::clamp(reach * reach, std::numeric_limits<float>::min(),
                            std::numeric_limits<float>::max());
    }

    [[nodiscard]] float limit() const { return limit_; }

    [[nodiscard]] FourHits operator()(const FourBoxes& boxes) const
    {
        const auto squared_gap = [&](int axis) {
            const simd::Float4 gap = simd::max(simd::max(boxes.sides[2 * axis] - centre_[axis],
                                                         centre_[axis] - boxes.sides[2 * axis + 1]),
                                               simd::Float4{});
            return gap * gap;
        };
        const simd::Float4 squared = squared_gap(0) + squared_gap(1) + squared_gap(2);
        return {squared, simd::lane_bits(squared <= limit_)};
    }

private:
    Vec3 centre_;
    const float& radius_;
    float margin_;
    float limit_ = 0;
};

/// Offers the triangles of those of a packet's pairs whose bounds the probe touches.
inline Visit visit_touched_pairs(const TrianglePacket& packet, std::uint32_t part,
                                 const SlabTest& test, Traversal::TriangleVisitor visit)
{
    std::array<std::uint32_t, TrianglePacket::width> found;
    std::size_t count = 0;
    for (unsigned pairs = test(FourBoxes(packet)).lanes; pairs != 0; pairs &= pairs - 1) {
        for (const std::size_t half : {std::size_t{0}, TrianglePacket::pairs}) {
            const std::uint32_t entry = packet.triangles[half + std::countr_zero(pairs)];
            found[count] = TrianglePacket::triangle_of(entry);
            count += entry != TrianglePacket::no_triangle ? 1 : 0;
        }
    }
    return count == 0 ? Visit::more : visit(part, {found.data(), count});
}

} // namespace atrium::toolkit
