#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <memory>
#include <vector>

#include <atrium/query.hpp>

namespace atrium {

/// What a Snapshot holds. Immutable.
class ATRIUM_API Publication : public std::enable_shared_from_this<Publication> {
public:
    explicit Publication(std::shared_ptr<const Frame> frame) : frame_(std::move(frame)) {}
    Publication(const Publication&) = delete;
    Publication& operator=(const Publication&) = delete;
    virtual ~Publication() = default;

    [[nodiscard]] const Frame& frame() const { return *frame_; }

    [[nodiscard]] virtual bool is_active(std::string_view query_id) const = 0;

    /// Points `query` at this publication, which `self` holds. It is cloned anew unless `prototype`
    /// shows that it came from the one that is bound here. Throws if the query is not active.
    virtual void attach(std::string_view query_id, const Snapshot& self,
                        std::shared_ptr<const void>& prototype,
                        std::unique_ptr<Query>& query) const = 0;

private:
    std::shared_ptr<const Frame> frame_;
};

/// Hands the latest publication to readers, who never lock, wait or free one.
///
/// A reader counts itself in while it turns the latest pointer into a reference. There are two
/// counts, and new readers use only one, so the other drains however busy they are. A replaced
/// publication is out of reach once each count has been seen at zero.
class ATRIUM_API SnapshotFeed {
public:
    // For any thread, once something is published.
    [[nodiscard]] Snapshot acquire() const;
    [[nodiscard]] const std::atomic<const Publication*>& latest() const { return latest_; }

    // For one thread at a time.
    void publish(std::shared_ptr<const Publication> publication);
    /// Frees the replaced publications that no reader holds.
    void collect();

private:
    struct Retired {
        std::shared_ptr<const Publication> publication;
        std::bitset<2> seen_zero;
    };

    // Each query reads this, so it stays off the cache line that the counts dirty.
    alignas(64) std::atomic<const Publication*> latest_{nullptr};
    alignas(64) mutable std::array<std::atomic<int>, 2> reader_counts_{};
    std::atomic<std::size_t> active_count_{0};
    std::shared_ptr<const Publication> current_;
    std::vector<Retired> retired_;
};

} // namespace atrium
