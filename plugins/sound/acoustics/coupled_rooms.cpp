#include "coupled_rooms.hpp"

#include <algorithm>
#include <functional>

#include <atrium/detail/platform.hpp>

// Solves the steady-state energy balance of coupled rooms, for a source in any of them.
//
// Room i has a diffuse field of irradiance I(i), and is fed the power P(i). With A(i) for its
// absorption and T(i, j) for the area that couples two rooms,
//
//     A(i) I(i) - sum over j of T(i, j) I(j) = P(i).
//
// The matrix is symmetric. So what a listener gets from a source in each room is found by a single
// solution, whose right-hand side is what the listener takes from each room's field.
//
// The method is sparse Gaussian elimination, one room at a time, from the farthest inward. Removing
// a room links its neighbours to each other. Iteration would need hundreds of sweeps among hard
// rooms with wide openings. The back substitution also finds the inverse's entries on the diagonal
// and on the links, by Takahashi's recurrence, since a traced reverb includes what comes back to
// its room.
//
// Invariants: a link leads to a lower rank, and a room's absorption exceeds the sum of its links in
// both directions, so every pivot is positive. A room is eliminated with a bounded number of links.

namespace atrium::sound::acoustics {
namespace {

/// The most links with which a room is eliminated. The least important of any others are shut.
constexpr std::size_t max_links = 24;
/// A link is weak if it takes less than this share of either room's sound. A detour by way of it
/// changes an answer by about that share.
constexpr float least_strong_share = 1e-3F;
/// A source's own room keeps its tail until another's is this many times as strong, or the choice
/// among like rooms would waver.
constexpr float own_room_advantage = 2;

CoupledRoom::Link* find_link(CoupledRoom& from, const CoupledRoom* to)
{
    const auto found = std::ranges::find(from.links, to, &CoupledRoom::Link::to);
    return found != from.links.end() ? &*found : nullptr;
}

} // namespace

void CoupledRoom::Tail::consider(const Tail& other, float factor, const CoupledRoom& own)
{
    const auto strength = [&](const Tail& each) {
        return each.moment * (each.room == &own ? own_room_advantage : 1);
    };
    if (strength(other) * factor > strength(*this)) {
        *this = {other.room, other.moment * factor};
    }
}

void CoupledRoom::link_to(CoupledRoom& nearer, const Spectrum& area)
{
    if (Link* link = find_link(*this, &nearer)) {
        link->area += area;
    } else {
        links.push_back({&nearer, area});
    }
}

std::size_t CoupledRoom::eliminate()
{
    std::size_t work = links.size();
    if (links.size() > max_links) {
        std::ranges::stable_sort(links, std::greater<>(), [](const Link& link) {
            return link.area.maxCoeff() * link.to->estimate;
        });
        for (; links.size() > max_links; links.pop_back()) {
            absorption -= links.back().area;
            links.back().to->absorption -= links.back().area;
        }
    }
    ATRIUM_ASSERT((absorption > 0).all());
    for (Link& link : links) {
        CoupledRoom& nearer = *link.to;
        ATRIUM_ASSERT(nearer.rank < rank);
        link.is_strong = (link.area > least_strong_share * absorption.min(nearer.absorption)).any();
        const Spectrum passed = link.area / absorption;
        nearer.absorption -= passed * link.area;
        nearer.share += passed * share;
        nearer.heard.add(heard, passed);
        if (!link.is_strong) {
            continue;
        }
        work += links.size();
        for (const Link& other : links) {
            if (other.to->rank < nearer.rank) {
                nearer.link_to(*other.to, passed * other.area);
            }
        }
    }
    return work;
}

std::size_t CoupledRoom::substitute()
{
    std::size_t work = links.size();
    for (Link& link : links) {
        share += link.area * link.to->share;
        heard.add(link.to->heard, link.area);
        link.response += link.area * link.to->response;
        if (!link.is_strong) {
            continue;
        }
        work += links.size();
        for (Link& other : links) {
            if (const Link* across = other.is_strong ? find_link(*link.to, other.to) : nullptr) {
                link.response += other.area * across->response;
                other.response += link.area * across->response;
            }
        }
    }
    const Spectrum per_area = absorption.inverse();
    share = rank > 0 ? Spectrum(share * per_area) : Spectrum(Spectrum::Zero());
    heard = {heard.energy * per_area, heard.weighted_direction * per_area[mid_band]};
    response = per_area;
    for (Link& link : links) {
        link.response *= per_area;
        response += link.area * per_area * link.response;
    }

    // The time that sound spends in a room is in proportion to its volume times its irradiance.
    const Tail own{this, rank > 0 ? volume * response[mid_band] * heard.energy[mid_band] : 0};
    tail.consider(own, 1, *this);
    for (const Link& link : links) {
        const auto reaching = [&](const CoupledRoom& room) {
            return link.response[mid_band] / std::max(room.response[mid_band], 1e-30F);
        };
        tail.consider(link.to->tail, reaching(*link.to), *this);
        link.to->tail.consider(own, reaching(*this), *link.to);
    }
    return work;
}

} // namespace atrium::sound::acoustics
