#pragma once

#include <optional>
#include <vector>

#include <atrium/container.hpp>
#include <atrium/internal/high_water_mark.hpp>

namespace atrium::cds {

/// Records which objects have been edited since the last published frame, so that stores can be
/// told which boxes changed. It has one entry for each object, however often that was edited, and
/// finds it through a sparse set by slot. It is for the writer's thread.
class EditLog {
public:
    /// Records any edit but a rebuild.
    void note(ObjectId id);
    /// Records that the mesh has changed, and only within this box in world space.
    void note_rebuild(ObjectId id, const Box& changed);
    /// Counts a mesh that structures will have to build a tree for.
    void note_triangles(const Mesh& mesh) { triangles_ += mesh.triangle_count(); }
    /// Starts the next frame, and frees the log's memory if the world has shrunk a great deal.
    void clear(std::size_t object_count);

    /// Whether the work is likely to be worth waking other threads for.
    [[nodiscard]] bool is_heavy() const
    {
        return entries_.size() + triangles_ >= Workers::worth_waking;
    }

    [[nodiscard]] bool empty() const { return entries_.empty(); }

    /// The boxes in which the step from one frame to another makes a difference to a store. Neither
    /// frame may be older than the last published one.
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
    /// Stands in for the entries that there was no memory for. If it is set, the log is incomplete,
    /// and changed_boxes() compares the frames themselves.
    std::optional<Entry> overflow_;
    std::size_t triangles_ = 0;
    /// For each slot, the index of its latest entry. It is not reset between frames: an index
    /// counts only if it is in range, and its entry has the same id.
    std::vector<std::uint32_t> latest_entry_;
    HighWaterMark most_entries_;
};

} // namespace atrium::cds
