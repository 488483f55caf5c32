#pragma once

#include <optional>
#include <vector>

#include <atrium/container.hpp>

namespace atrium::cds {

/// Which objects have been edited since the last frame that was published.
class EditLog {
public:
    void note(ObjectId id);
    /// Only the mesh has changed, and only within this box.
    void note_rebuild(ObjectId id, const Box& changed);
    void note_triangles(const Mesh& mesh) { triangles_ += mesh.triangle_count(); }
    void clear();

    /// Whether the work is likely to be worth waking other threads for.
    [[nodiscard]] bool is_heavy() const
    {
        return entries_.size() + triangles_ >= Workers::worth_waking;
    }

    [[nodiscard]] bool empty() const { return entries_.empty(); }

    /// Where the step from one frame to another makes a difference to a store. Neither may be older
    /// than the last published.
    [[nodiscard]] std::vector<Box> changed_boxes(const Frame& from, const Frame& to,
                                                 const Store& store) const;

private:
    struct Entry {
        ObjectId id;
        bool only_rebuilt = true;
        Box rebuilt{};
    };

    Entry& entry(ObjectId id) noexcept;

    std::vector<Entry> entries_;
    /// Stands in for those that there was no memory for. The frames themselves are then compared.
    std::optional<Entry> overflow_;
    std::size_t triangles_ = 0;
    /// By slot, the index of its latest entry. Stale ones are told by the entry's id.
    std::vector<std::uint32_t> latest_entry_;
};

} // namespace atrium::cds
