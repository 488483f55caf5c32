#pragma once

#include "doors.hpp"
#include "pointer.hpp"
#include "preferences.hpp"
#include "debug_draw.hpp"
#include "walls.hpp"

namespace atrium::view {

enum class Tool : std::uint8_t { select, wall, door, prop, source, dig, place, paint };

struct Selection {
    enum class Kind : std::uint8_t { none, object, source };

    Kind kind = Kind::none;
    std::string name{};
    /// Of the face that was clicked, if that has one of its own.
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

    void press(Senses& senses, const Pointer& pointer);
    void drag(Senses& senses, const Pointer& pointer);
    void release(Senses& senses, const Pointer& pointer);
    /// In place of a release. What a drag has already changed stands.
    void cancel() { stroke_.reset(); }

    void select_source(const std::string& name);
    void delete_selection();
    void turn_selection(float degrees);
    /// The one under the pointer, or else the nearest with "door" or "gate" in its name.
    void toggle_door(Senses& senses, const Pointer& pointer, const Vec3& eye);
    /// A blank one over the whole world. Returns its name.
    std::string add_field();

    /// Swings doors, and lets go of what is no longer there.
    void advance(float dt);
    [[nodiscard]] bool is_busy() const { return doors_.is_swinging(); }
    /// The selection's outline, and what a press or a release would make.
    void sketch(Senses& senses, const std::optional<Pointer>& pointer, Sketch& sketch) const;

private:
    struct Stroke {
        Gesture gesture;
        Lens::Pixel pixel;
        /// In the world, where it began; or for paint, where it has got to.
        Vec3 point;
        /// Of what is dragged, as it was.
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

    void pick(Senses& senses, const Pointer& pointer);
    void grab(const Pointer& pointer, const Vec3& point, const Vec3& position);
    void move_selection(const Pointer& pointer);
    [[nodiscard]] std::optional<Slab> slab_at(Senses& senses, const Pointer& pointer) const;
    void add(const std::string& stem, const Value& keys);
    void add_prop(Senses& senses, const Pointer& pointer);
    void add_source(Senses& senses, const Pointer& pointer);
    [[nodiscard]] std::optional<VoxelPlace> voxel_at(Senses& senses, const Pointer& pointer) const;
    void set_voxel(Senses& senses, const Pointer& pointer);
    void paint(const Vec3& to, bool erases);
    [[nodiscard]] std::string sound_file() const;

    Editor& editor_;
    const Preferences& preferences_;
    Doors doors_;
    std::optional<Stroke> stroke_;
};

} // namespace atrium::view
