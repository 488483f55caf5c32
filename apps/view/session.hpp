#pragma once

#include <atrium/collision_highlight.hpp>

#include "cell_overlay.hpp"
#include "field_paint.hpp"
#include "progressive_renderer.hpp"
#include "sound_worker.hpp"
#include "tools.hpp"
#include "walker.hpp"

namespace atrium::view {

/// The keys that are held.
struct Controls {
    /// To the right, upward and forward; each from -1 to 1. On foot, up jumps and down crouches.
    Vec3 move = Vec3::Zero();
    bool runs = false;
};

/// All of the viewer but its window.
class Session {
public:
    /// `log` must outlive it.
    Session(Value config, const std::filesystem::path& file, Output output, Log& log);

    Preferences preferences;
    Editor editor;
    Tools tools{editor, preferences};
    Walker walker;
    /// From the walker to the middle of the plan, until they next move.
    Vec3 pan = Vec3::Zero();
    bool wants_to_close = false;
    /// Told the share of a long command that is done. It may throw, to cancel that.
    std::function<void(double)> show_progress;

    [[nodiscard]] ViewerQueries& queries() { return current().queries; }
    [[nodiscard]] Camera camera() const;

    /// Walks, and has the sound and the world follow. Errors go to the log.
    void step(const Controls& controls, float dt);

    /// Draws a view of this size in the window. Returns whether picture() has changed.
    bool draw(int columns, int rows, const std::optional<Pointer>& pointer);
    /// It may have fewer pixels than the view.
    [[nodiscard]] const Picture& picture() const { return picture_; }
    /// The overlays' labels that are in sight.
    [[nodiscard]] std::span<const DebugDraw::Label> labels() const { return labels_; }
    /// Whether nothing more would change unless the user did something.
    [[nodiscard]] bool is_at_rest();

    void bind(const std::string& query, const std::string& structure);
    /// Asks a query by name, as `atrium query` does.
    [[nodiscard]] Value ask(const std::string& query, const Value& arguments);

    struct Binding {
        std::string query;
        /// Empty if it is not bound.
        std::string structure;
    };
    [[nodiscard]] const std::vector<Binding>& bindings() { return current().bindings; }
    [[nodiscard]] const std::vector<std::string>& structures() { return current().structures; }
    /// Not counting the outside. It is 0 if the rooms are not bound.
    [[nodiscard]] std::size_t room_count() const { return room_count_; }
    /// The paths of the chosen source, the loudest first, while their overlay is shown.
    [[nodiscard]] std::span<const SoundWorker::Path> chosen_paths();

private:
    /// The handles and caches that belong to the editor's present world. A reload replaces them.
    struct WorldState {
        explicit WorldState(World& world);

        ViewerQueries queries;
        CellOverlay cells;
        FieldPaint paint;
        SoundWorker sound;
        std::optional<CollisionHighlight::Marks> marks;
        std::vector<Binding> bindings;
        std::vector<std::string> structures;
    };

    WorldState& current();
    void list_bindings();
    void walk(const Controls& controls, float dt);
    void apply_preferences();
    void watch_rooms();
    /// Changes with each build, and when the rooms catch up if `with_rooms`.
    [[nodiscard]] std::uint64_t world_version(bool with_rooms);
    [[nodiscard]] ProgressiveRenderer::Inputs inputs(int columns, int rows);
    [[nodiscard]] DebugDraw draw_overlays(int columns, int rows,
                                          const std::optional<Pointer>& pointer);
    void draw_sound(DebugDraw& debug);

    std::optional<WorldState> world_state_;
    std::uint64_t loads_ = 0;
    float since_file_check_ = 0;
    std::size_t room_count_ = 0;
    std::uint64_t rooms_hash_ = 0;

    ProgressiveRenderer renderer_;
    std::vector<DebugDraw::Line> lines_;
    bool is_tinted_ = false;
    std::vector<DebugDraw::Label> labels_;
    Picture picture_;
};

} // namespace atrium::view
