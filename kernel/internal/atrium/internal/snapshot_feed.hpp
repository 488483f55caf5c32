#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <memory>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/query.hpp>

namespace atrium {

/// What a Snapshot holds: a frame, and the queries that can be asked of it. It is immutable.
class ATRIUM_API Publication : public std::enable_shared_from_this<Publication> {
public:
    explicit Publication(std::shared_ptr<const Frame> frame) : frame_(std::move(frame)) {}
    Publication(const Publication&) = delete;
    Publication& operator=(const Publication&) = delete;
    virtual ~Publication() = default;

    [[nodiscard]] const Frame& frame() const { return *frame_; }

    [[nodiscard]] virtual bool is_active(std::string_view query_id) const = 0;

    /// Points `query` at this publication, which `self` holds. `prototype` says which prototype the
    /// query was cloned from; if another is bound here, both are replaced. Throws if the query is
    /// not active.
    virtual void attach(std::string_view query_id, const Snapshot& self,
                        std::shared_ptr<const void>& prototype,
                        std::unique_ptr<Query>& query) const = 0;

private:
    std::shared_ptr<const Frame> frame_;
};

/// Hands the latest publication to readers, who never lock, wait or free one.
///
/// The method is read-copy-update with two reader counts. A reader raises a count only for as long
/// as it takes to turn the raw `latest_` pointer into a shared_ptr. New readers all use one of the
/// counts, so the other drains however busy they are, and collect() then swaps their roles.
///
/// The invariant: a replaced publication is freed only after each count has been seen at zero since
/// it was replaced, so that no reader still has the raw pointer, and only when no reader holds a
/// reference.
class ATRIUM_API SnapshotFeed {
public:
    // Any thread may call these two, once something is published.
    [[nodiscard]] Snapshot acquire() const;
    [[nodiscard]] const std::atomic<const Publication*>& latest() const { return latest_; }

    // These two are for one thread at a time.
    void publish(std::shared_ptr<const Publication> publication);
    /// Frees the replaced publications that no reader holds.
    void collect();

private:
    struct RetiredPublication {
        std::shared_ptr<const Publication> publication;
        std::bitset<2> seen_zero;
    };

    // Every query reads this, so it is kept off the cache line in which readers write the counts.
    alignas(platform::cache_line) std::atomic<const Publication*> latest_{nullptr};
    alignas(platform::cache_line) mutable std::array<std::atomic<int>, 2> reader_counts_{};
    std::atomic<std::size_t> active_count_{0};
    std::shared_ptr<const Publication> current_;
    std::vector<RetiredPublication> retired_;
};

} // namespace atrium
