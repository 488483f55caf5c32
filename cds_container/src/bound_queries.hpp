#pragma once

#include <algorithm>
#include <vector>

#include <atrium/container.hpp>
#include <atrium/internal/snapshot_feed.hpp>

namespace atrium::cds {

/// The container's part of a snapshot: each active query, with the structure and the store version
/// that it answers from. It is immutable, so any thread may read it.
class BoundQueries final : public Publication {
public:
    struct Entry {
        std::shared_ptr<const QueryPrototype> prototype;
        std::shared_ptr<const Traversal> structure{};
        std::shared_ptr<const Store::Version> store{};
        bool has_wishes = false;
    };

    BoundQueries(std::shared_ptr<const Frame> frame, std::vector<Entry> entries)
        : Publication(std::move(frame)), entries_(std::move(entries))
    {
    }

    [[nodiscard]] bool is_active(std::string_view query_id) const override
    {
        return find(query_id) != nullptr;
    }

    void attach(std::string_view query_id, const Snapshot& self,
                std::shared_ptr<const void>& prototype,
                std::unique_ptr<Query>& query) const override
    {
        const Entry* entry = find(query_id);
        if (entry == nullptr) {
            throw Error(std::string(query_id) + " is not active in this snapshot; ask " +
                        "World::query for it once, and then take a new snapshot");
        }
        const QueryInputs inputs{self, entry->structure.get(), entry->store.get(),
                                 entry->has_wishes};
        if (prototype == entry->prototype) {
            entry->prototype->attach(*query, inputs);
            return;
        }
        auto fresh = entry->prototype->clone();
        entry->prototype->attach(*fresh, inputs);
        query = std::move(fresh);
        prototype = entry->prototype;
    }

private:
    [[nodiscard]] const Entry* find(std::string_view query_id) const
    {
        const auto found = std::ranges::find_if(
            entries_, [&](const Entry& entry) { return entry.prototype->id == query_id; });
        return found == entries_.end() ? nullptr : &*found;
    }

    std::vector<Entry> entries_;
};

} // namespace atrium::cds
