// The viewer, `atrium view`, without its window, so that tests can drive it. Each frame, the window
// calls step() to move the walker and the sound, and draw() to get a picture.
//
// - Editor owns the scene and its history, and keeps a world in step with it; see editor.cpp.
// - Tools and Console turn the mouse and typed commands into the editor's changes.
// - ProgressiveRenderer ray traces the picture. The overlays add lines and labels to a DebugDraw,
//   which is drawn over it.
// - The `window` folder has everything that needs SDL or Dear ImGui.
//
// All of this runs on the main thread, which is the world's writer. Only SoundWorker, and the
// silent mixer of LiveSources, have threads of their own.

#include "session.hpp"

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include <commands/render.hpp>

#include "overlays.hpp"
#include "palette.hpp"

namespace atrium::view {
namespace {

constexpr float seconds_between_file_checks = 0.2F;
/// Paths are drawn for this many sources: the chosen one, and the loudest others.
constexpr std::size_t most_traced_sources = 6;
/// Samples per pixel, with ambient occlusion. More would give less noise, and keep the processor
/// busy for longer.
constexpr int samples_at_rest = 32;
/// Metres. In a large world, the viewer asks for the rooms that are this near the eye.
constexpr float shown_rooms_radius = 64;
/// Beyond this, finding rooms on brute_force would freeze the window.
constexpr std::size_t most_triangles_for_oracle_rooms = 2000;
/// Metres. In the plan view, the world is cut this far below the eye.
constexpr float cut_below_eye = 0.3F;

} // namespace

Session::WorldState::WorldState(World& world)
    : queries(world), cells(world), sound(world.query<Acoustics>())
{
    // The ray tracer is loaded now, so that it misses no highlight.
    std::ignore = world.service<RayTracer>();
}

Session::Session(Value config, const std::filesystem::path& file, Output output, Log& log)
    : editor(std::move(config), file, output, log)
{
    const Camera start = cli::listeners_camera(editor.live().scene_world(), 0);
    walker.place(start.position);
    walker.face(start.facing);
    // A camera that starts in mid-air, as when it looks at a model, flies so that it does not fall.
    preferences.fly = !queries().rays.any({start.position, -Vec3::UnitY(), 4});
    if (!editor.edited().fields.empty()) {
        preferences.plan_metres = 200;
    }
    step({}, 0);
}

Session::WorldState& Session::current()
{
    if (loads_ != editor.loads()) {
        world_state_.emplace(editor.world());
        loads_ = editor.loads();
        renderer_.reset_timing();
        list_bindings();
    }
    return *world_state_;
}

void Session::list_bindings()
{
    auto& container = editor.world().service<Container>();
    Value survey = container.survey();
    world_state_->structures.clear();
    for (const Value& structure : survey["structures"].entries()) {
        world_state_->structures.push_back(structure.key());
    }
    world_state_->bindings.clear();
    for (const QueryType& type : container.query_types()) {
        Value& query = survey["queries"][type.name];
        if (query["needs"].items().empty()) {
            const std::string structure = text_at(query, "structure");
            world_state_->bindings.push_back({type.name, structure});
            // The query is activated, so that its structure is kept current, and what that costs
            // can be shown.
            if (!structure.empty()) {
                editor.log().attempt([&] { std::ignore = editor.world().query(type.name); });
            }
        }
    }
    world_state_->queries.find_rooms(editor.world());
}

Camera Session::camera() const
{
    if (preferences.plan) {
        return {.position = walker.eye() + pan - Vec3(0, cut_below_eye, 0),
                .plan_metres = preferences.plan_metres};
    }
    return {walker.eye(), walker.facing(), preferences.fov};
}

void Session::step(const Controls& controls, float dt)
{
    Log& log = editor.log();
    if (since_file_check_ += dt; since_file_check_ >= seconds_between_file_checks) {
        since_file_check_ = 0;
        log.attempt([&] { editor.reload_if_changed(); });
    }
    log.attempt([&] { tools.advance(dt); });
    log.attempt([&] { apply_preferences(); });
    walk(controls, dt);

    LiveSources& live_sources = editor.live().live_sources();
    live_sources.audio().set_listener(walker.eye(), walker.facing());
    live_sources.audio().set_bypass(!preferences.acoustics);
    log.attempt([&] { live_sources.advance(dt); });
    watch_rooms();
}

void Session::walk(const Controls& controls, float dt)
{
    const float speed = preferences.speed * (controls.runs ? 3.0F : 1.0F);
    const Vec3& move = controls.move;
    if (preferences.fly) {
        const Vec3 ahead = preferences.plan ? walker.forward() : walker.facing();
        const Vec3 way = walker.right() * move.x() + Vec3::UnitY() * move.y() + ahead * move.z();
        if (!way.isZero(0)) {
            walker.fly(way.normalized() * 2 * speed * dt);
        }
    } else {
        const Vec3 way = walker.right() * move.x() + walker.forward() * move.z();
        walker.walk(queries().collision, way.normalized() * speed, move.y(), dt);
    }
    if (!move.isZero(0)) {
        pan *= std::exp(-6 * dt);
    }
}

void Session::apply_preferences()
{
    using Marks = CollisionHighlight::Marks;
    CellOverlay& cells = current().cells;
    World& world = editor.world();
    auto& highlight = world.service<CollisionHighlight>();
    const Marks shown = preferences.marks_walls ? Marks::all : Marks::props;
    if (const Marks marks = preferences.overlays.collisions ? shown : Marks::none;
        std::exchange(current().marks, marks) != marks) {
        highlight.mark(marks);
        world.build();
    }

    // While the cells are hidden, no extra structure is kept current for them.
    const bool has_own = preferences.overlays.cells && !preferences.cells.empty();
    const std::string wanted =
        has_own ? preferences.cells
                : std::ranges::find(bindings(), "RayShooting", &Binding::query)->structure;
    if (wanted != cells.chosen()) {
        const std::string asked = std::exchange(preferences.cells, {});
        cells.choose(wanted);
        preferences.cells = asked;
    }
}

void Session::watch_rooms()
{
    std::optional<RegionLookup>& rooms = queries().rooms;
    if (rooms) {
        rooms->request(walker.eye(), shown_rooms_radius);
    }
    std::size_t count = 0;
    std::size_t hash = 0;
    for (const Region& room : rooms ? rooms->known() : std::span<const Region>()) {
        count += room.outside ? 0 : 1;
        boost::hash_combine(hash, room.id);
        boost::hash_combine(hash, room.volume + room.area);
    }
    rooms_hash_ = hash;
    if (std::exchange(room_count_, count) != count) {
        editor.log().say(count == 1 ? "There is 1 room" : fmt::format("There are {} rooms", count));
    }
}

std::uint64_t Session::world_version(bool with_rooms)
{
    std::size_t hash = with_rooms ? rooms_hash_ : 0;
    boost::hash_combine(hash, editor.loads());
    const Snapshot latest = editor.world().snapshot();
    boost::hash_combine(hash, latest.frame().number());
    return hash;
}

ProgressiveRenderer::Inputs Session::inputs(int columns, int rows)
{
    Colouring colouring = preferences.colouring;
    if (colouring == Colouring::natural && preferences.overlays.rooms) {
        colouring = Colouring::room;
    }
    if (colouring == Colouring::room && !queries().rooms) {
        colouring = Colouring::natural;
    }
    const auto scaled = [&](int side) {
        return std::clamp(static_cast<int>(static_cast<float>(side) * preferences.resolution), 1,
                          Picture::max_side);
    };
    return {
        camera(),
        {.colouring = colouring,
         .shadows = preferences.shadows,
         .reflections = preferences.reflections,
         .occlusion_rays = preferences.occlusion ? 2 : 0,
         .grid = preferences.grid,
         .samples = preferences.occlusion && colouring != Colouring::nodes ? samples_at_rest : 6},
        scaled(columns),
        scaled(rows),
        preferences.adaptive,
        world_version(colouring == Colouring::room)};
}

bool Session::draw(int columns, int rows, const std::optional<Pointer>& pointer)
{
    auto& tracer = editor.world().service<RayTracer>();
    bool changed = renderer_.render_frame(
        inputs(columns, rows),
        [&](const Camera& view, const RenderSettings& settings, Picture& picture) {
            const auto start = std::chrono::steady_clock::now();
            tracer.render(view, settings, picture);
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        });
    const Picture& plain = renderer_.picture();
    const Lens lens(camera(), plain.columns, plain.rows);

    DebugDraw drawn = draw_overlays(columns, rows, pointer);
    std::erase_if(drawn.labels, [&](const DebugDraw::Label& label) {
        return (!lens.is_plan() && lens.depth_of(label.point) < 0.3F) ||
               (!label.shows_through_walls && is_hidden(label.point, lens, plain));
    });
    labels_ = std::move(drawn.labels);
    changed = changed || drawn.lines != lines_ || is_tinted_ != preferences.overlays.fields;
    if (changed) {
        lines_ = std::move(drawn.lines);
        is_tinted_ = preferences.overlays.fields;
        picture_ = plain;
        if (is_tinted_) {
            current().paint.tint(queries().ambience, lens, picture_);
        }
        draw_lines(lines_, lens, static_cast<float>(plain.rows) / static_cast<float>(rows),
                   picture_);
    }
    return changed;
}

DebugDraw Session::draw_overlays(int columns, int rows, const std::optional<Pointer>& pointer)
{
    const Overlays& shown = preferences.overlays;
    DebugDraw drawn;
    if (shown.cells && !current().cells.chosen().empty()) {
        current().cells.draw(camera(), columns, rows, drawn);
    }
    editor.log().attempt([&] { draw_sound(drawn); });
    if (shown.emitters) {
        draw_emitters(queries(), walker.eye(), drawn);
    }
    if (shown.rooms && queries().rooms) {
        draw_rooms(queries(), camera(), drawn);
    }
    if (shown.apertures && queries().rooms) {
        draw_apertures(queries(), walker.eye(), camera(), drawn);
    }
    tools.draw_overlay(queries(), pointer, drawn);
    if (preferences.plan) {
        draw_listener(walker, camera(), drawn);
    }
    return drawn;
}

void Session::draw_sound(DebugDraw& debug)
{
    const LiveSources& live_sources = editor.live().live_sources();
    std::vector<std::pair<float, const std::pair<const LiveSources::Key, LiveSources::LiveSource>*>>
        loudest;
    for (const auto& entry : live_sources.all()) {
        const auto& [key, player] = entry;
        const SourceState state = live_sources.audio().state(player.id);
        const float level_db =
            player.settings.gain_db - state.heard.loss_db[1] -
            20 * std::log10(1 + (live_sources.position_of(player) - walker.eye()).norm());
        if (!key.is_field) {
            const float others_rank = state.has_voice ? level_db : -infinity;
            loudest.emplace_back(key.name == tools.chosen_source ? infinity : others_rank, &entry);
        }
    }
    std::ranges::stable_sort(loudest, std::greater(), [](const auto& each) { return each.first; });

    const Overlays& shown = preferences.overlays;
    SoundWorker::Request request{
        walker.eye(), {}, shown.reverb && preferences.acoustics, false, world_version(true)};
    for (const auto& [rank, entry] : loudest) {
        const Vec3 position = live_sources.position_of(entry->second);
        if (shown.paths && preferences.acoustics && rank > -infinity &&
            request.sources.size() < most_traced_sources) {
            request.has_chosen = request.has_chosen || rank == infinity;
            request.sources.push_back({position, entry->second.settings.object});
        }
        if (shown.sources) {
            debug.labels.push_back(
                {position, entry->first.name, rank > -infinity ? palette::source : 0xB0A8A4,
                 rank == infinity ? DebugDraw::Marker::chosen_source : DebugDraw::Marker::source,
                 true});
        }
    }
    const bool wants_any = request.wants_reverb || !request.sources.empty();
    const SoundWorker::Result& result =
        current().sound.ask(wants_any ? request : SoundWorker::Request());
    draw_reverb(result, camera(), debug);
    draw_paths(result, walker.eye(), camera(), debug);
}

bool Session::is_at_rest()
{
    return renderer_.is_finished() && current().sound.is_current() && !tools.is_busy();
}

void Session::bind(const std::string& query, const std::string& structure)
{
    if (query != "all" &&
        std::ranges::find(bindings(), query, &Binding::query) == bindings().end()) {
        std::vector<std::string> names;
        std::ranges::transform(bindings(), std::back_inserter(names), &Binding::query);
        throw Error(unknown_name("query with a structure", query, names));
    }
    std::size_t triangles = 0;
    const Snapshot latest = editor.world().snapshot();
    latest.frame().for_each_object(
        [&](const Object& object) { triangles += object.mesh.triangle_count(); });
    if (structure == "brute_force" && triangles > most_triangles_for_oracle_rooms &&
        (query == "all" || query == "RegionLookup" || query == "ApertureSearch")) {
        throw Error("rooms on brute_force would hold the window for minutes in so large a scene; "
                    "bind the other queries one by one");
    }
    editor.bind(query, structure);
    current().cells.choose(current().cells.chosen());
    renderer_.reset_timing();
    list_bindings();
}

Value Session::ask(const std::string& query, const Value& arguments)
{
    const NamedQuery handle = editor.world().query(query);
    settle_or_warn(editor.world());
    return handle(arguments);
}

std::span<const SoundWorker::Path> Session::chosen_paths()
{
    const SoundWorker::Result& result = current().sound.result();
    return result.has_chosen ? result.paths.front() : std::span<const SoundWorker::Path>();
}

} // namespace atrium::view
