#pragma once

#include <array>
#include <string>

#include <atrium/ray_tracer.hpp>

namespace atrium::view {

struct Overlays {
    bool sources = true;
    bool paths = true;
    bool rooms = false;
    bool apertures = false;
    bool reverb = false;
    bool emitters = true;
    bool fields = true;
    bool cells = false;
    bool collisions = false;
};

struct OverlayName {
    /// In the console.
    const char* word;
    const char* title;
    bool Overlays::*shown;
};

inline constexpr std::array<OverlayName, 9> overlay_names{{
    {"sources", "Sources", &Overlays::sources},
    {"paths", "Sound paths", &Overlays::paths},
    {"rooms", "Rooms", &Overlays::rooms},
    {"apertures", "Apertures", &Overlays::apertures},
    {"reverb", "Reverb rays", &Overlays::reverb},
    {"emitters", "Field emitters", &Overlays::emitters},
    {"fields", "Field paint", &Overlays::fields},
    {"cells", "A structure's cells", &Overlays::cells},
    {"collisions", "Collisions", &Overlays::collisions},
}};

inline constexpr float least_plan_metres = 2;
inline constexpr float most_plan_metres = 100'000;
inline constexpr float least_speed = 0.1F;
inline constexpr float most_speed = 1000;

/// What the panels and the console set, and no scene holds.
struct Preferences {
    Overlays overlays;
    /// The structure whose cells are shown. If it is empty, that is the one which answers
    /// RayShooting.
    std::string cells;
    /// Whether architecture that collides is marked, as well as props.
    bool marks_walls = false;

    bool plan = false;
    float plan_metres = 24;
    bool fly = false;
    /// Metres a second.
    float speed = 2.5F;
    float fov = 65;
    bool acoustics = true;

    Colouring colouring = Colouring::natural;
    bool shadows = true;
    bool reflections = true;
    /// Only while standing still.
    bool occlusion = true;
    bool grid = true;
    bool adaptive = true;
    /// The picture's pixels to one of the window's, at most.
    float resolution = 1;

    /// For new walls and voxels.
    std::string material = "brick";
    /// For new sources and fields; empty for a test sound.
    std::string sound;
    /// The one that is painted; empty for the first.
    std::string field;
    float brush = 3;
    float strength = 1;
};

} // namespace atrium::view
