#pragma once

#include "debug_draw.hpp"
#include "doors.hpp"
#include "pointer.hpp"
#include "preferences.hpp"
#include "walls.hpp"

namespace atrium::view {

enum class Tool : std::uint8_t { select, wall, door, prop, source, dig, place, paint };

struct Selection {
    enum class Kind : std::uint8_t { none, object, source };

    Kind kind = Kind::none;
    std::string name{};
    /// The material of the face that was clicked, if that has one of its own.
    std::string face_material{};
};

/// What the mouse and the keys do to a scene.
class Tools {
public:
    Tools(Editor& editor, const Preferences& preferences)
        : editor_(editor), preferences_(preferences)
    {
    }

    Tool tool = Tool::select;
    Selection selection;
    /// The source or field whose paths and bands are shown: the last to have been selected.
    std::string chosen_source;

    // The left button. A press ends whatever had been begun.

    void press(ViewerQueries& queries, const Pointer& pointer);
    void drag(ViewerQueries& queries, const Pointer& pointer);
    void release(ViewerQueries& queries, const Pointer& pointer);
    /// Ends a drag without a release. Whatever it has already changed is kept.
    void cancel() { drag_.reset(); }

    void select_source(const std::string& name);
    void delete_selection();
    void turn_selection(float degrees);
    /// Swings the door under the pointer, or else the nearest with "door" or "gate" in its name.
    void toggle_door(ViewerQueries& queries, const Pointer& pointer, const Vec3& eye);
    /// Adds a blank field over the whole world. Returns its name.
    std::string add_field();

    /// Swings doors, and lets go of what is no longer there.
    void advance(float dt);
    [[nodiscard]] bool is_busy() const { return doors_.is_swinging(); }
    /// The selection's outline, and what a press or a release would make.
    void draw_overlay(ViewerQueries& queries, const std::optional<Pointer>& pointer,
                      DebugDraw& debug) const;

private:
    struct Drag {
        Gesture gesture;
        Lens::Pixel pixel;
        /// In the world, where it began; or for paint, where it has got to.
        Vec3 point;
        /// Where the dragged thing was when the drag began.
        Vec3 position = Vec3::Zero();
        /// From the pointer to `point`, on the screen.
        Lens::Pixel grip = Lens::Pixel::Zero();
        bool has_moved = false;
    };
    struct VoxelPlace {
        const Object* object;
        Eigen::Vector3i voxel;
        float size;
    };

    void pick(ViewerQueries& queries, const Pointer& pointer);
    void grab(const Pointer& pointer, const Vec3& point, const Vec3& position);
    void move_selection(const Pointer& pointer);
    [[nodiscard]] std::optional<Slab> slab_at(ViewerQueries& queries, const Pointer& pointer) const;
    void add(const std::string& stem, const Value& keys);
    void add_prop(ViewerQueries& queries, const Pointer& pointer);
    void add_source(ViewerQueries& queries, const Pointer& pointer);
    [[nodiscard]] std::optional<VoxelPlace> voxel_at(ViewerQueries& queries,
                                                     const Pointer& pointer) const;
    void set_voxel(ViewerQueries& queries, const Pointer& pointer);
    void paint(const Vec3& to, bool erases);
    [[nodiscard]] std::string sound_file() const;

    Editor& editor_;
    const Preferences& preferences_;
    Doors doors_;
    std::optional<Drag> drag_;
};

} // namespace atrium::view
