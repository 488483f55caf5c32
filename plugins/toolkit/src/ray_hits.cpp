#include <atrium/toolkit/internal/ray_hits.hpp>

#include <algorithm>
#include <bit>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/detail/simd.hpp>

namespace atrium::toolkit {
namespace {

bool is_on_edge(const RayContact& contact)
{
    return std::min({std::abs(contact.weights[0]), std::abs(contact.weights[1]),
                     std::abs(contact.weights[2])}) == 0;
}

/// How far apart two triangles that share an edge may place one crossing of it.
float edge_tolerance(const RayContact& contact)
{
    const Object& object = *contact.which.object;
    const Box bounds = bounds_of(contact.which.mesh->corners(contact.which.triangle));
    return (contact.distance + (object.linear.cwiseAbs() * bounds.sizes()).maxCoeff()) *
           size_margin;
}

bool share_a_corner(const TriangleRef& a, const TriangleRef& b)
{
    const Corners ours = a.mesh->corners(a.triangle);
    return std::ranges::find_first_of(ours, b.mesh->corners(b.triangle)) != ours.end();
}

/// Whether two contacts are one crossing of a surface. `earlier` must be no farther than `later`.
bool same_crossing(const RayContact& earlier, const RayContact& later)
{
    if (earlier.which.object != later.which.object) {
        return false;
    }
    const bool copies = earlier.distance == later.distance && earlier.normal.dot(later.normal) > 0;
    return copies ||
           (is_on_edge(earlier) && is_on_edge(later) && share_a_corner(earlier.which, later.which));
}

} // namespace

void AllContacts::grow()
{
    const std::size_t size = 2 * contacts_.size() + 16;
    order_.resize(size);
    hits_.resize(size);
    contacts_.resize(size);
}

void AllContacts::sort()
{
    const auto before = [](const RayContact* a, const RayContact* b) {
        return a->distance != b->distance ? a->distance < b->distance
                                          : a->which.rank() < b->which.rank();
    };
    constexpr std::size_t few = 32;
    if (count_ > few) {
        for (std::size_t i = 0; i < count_; ++i) {
            order_[i] = &contacts_[i];
        }
        std::sort(order_.begin(), order_.begin() + static_cast<std::ptrdiff_t>(count_), before);
        return;
    }
    // A rank sort: each contact's position is the count of those that are nearer, which takes no
    // branch to find. A positive float's bits sort as it does. The lowest bits are replaced by the
    // index to make the keys distinct, and the insertion sort below corrects for that.
    const auto key = [&](std::size_t i) {
        return static_cast<std::int32_t>(
            (std::bit_cast<std::uint32_t>(contacts_[i].distance) & ~(few - 1)) | i);
    };
    for (std::size_t first = 0; first < count_; first += 4) {
        // Lanes beyond the last repeat it.
        const auto at = [&](std::size_t lane) { return std::min(first + lane, count_ - 1); };
        const simd::Int4 keys{key(at(0)), key(at(1)), key(at(2)), key(at(3))};
        simd::Int4 nearer{};
        for (std::size_t i = 0; i < count_; ++i) {
            nearer -= key(i) < keys;
        }
        ATRIUM_UNROLL(4)
        for (std::size_t lane = 0; lane < 4; ++lane) {
            order_[nearer[lane]] = &contacts_[at(lane)];
        }
    }
    for (std::size_t i = 1; i < count_; ++i) {
        for (std::size_t at = i; at > 0 && before(order_[at], order_[at - 1]); --at) {
            std::swap(order_[at], order_[at - 1]);
        }
    }
}

ATRIUM_FLATTEN std::span<const Hit> AllContacts::describe(const WorldRay& ray)
{
    sort();
    // The contacts that are kept move to the front of `order_`.
    std::size_t kept = 0;
    for (const RayContact* contact : std::span(order_).first(count_)) {
        const float nearest =
            contact->distance - (is_on_edge(*contact) ? edge_tolerance(*contact) : 0);
        bool listed = false;
        for (std::size_t i = kept; i-- > 0 && order_[i]->distance >= nearest && !listed;) {
            listed = same_crossing(*order_[i], *contact);
        }
        if (!listed) {
            order_[kept] = contact;
            contact->describe(ray, hits_[kept++]);
        }
    }
    return {hits_.data(), kept};
}

} // namespace atrium::toolkit
