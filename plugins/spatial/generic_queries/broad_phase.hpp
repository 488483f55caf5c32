#pragma once

#include <array>
#include <optional>
#include <vector>

#include <atrium/traversal.hpp>

#include "extent.hpp"
#include "ordered_pairs.hpp"

namespace atrium::generic {

/// Two objects whose bounds touch, the older first.
struct NearPair {
    std::array<ObjectId, 2> ids;
    /// A number for each object, which is never 0 and changes whenever the object does.
    std::array<std::uint32_t, 2> versions;
    /// A small number, fit to index a cache. It tends to stay the same while they stay close.
    std::uint32_t index;
};

/// Lists the pairs of objects whose bounding boxes touch, or those of them that pass a further
/// test. It leaves out objects that are on no layer or are wholly of air. The lists are kept from
/// one snapshot to the next, and are revised only around the objects that have changed.
class BroadPhase {
public:
    using PairTest = FunctionRef<bool(const NearPair&)>;

    /// Notes which objects differ in a new snapshot. The search itself waits for list().
    void follow(const Snapshot& snapshot);
    /// Returns the pairs whose objects are both on one of `layers`. `geometry` must belong to the
    /// snapshot that was last followed. `test` is null, or a function of the two objects alone that
    /// is the same in every call.
    [[nodiscard]] std::span<const ObjectPair> list(const Traversal& geometry, LayerMask layers,
                                                   const PairTest* test);

private:
    /// One end of a link: twice the link's index, plus 1 for the end at the newer object.
    using End = std::uint32_t;
    static constexpr End no_end = 0xFFFFFFFF;

    /// What is known of the object in one slot.
    struct alignas(platform::cache_line) Proxy {
        Extent fat{};
        /// It is 0 if the slot has no object that can collide.
        LayerMask layers = 0;
        std::uint32_t version = 0;
        ObjectId id;
        std::uint64_t order = 0;
        /// The head of the list of its links.
        End first = no_end;
        /// Its place in `size_counts_`.
        std::uint8_t size_class = 0;
        bool has_escaped = false;
        /// A scratch mark, which is false between searches.
        bool is_linked = false;
    };

    /// Two objects whose fat boxes touch, the older first. A link that is free has equal slots.
    struct Link {
        std::array<std::uint32_t, 2> slots;
        std::array<End, 2> next;
        std::array<End, 2> previous;
        /// A bit for each listing that has this pair.
        std::uint32_t listed;
    };

    /// The answer to one kind of search.
    struct Listing {
        LayerMask layers = 0;
        bool is_tested = false;
        /// When it was last asked for, as a count of calls. It is 0 if the listing is not in use.
        std::uint64_t asked_at = 0;
        /// Whether every link needs revising. If not, only those of the slots in `changed` do.
        bool is_stale = true;
        std::vector<std::uint32_t> changed;
        OrderedPairs pairs;
    };

    void note(std::uint32_t slot, const Object* object);
    void fatten(std::uint32_t slot, const Extent& earlier);
    [[nodiscard]] bool fits(std::uint32_t slot) const;
    void update(const Traversal& geometry, bool is_usable);
    void choose_skin();
    void link_all(const Traversal& geometry);
    void link_around(const Traversal& geometry, std::uint32_t slot);
    void add_link(std::uint32_t one, std::uint32_t other);
    void remove_link(std::uint32_t index);
    /// Calls `visit(link's index, other slot)` for each link of a slot. It may remove that link.
    template <class Visitor>
    void for_each_link(std::uint32_t slot, const Visitor& visit) const;
    [[nodiscard]] std::size_t listing_for(LayerMask layers, bool is_tested);
    void revise(std::size_t listing, const PairTest* test);
    void prefetch_ends(const Link& link, bool with_proxies) const;
    void toggle(Link& link, std::size_t listing);

    std::optional<Snapshot> followed_;
    /// Whether the proxies match that snapshot. It is false during an update, so that an exception
    /// leads to a fresh start next time.
    bool is_usable_ = false;
    std::uint32_t version_ = 0;
    std::uint64_t calls_ = 0;

    /// Both are by slot. The bounds are apart, since most links need nothing else.
    std::vector<Proxy> proxies_;
    std::vector<Extent> bounds_;
    /// How many proxies are in use, in all and by the binary exponent of their longest side.
    std::size_t proxy_count_ = 0;
    std::array<std::uint32_t, 64> size_counts_{};
    /// The most, in metres, by which a new fat box may exceed the bounds on one side.
    float skin_ = 0;
    /// The most by which any fat box does.
    float thickest_skin_ = 0;

    /// The slots that have changed since the last update, and those whose fat boxes have.
    std::vector<std::uint32_t> changed_;
    std::vector<std::uint32_t> escaped_;
    /// How many searches a frame the escaped objects are expected to need, if they keep moving.
    float searches_expected_ = 0;

    /// The slots that a search has found. They are gathered first, so that their cache misses
    /// overlap.
    std::vector<std::uint32_t> found_;
    std::vector<Link> links_;
    std::vector<std::uint32_t> free_links_;
    /// A search of a further kind replaces the one that has waited longest.
    std::array<Listing, 8> listings_;
};

} // namespace atrium::generic
