#include "session.hpp"

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include <commands/render.hpp>

#include "overlays.hpp"
#include "palette.hpp"

namespace atrium::view {
namespace {

constexpr float seconds_between_file_checks = 0.2F;
/// The chosen source, and the loudest others.
constexpr std::size_t most_traced_sources = 6;
constexpr int samples_at_rest = 32;
constexpr std::size_t most_triangles_for_oracle_rooms = 2000;
constexpr float cut_below_eye = 0.3F;

} // namespace

Session::OfWorld::OfWorld(World& world)
    : senses(world), cells(world), survey(world.query<Acoustics>())
{
    // Now, so that it misses no highlight.
    std::ignore = world.service<RayTracer>();
}

Session::Session(Value config, const std::filesystem::path& file, Output output, Log& log)
    : editor(std::move(config), file, output, log)
{
    const Camera start = cli::listeners_camera(editor.live().scene_world(), 0);
    walker.place(start.position);
    walker.face(start.facing);
    // One who is put in mid-air, as to look at a model, would otherwise fall from it.
    preferences.fly = !senses().rays.any({start.position, -Vec3::UnitY(), 4});
    if (!editor.draft().fields.empty()) {
        preferences.plan_metres = 200;
    }
    step({}, 0);
}

Session::OfWorld& Session::current()
{
    if (loads_ != editor.loads()) {
        of_world_.emplace(editor.world());
        loads_ = editor.loads();
        film_.forget_speed();
        list_bindings();
    }
    return *of_world_;
}

void Session::list_bindings()
{
    auto& container = editor.world().service<Container>();
    Value survey = container.survey();
    of_world_->structures.clear();
    for (const Value& structure : survey["structures"].entries()) {
        of_world_->structures.push_back(structure.key());
    }
    of_world_->bindings.clear();
    for (const QueryType& type : container.query_types()) {
        Value& query = survey["queries"][type.name];
        if (query["needs"].items().empty()) {
            const std::string structure = text_at(query, "structure");
            of_world_->bindings.push_back({type.name, structure});
            // Active, so that its structure is kept current, and what that costs can be shown.
            if (!structure.empty()) {
                std::ignore = editor.world().query(type.name);
            }
        }
    }
    of_world_->senses.find_rooms(editor.world());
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

    Players& players = editor.live().players();
    players.audio().set_listener(walker.eye(), walker.facing());
    players.audio().set_bypass(!preferences.acoustics);
    log.attempt([&] { players.advance(dt); });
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
        walker.walk(senses().collision, way.normalized() * speed, move.y(), dt);
    }
    if (!move.isZero(0)) {
        pan *= std::exp(-6 * dt);
    }
}

