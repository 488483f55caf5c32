// `atrium-peers --view`: the viewer's frame rate, as an autopilot walks through a level with sound.

#include <numeric>
#include <set>

#include <commands/output_file.hpp>
#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>
#include <view/session.hpp>
#include <view/window/window.hpp>

#include "rows.hpp"

namespace atrium::measure {
namespace {

constexpr std::size_t viewer_sources = 32;

/// A row of rooms, with a doorway between each two.
std::string corridor_scene()
{
    std::string text = "objects:\n";
    int count = 0;
    const auto add = [&](const Vec3& min, const Vec3& max) {
        text += fmt::format("  - {{name: part {}, box: {{min: [{}], max: [{}]}}}}\n", count++,
                            fmt::join(min, ", "), fmt::join(max, ", "));
    };
    add({0, -0.2F, 0}, {48, 0, 6});
    add({0, 3, 0}, {48, 3.2F, 6});
    add({0, 0, -0.2F}, {48, 3, 0});
    add({0, 0, 6}, {48, 3, 6.2F});
    for (int wall = 0; wall <= 6; ++wall) {
        const auto x = static_cast<float>(8 * wall);
        add({x - 0.1F, 0, wall % 6 == 0 ? 0 : 1.2F}, {x + 0.1F, 3, 6});
    }
    return text;
}

/// Runs toward whatever is most open, through the viewer's own controls, and keeps choosing another
/// source.
class Autopilot {
public:
    Autopilot(double seconds, bool is_primary_only)
        : seconds_(seconds), is_primary_only_(is_primary_only)
    {
    }

    bool steer(view::Session& session, view::Controls& controls, double since_last)
    {
        if (places_.empty()) {
            begin(session);
        } else if (++frames_ > 2) {
            frame_seconds.push_back(since_last);
            pixels += static_cast<double>(session.picture().pixels.size());
        }
        view::Walker& walker = session.walker;
        metres += std::min((walker.eye() - std::exchange(last_eye_, walker.eye())).norm(), 1.0F);
        if (const std::optional<Region> room = session.queries().rooms->at(walker.eye())) {
            rooms.insert(room->id);
        }
        elapsed_ += frames_ > 2 ? since_last : 0;
        // So that it sees the whole level, though its doors are shut.
        if (const auto leg = static_cast<std::size_t>(elapsed_ / 3);
            std::exchange(leg_, leg) != leg) {
            walker.place(places_[leg % places_.size()] + Vec3(0, view::Walker::eye_height - 1, 0));
            last_eye_ = walker.eye();
        }
        session.tools.chosen_source =
            "source " + std::to_string(static_cast<std::size_t>(elapsed_ / 2) % places_.size() + 1);
        // It never stops turning, so that every frame is a new picture.
        const float sway = 25 * std::sin(static_cast<float>(elapsed_));
        walker.turn((3 * most_open_bearing(session) + sway) *
                        static_cast<float>(std::min(since_last, 0.1)),
                    0);
        controls = {Vec3::UnitZ(), true};
        return elapsed_ < seconds_;
    }

    std::vector<double> frame_seconds;
    double pixels = 0;
    double metres = 0;
    std::set<RegionId> rooms;

private:
    /// In degrees to the right.
    static float most_open_bearing(view::Session& session)
    {
        const view::Walker& walker = session.walker;
        std::pair<float, int> best;
        for (int degrees = -60; degrees <= 60; degrees += 15) {
            const Vec3 way = rotation_from_degrees(Vec3::UnitY() * -degrees) * walker.forward();
            const Vec3 waist = walker.eye() - Vec3(0, 0.5F, 0);
            const auto hit = session.queries().collision.sweep({waist, waist + 12 * way, 0.25F});
            best =
                std::max(best, {(hit ? hit->distance : 12) - std::abs(degrees) * 0.01F, degrees});
        }
        return best.first < 2 ? 90 : static_cast<float>(best.second);
    }

    void begin(view::Session& session)
    {
        view::Preferences& preferences = session.preferences;
        preferences.adaptive = preferences.shadows = preferences.reflections =
            preferences.occlusion = !is_primary_only_;
        view::ViewerQueries& queries = session.queries();
        Box bounds;
        const Snapshot latest = session.editor.world().snapshot();
        latest.frame().for_each_object([&](const Object& object) { bounds.extend(object.bounds); });
        for (const Ray& ray : random_rays(bounds, 10'000)) {
            const auto floor = queries.rays.closest(ray.origin, -Vec3::UnitY());
            if (places_.size() < viewer_sources && floor && floor->normal.y() > 0.9F &&
                queries.rays.any({ray.origin, Vec3::UnitY()})) {
                places_.emplace_back(floor->point + Vec3::UnitY());
            }
        }
        if (places_.empty()) {
            throw Error("the scene has no floor with a roof over it");
        }
        session.editor.change("add sources", [&](view::EditableScene& edited) {
            for (const Vec3& place : places_) {
                edited.sources.push_back(view::entry_of(
                    Value::map({{"name", "source " + std::to_string(edited.sources.size() + 1)},
                                {"sound", session.editor.scratch().test_sound().string()},
                                {"position", place},
                                {"gain_db", -12},
                                {"loop", true}})));
            }
        });
        last_eye_ = session.walker.eye();
    }

    double seconds_;
    bool is_primary_only_;
    std::vector<Vec3> places_;
    double elapsed_ = 0;
    int frames_ = 0;
    std::size_t leg_ = 0;
    Vec3 last_eye_;
};

void time_walk(const std::filesystem::path& file, const Effort& effort, bool is_primary_only)
{
    Autopilot pilot(1.5 * static_cast<double>(effort.rounds), is_primary_only);
    view::WindowOptions options{.pilot = std::bind_front(&Autopilot::steer, &pilot)};
    if (is_primary_only) {
        options.columns = 640;
        options.rows = 360;
    }
    view::run_window(default_config(), file, options, nullptr);

    std::vector<double>& times = pilot.frame_seconds;
    std::ranges::sort(times);
    const auto frames = static_cast<double>(times.size());
    fmt::print("{}, {} x {}, {}\n", file.stem().string(), options.columns, options.rows,
               is_primary_only ? "primary rays only, not adapting"
                               : "with shadows and reflections, adapting");
    print_figure("Frames a second", frames / std::reduce(times.begin(), times.end()));
    print_figure("Median frame, ms", 1e3 * median(times), 1);
    print_figure("99th percentile, ms", 1e3 * times[times.size() * 99 / 100], 1);
    print_figure("Per cent of the view's pixels that are traced",
                 100 * pilot.pixels / frames / options.columns / options.rows);
    print_figure("Metres walked", pilot.metres);
    print_figure("Rooms entered", static_cast<double>(pilot.rooms.size()));
}

} // namespace

void time_viewer(std::span<const std::filesystem::path> files, const Effort& effort)
{
    const view::Scratch scratch;
    std::vector<std::filesystem::path> scenes(files.begin(), files.end());
    if (scenes.empty()) {
        cli::OutputFile(scenes.emplace_back(scratch.file("rooms.yaml"))).commit(corridor_scene());
    }
    for (const std::filesystem::path& file : scenes) {
        time_walk(file, effort, true);
        time_walk(file, effort, false);
    }
}

} // namespace atrium::measure
