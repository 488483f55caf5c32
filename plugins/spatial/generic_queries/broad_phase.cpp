// The broad phase of collision detection, as a persistent graph of neighbours (a Verlet list).
//
// Problem: to list the pairs whose bounds touch, in order, at a cost that follows what changed.
//
// Method: each object has a proxy with a fat box, which is its bounds with room for the way that it
// is moving. Objects whose fat boxes touch are linked. A diff of the frames tells which objects
// have changed. The structure is searched only around those that have escaped their fat boxes; for
// the others it is enough to test their links again. A pair whose answer has changed is then
// toggled in the ordered list. If too many objects move too fast for that, the structure is asked
// for all pairs at once, and the fat boxes are the bare bounds.
//
// Invariants, after each update:
// - A fat box contains its object's bounds, and exceeds them by at most `thickest_skin_`. So a
//   search that is wider by that much finds the neighbours' fat boxes, though the structure holds
//   only their bounds.
// - Two objects have one link if their fat boxes touch, and none otherwise.
// - A listing has a pair, counting its toggles, exactly if the link has that listing's bit.
//
// Fat boxes affect the cost and never the answer. It runs on the thread that holds the handle.

#include "broad_phase.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/search.hpp>

namespace atrium::generic {
namespace {

/// Once more than one object in this many needs a search, one search for all pairs is faster.
constexpr float objects_per_search = 4;
/// Once more than one object in this many has changed, a pass over all links is faster than
/// following the links of each.
constexpr std::size_t objects_per_change = 4;
/// A handle that is not asked for pairs stops following after this many changes for each object.
constexpr std::size_t max_unasked_changes = 4;

/// The skin is thick enough for at most this many moves like the last, so a slow object has a thin
/// one. An object that would cross it in fewer than the least gets none.
constexpr float most_moves_ahead = 64;
constexpr float least_moves_ahead = 4;

/// How many links lie between a prefetch and its use. It only has to be enough work to
/// hide a cache miss.
constexpr std::size_t prefetch_distance = 16;

/// The size class of a box whose longest side is from 1 to 2 metres.
constexpr int unit_size_class = 32;

std::uint8_t size_class_of(const Extent& box)
{
    const auto bits = std::bit_cast<std::uint32_t>(simd::max_xyz(box.high - box.low)[0]);
    const int exponent = static_cast<int>(bits >> 23U & 255U) - 127;
    return std::clamp(exponent + unit_size_class, 0, 2 * unit_size_class - 1);
}

} // namespace

template <class Visitor>
void BroadPhase::for_each_link(std::uint32_t slot, const Visitor& visit) const
{
    for (End end = proxies_[slot].first; end != no_end;) {
        const Link& link = links_[end / 2];
        const End here = std::exchange(end, link.next[end % 2]);
        visit(here / 2, link.slots[1 - here % 2]);
    }
}

void BroadPhase::follow(const Snapshot& snapshot)
{
    const std::optional<Snapshot> earlier = std::exchange(followed_, snapshot);
    version_ = std::max(version_ + 1, 1U);
    if (!std::exchange(is_usable_, false)) {
        return;
    }
    const Frame& frame = snapshot.frame();
    frame.for_each_change(earlier->frame(), [&](const Object* before, const Object* after) {
        note((after != nullptr ? after : before)->id.slot, after);
    });
    is_usable_ = changed_.size() <= max_unasked_changes * frame.object_count();
}

std::span<const ObjectPair> BroadPhase::list(const Traversal& geometry, LayerMask layers,
                                             const PairTest* test)
{
    ATRIUM_ASSERT(followed_.has_value());
    update(geometry, std::exchange(is_usable_, false));
    const std::size_t listing = listing_for(layers, test != nullptr);
    revise(listing, test);
    const auto pairs = listings_[listing].pairs.apply();
    is_usable_ = true;
    return pairs;
}

/// Brings a slot's proxy up to date with its object, which is null if it has none.
ATRIUM_FLATTEN void BroadPhase::note(std::uint32_t slot, const Object* object)
{
    if (slot >= proxies_.size()) {
        proxies_.resize(slot + 1);
        bounds_.resize(slot + 1);
    }
    Proxy& proxy = proxies_[slot];
    const bool can_collide = object != nullptr && object->layers != 0 && !toolkit::is_air(*object);
    if (proxy.layers != 0 && (!can_collide || proxy.id != object->id)) {
        for_each_link(slot,
                      [&](std::uint32_t link, std::uint32_t /*other*/) { remove_link(link); });
        proxy.layers = 0;
        --proxy_count_;
        --size_counts_[proxy.size_class];
    }
    if (!can_collide) {
        return;
    }
    const Extent earlier = std::exchange(bounds_[slot], Extent::of(object->bounds));
    proxy.version = version_;
    changed_.push_back(slot);
    if (std::exchange(proxy.layers, object->layers) == 0) {
        proxy.id = object->id;
        proxy.order = object->order;
        ++proxy_count_;
        fatten(slot, bounds_[slot]);
    } else if (!fits(slot)) {
        --size_counts_[proxy.size_class];
        fatten(slot, earlier);
    }
}

bool BroadPhase::fits(std::uint32_t slot) const
{
    const simd::Float4 below = bounds_[slot].low - proxies_[slot].fat.low;
    const simd::Float4 above = proxies_[slot].fat.high - bounds_[slot].high;
    return simd::all_xyz((simd::min(below, above) >= 0) &
                         (simd::max(below, above) <= thickest_skin_));
}

/// Gives a proxy a new fat box, for more moves like the one from `earlier`, and counts its size.
void BroadPhase::fatten(std::uint32_t slot, const Extent& earlier)
{
    Proxy& proxy = proxies_[slot];
    if (!std::exchange(proxy.has_escaped, true)) {
        escaped_.push_back(slot);
    }
    proxy.size_class = size_class_of(bounds_[slot]);
    ++size_counts_[proxy.size_class];
    const auto& [low, high] = bounds_[slot];
    const simd::Float4 down = earlier.low - low;
    const simd::Float4 up = high - earlier.high;
    const float step = simd::max_xyz(simd::max(simd::max(down, -down), simd::max(up, -up)))[0];
    // From 0.6 to 1, by Fibonacci hashing, so that objects which start to move together do not all
    // escape in the same frame.
    const float stagger = 1 - 0.4F * 0x1p-32F * static_cast<float>(slot * 0x9E3779B9U);
    const float moves = std::min(skin_ / step, most_moves_ahead) * stagger;
    if (step > 0 && moves >= least_moves_ahead) {
        // A sixth of the skin goes on every side, and two thirds ahead. That leaves no more than
        // the whole skin behind the object by the time that it escapes.
        const simd::Float4 around = simd::Float4{1, 1, 1, 0} * (step * moves / 6);
        const float ahead = moves * 2 / 3;
        proxy.fat = {low - around - simd::max(down, simd::Float4{}) * ahead,
                     high + around + simd::max(up, simd::Float4{}) * ahead};
        thickest_skin_ = std::max(thickest_skin_, skin_);
        if (fits(slot)) {
            // Few objects keep to a straight line for all of those moves.
            searches_expected_ += 2 / moves;
            return;
        }
    }
    proxy.fat = bounds_[slot];
    searches_expected_ += 1;
}

/// The skin is from a quarter to a half of the size of a small object: that which the square root
/// of their number are below. Every search is wider by the skin, and even if those few all find
/// each other in vain, that makes only one visit for each object in the world.
void BroadPhase::choose_skin()
{
    int size_class = 0;
    for (std::size_t smaller = size_counts_[0]; smaller * smaller < proxy_count_;) {
        smaller += size_counts_[++size_class];
    }
    skin_ = std::ldexp(0.5F, size_class - unit_size_class);
}

void BroadPhase::update(const Traversal& geometry, bool is_usable)
{
    if (!is_usable) {
        proxies_.clear();
        proxies_.reserve(geometry.frame().object_count());
        bounds_.reserve(proxies_.capacity());
        proxy_count_ = 0;
        size_counts_ = {};
        geometry.frame().for_each_object(
            [&](const Object& object) { note(object.id.slot, &object); });
    }
    choose_skin();
    if (!is_usable || thickest_skin_ > 2 * skin_ ||
        searches_expected_ * objects_per_search > static_cast<float>(proxy_count_)) {
        link_all(geometry);
    } else {
        for (const std::uint32_t slot : escaped_) {
            link_around(geometry, slot);
        }
    }
    for (Listing& listing : listings_) {
        listing.is_stale =
            listing.is_stale ||
            (listing.changed.size() + changed_.size()) * objects_per_change > proxy_count_;
        if (!listing.is_stale) {
            listing.changed.insert(listing.changed.end(), changed_.begin(), changed_.end());
        }
    }
    changed_.clear();
    escaped_.clear();
    searches_expected_ = 0;
}

void BroadPhase::link_all(const Traversal& geometry)
{
    links_.clear();
    free_links_.clear();
    for (Listing& listing : listings_) {
        listing.pairs.clear();
        listing.is_stale = true;
    }
    for (std::size_t slot = 0; slot < proxies_.size(); ++slot) {
        Proxy& proxy = proxies_[slot];
        proxy.fat = bounds_[slot];
        proxy.first = no_end;
        proxy.has_escaped = false;
    }
    thickest_skin_ = 0;
    found_.clear();
    const auto gather = [&](const Object& a, const Object& b) {
        found_.push_back(a.id.slot);
        found_.push_back(b.id.slot);
        return Visit::more;
    };
    if (!geometry.visit_object_pairs(gather)) {
        for (std::uint32_t slot = 0; slot < proxies_.size(); ++slot) {
            link_around(geometry, slot);
        }
        return;
    }
    // This is a pass of its own because it has no branch to mispredict.
    std::size_t touching = 0;
    for (std::size_t i = 0; i < found_.size(); i += 2) {
        const std::uint32_t a = found_[touching] = found_[i];
        const std::uint32_t b = found_[touching + 1] = found_[i + 1];
        touching += 2 * static_cast<std::size_t>(extents_touch(bounds_[a], bounds_[b]));
    }
    for (std::size_t i = 0; i < touching; i += 2) {
        if (proxies_[found_[i]].layers != 0 && proxies_[found_[i + 1]].layers != 0) {
            add_link(found_[i], found_[i + 1]);
        }
    }
}

/// Gives a slot the links that its fat box calls for.
ATRIUM_FLATTEN void BroadPhase::link_around(const Traversal& geometry, std::uint32_t slot)
{
    Proxy& own = proxies_[slot];
    own.has_escaped = false;
    if (own.layers == 0) {
        return;
    }
    own.is_linked = true;
    for_each_link(slot, [&](std::uint32_t link, std::uint32_t other) {
        if (extents_touch(own.fat, proxies_[other].fat)) {
            proxies_[other].is_linked = true;
        } else {
            remove_link(link);
        }
    });
    const auto& [low, high] = own.fat;
    const Box reach =
        toolkit::grown({Vec3(low[0], low[1], low[2]), Vec3(high[0], high[1], high[2])},
                       Vec3::Constant(thickest_skin_));
    const float rounding = toolkit::magnitudes(reach).maxCoeff() * toolkit::position_margin;
    const Probe probe = Probe::around(toolkit::grown(reach, Vec3::Constant(rounding)));
    found_.clear();
    geometry.visit_objects(probe, [&](const Object& object) {
        found_.push_back(object.id.slot);
        platform::prefetch(&proxies_[object.id.slot]);
        return Visit::more;
    });
    for (const std::uint32_t found : found_) {
        Proxy& other = proxies_[found];
        if (!other.is_linked && other.layers != 0 && extents_touch(own.fat, other.fat)) {
            add_link(slot, found);
            other.is_linked = true;
        }
    }
    own.is_linked = false;
    for_each_link(slot, [&](std::uint32_t /*link*/, std::uint32_t other) {
        proxies_[other].is_linked = false;
    });
}

void BroadPhase::add_link(std::uint32_t one, std::uint32_t other)
{
    std::uint32_t index = links_.size();
    if (free_links_.empty()) {
        links_.emplace_back();
    } else {
        index = free_links_.back();
        free_links_.pop_back();
    }
    const std::array slots{one, other};
    const auto older = static_cast<std::size_t>(proxies_[other].order < proxies_[one].order);
    Link& link = links_[index];
    link = {{slots[older], slots[1 - older]}, {}, {no_end, no_end}, 0};
    for (const End side : {0U, 1U}) {
        const End next = std::exchange(proxies_[link.slots[side]].first, 2 * index + side);
        link.next[side] = next;
        if (next != no_end) {
            links_[next / 2].previous[next % 2] = 2 * index + side;
        }
    }
}

void BroadPhase::remove_link(std::uint32_t index)
{
    Link& link = links_[index];
    while (link.listed != 0) {
        toggle(link, std::countr_zero(link.listed));
    }
    for (const End side : {0U, 1U}) {
        const End next = link.next[side];
        const End previous = link.previous[side];
        End& leading_here = previous == no_end ? proxies_[link.slots[side]].first
                                               : links_[previous / 2].next[previous % 2];
        ATRIUM_ASSERT(leading_here == 2 * index + side);
        leading_here = next;
        if (next != no_end) {
            links_[next / 2].previous[next % 2] = previous;
        }
    }
    link.slots[1] = link.slots[0];
    free_links_.push_back(index);
}

std::size_t BroadPhase::listing_for(LayerMask layers, bool is_tested)
{
    const auto index_of = [&](auto found) -> std::size_t { return found - listings_.begin(); };
    std::size_t index = index_of(std::ranges::find_if(listings_, [&](const Listing& each) {
        return each.layers == layers && each.is_tested == is_tested;
    }));
    if (index == listings_.size()) {
        index = index_of(std::ranges::min_element(listings_, {}, &Listing::asked_at));
        Listing& listing = listings_[index];
        listing.layers = layers;
        listing.is_tested = is_tested;
        listing.is_stale = true;
        listing.pairs.clear();
        for (Link& link : links_) {
            link.listed &= ~(1U << index);
        }
    }
    listings_[index].asked_at = ++calls_;
    return index;
}

/// Toggles each pair whose place in a listing has changed.
ATRIUM_FLATTEN void BroadPhase::revise(std::size_t listing, const PairTest* test)
{
    Listing& revised = listings_[listing];
    const auto revise_link = [&, layers = revised.layers](std::uint32_t index) {
        Link& link = links_[index];
        const Proxy& a = proxies_[link.slots[0]];
        const Proxy& b = proxies_[link.slots[1]];
        bool belongs =
            (layers == all_layers || ((a.layers & layers) != 0 && (b.layers & layers) != 0)) &&
            extents_touch(bounds_[link.slots[0]], bounds_[link.slots[1]]);
        if (test != nullptr && belongs) {
            belongs = (*test)({{a.id, b.id}, {a.version, b.version}, index});
        }
        if (static_cast<std::uint32_t>(belongs) != (link.listed >> listing & 1U)) {
            toggle(link, listing);
        }
    };
    if (revised.is_stale) {
        for (std::uint32_t index = 0; index < links_.size(); ++index) {
            prefetch_ends(links_[std::min(index + prefetch_distance, links_.size() - 1)],
                          test != nullptr);
            if (links_[index].slots[0] != links_[index].slots[1]) {
                revise_link(index);
            }
        }
    } else {
        for (const std::uint32_t slot : revised.changed) {
            for_each_link(slot,
                          [&](std::uint32_t link, std::uint32_t /*other*/) { revise_link(link); });
        }
    }
    revised.is_stale = false;
    revised.changed.clear();
}

void BroadPhase::prefetch_ends(const Link& link, bool with_proxies) const
{
    for (const std::uint32_t slot : link.slots) {
        platform::prefetch(&bounds_[slot]);
        if (with_proxies) {
            platform::prefetch(&proxies_[slot]);
        }
    }
}

void BroadPhase::toggle(Link& link, std::size_t listing)
{
    const Proxy& a = proxies_[link.slots[0]];
    const Proxy& b = proxies_[link.slots[1]];
    listings_[listing].pairs.toggle({a.order, b.order}, {a.id, b.id});
    link.listed ^= 1U << listing;
}

} // namespace atrium::generic
