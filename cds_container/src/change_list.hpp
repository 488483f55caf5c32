#pragma once

#include <span>
#include <vector>

#include <atrium/structure.hpp>

namespace atrium::cds {

/// What differs between two frames. It is found once, and given to every structure.
class ChangeList {
public:
    /// The list lasts as long as both frames. If it is known that there are `only_updates`, no
    /// object need be read.
    void find(const Frame& from, const Frame& to, bool only_updates = false);
    /// Ends the list. It keeps its memory only if later frames are likely to need as much.
    void trim(std::size_t object_count);

    [[nodiscard]] bool starts_at(const Frame& frame) const { return from_ == &frame; }
    /// First the removals, and then the rest in the order of their slots.
    [[nodiscard]] std::span<const Change> all() const { return changes_; }
    /// The triangles of the objects that were added or rebuilt.
    [[nodiscard]] std::size_t new_triangles() const;

private:
    const Frame* from_ = nullptr;
    std::vector<Change> changes_;
};

} // namespace atrium::cds