void Session::apply_preferences()
{
    using Marks = CollisionHighlight::Marks;
    Cells& cells = current().cells;
    World& world = editor.world();
    auto& highlight = world.service<CollisionHighlight>();
    const Marks shown = preferences.marks_walls ? Marks::all : Marks::props;
    if (const Marks marks = preferences.overlays.collisions ? shown : Marks::none;
        std::exchange(current().marks, marks) != marks) {
        highlight.mark(marks);
        world.build();
    }

    // While they are hidden, no structure is kept for their sake.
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
    std::optional<RegionLookup>& rooms = senses().rooms;
    std::size_t count = 0;
    std::size_t hash = 0;
    for (const Region& room : rooms ? rooms->all() : std::span<const Region>()) {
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
    boost::hash_combine(hash, editor.world().snapshot().frame().number());
    return hash;
}

Film::Subject Session::subject(int columns, int rows)
{
    Colouring colouring = preferences.colouring;
    if (colouring == Colouring::natural && preferences.overlays.rooms) {
        colouring = Colouring::room;
    }
    if (colouring == Colouring::room && !senses().rooms) {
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
    bool changed =
        film_.expose(subject(columns, rows), [&](const Camera& view, const RenderSettings& settings,
                                                 Picture& picture) {
            const auto start = std::chrono::steady_clock::now();
            tracer.render(view, settings, picture);
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        });
    const Picture& plain = film_.picture();
    const Lens lens(camera(), plain.columns, plain.rows);

    Sketch drawn = sketch(columns, rows, pointer);
    std::erase_if(drawn.labels, [&](const Sketch::Label& label) {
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
            current().paint.tint(senses().ambience, lens, picture_);
        }
        draw_lines(lines_, lens, static_cast<float>(plain.rows) / static_cast<float>(rows),
                   picture_);
    }
    return changed;
}

Sketch Session::sketch(int columns, int rows, const std::optional<Pointer>& pointer)
{
    const Overlays& shown = preferences.overlays;
    Sketch drawn;
    if (shown.cells && !current().cells.chosen().empty()) {
        current().cells.draw(camera(), columns, rows, drawn);
    }
    editor.log().attempt([&] { sketch_sound(drawn); });
    if (shown.emitters) {
        sketch_emitters(senses(), walker.eye(), drawn);
    }
    if (shown.rooms && senses().rooms) {
        sketch_rooms(senses(), camera(), drawn);
    }
    if (shown.apertures && senses().rooms) {
        sketch_apertures(senses(), walker.eye(), camera(), drawn);
    }
    tools.sketch(senses(), pointer, drawn);
    if (preferences.plan) {
        sketch_listener(walker, camera(), drawn);
    }
    return drawn;
}

void Session::sketch_sound(Sketch& sketch)
{
    const Players& players = editor.live().players();
    std::vector<std::pair<float, const std::pair<const Players::Key, Players::Player>*>> loudest;
    for (const auto& entry : players.all()) {
        const auto& [key, player] = entry;
        const SourceState state = players.audio().state(player.id);
        const float level_db =
            player.settings.gain_db - state.heard.loss_db[1] -
            20 * std::log10(1 + (players.position_of(player) - walker.eye()).norm());
        if (!key.is_field) {
            const float others_rank = state.has_voice ? level_db : -infinity;
            loudest.emplace_back(key.name == tools.chosen_source ? infinity : others_rank, &entry);
        }
    }
    std::ranges::stable_sort(loudest, std::greater(), [](const auto& each) { return each.first; });

    const Overlays& shown = preferences.overlays;
    SoundSurvey::Request request{
        walker.eye(), {}, shown.reverb && preferences.acoustics, false, world_version(true)};
    for (const auto& [rank, entry] : loudest) {
        const Vec3 position = players.position_of(entry->second);
        if (shown.paths && preferences.acoustics && rank > -infinity &&
            request.sources.size() < most_traced_sources) {
            request.has_chosen = request.has_chosen || rank == infinity;
            request.sources.push_back({position, entry->second.settings.object});
        }
        if (shown.sources) {
            sketch.labels.push_back(
                {position, entry->first.name, rank > -infinity ? palette::source : 0xB0A8A4,
                 rank == infinity ? Sketch::Marker::chosen_source : Sketch::Marker::source, true});
        }
    }
    const bool wants_any = request.wants_reverb || !request.sources.empty();
    const SoundSurvey::Findings& findings =
        current().survey.ask(wants_any ? request : SoundSurvey::Request());
    sketch_reverb(findings, camera(), sketch);
    sketch_paths(findings, walker.eye(), camera(), sketch);
}

bool Session::is_at_rest()
{
    return film_.is_finished() && current().survey.is_current() && !tools.is_busy();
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
    editor.world().snapshot().frame().for_each_object(
        [&](const Object& object) { triangles += object.mesh.triangle_count(); });
    if (structure == "brute_force" && triangles > most_triangles_for_oracle_rooms &&
        (query == "all" || query == "RegionLookup" || query == "ApertureSearch")) {
        throw Error("rooms on brute_force would hold the window for minutes in so large a scene; "
                    "bind the other queries one by one");
    }
    editor.bind(query, structure);
    current().cells.choose(current().cells.chosen());
    film_.forget_speed();
    list_bindings();
}

Value Session::ask(const std::string& query, const Value& arguments)
{
    const NamedQuery handle = editor.world().query(query);
    editor.world().settle();
    return handle(arguments);
}

std::span<const SoundSurvey::Path> Session::chosen_paths()
{
    const SoundSurvey::Findings& findings = current().survey.findings();
    return findings.has_chosen ? findings.paths.front() : std::span<const SoundSurvey::Path>();
}

} // namespace atrium::view
