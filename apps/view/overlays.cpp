#include "overlays.hpp"

#include <fmt/format.h>

#include "palette.hpp"

namespace atrium::view {
namespace {

bool is_plan(const Camera& camera)
{
    return camera.plan_metres > 0;
}

/// Whether a plan cuts something of these heights, or has it as a floor nearby.
bool is_on_storey(const Camera& camera, float low, float high)
{
    return low <= camera.position.y() + 0.5F && high >= camera.position.y() - 1;
}

std::string layers_text(const Aperture& aperture, const Frame& frame)
{
    std::string text;
    for (const ApertureLayer& layer : aperture.layers) {
        text += fmt::format("{}{} {:.3g} cm", text.empty() ? "" : " + ",
                            frame.material_name(layer.material), 100 * layer.thickness);
    }
    return text;
}

void sketch_aperture(const Aperture& aperture, const Frame& frame, bool is_labelled,
                     DebugDraw& debug)
{
    const Rgb colour = aperture.open ? palette::opening : palette::partition;
    debug.ring(aperture.outline,
               {colour, aperture.open ? 3.0F : 1.5F, 1, aperture.open ? 0.3F : 0.1F});
    if (is_labelled) {
        const char* unit = aperture.outline.size() == 2 ? "m" : "m²";
        debug.labels.push_back({aperture.center,
                                aperture.open ? fmt::format("open, {:.1f} {}", aperture.area, unit)
                                              : layers_text(aperture, frame),
                                colour});
    }
}

/// Its first bend, or if it is straight, a point along it.
Vec3 label_place(std::span<const Vec3> points)
{
    return points.size() > 2 ? points[1] : Vec3(0.4F * points.front() + 0.6F * points.back());
}

} // namespace

void draw_listener(const Walker& walker, const Camera& camera, DebugDraw& debug)
{
    const float size = camera.plan_metres / 60;
    const Vec3 ahead = walker.forward() * size;
    const Vec3 aside = walker.right() * size * 0.7F;
    const Vec3 eye = walker.eye();
    const std::array<Vec3, 4> arrow{eye + 1.3F * ahead, eye - 0.7F * ahead + aside,
                                    eye - 0.25F * ahead, eye - 0.7F * ahead - aside};
    debug.ring(arrow, {0xFFFFFF, 6});
    debug.ring(arrow, {palette::listener, 3});
    debug.labels.push_back({eye, "", palette::listener, DebugDraw::Marker::listener});
}

void draw_rooms(ViewerQueries& queries, const Camera& camera, DebugDraw& debug)
{
    const bool is_flat = queries.rooms->plan_height().has_value();
    for (const Region& room : queries.rooms->known()) {
        if (!room.outside && (is_flat || !is_plan(camera) ||
                              is_on_storey(camera, room.bounds.min().y(), room.bounds.max().y()))) {
            debug.labels.push_back(
                {room.point, is_flat ? fmt::format("room {}, {:.0f} m²", room.id, room.area)
                                     : fmt::format("room {}, {:.0f} m³", room.id, room.volume)});
        }
    }
}

void draw_apertures(ViewerQueries& queries, const Vec3& listener, const Camera& camera,
                    DebugDraw& debug)
{
    constexpr std::size_t most_partitions = 40;
    const std::optional<Region> own = queries.room_at(listener);
    const float reach = is_plan(camera) ? camera.plan_metres : 30;
    for (const Region& room : queries.rooms->known()) {
        const bool is_own = own && room.id == own->id;
        // Asking for the outside's apertures would make every room. The rooms list the open ones
        // too.
        if (room.outside || (!is_own && room.bounds.exteriorDistance(camera.position) > reach)) {
            continue;
        }
        std::size_t partitions = 0;
        for (const Aperture& aperture : queries.apertures->of(room.id)) {
            Box bounds;
            std::ranges::for_each(aperture.outline,
                                  [&](const Vec3& corner) { bounds.extend(corner); });
            const bool is_cut = std::abs(aperture.normal.y()) < 0.7F &&
                                is_on_storey(camera, bounds.min().y(), bounds.max().y());
            const bool counts = aperture.open || (is_own && ++partitions <= most_partitions);
            if (counts && (is_cut || !is_plan(camera)) &&
                bounds.exteriorDistance(camera.position) <= reach) {
                sketch_aperture(aperture, queries.apertures->frame(), is_own, debug);
            }
        }
    }
}

void draw_paths(const SoundWorker::Result& result, const Vec3& listener, const Camera& camera,
                DebugDraw& debug)
{
    constexpr float faintest_db = 70;
    for (std::size_t source = result.paths.size(); source-- > 0;) {
        const bool is_chosen = source == 0 && result.has_chosen;
        const auto& paths = result.paths[source];
        for (const SoundWorker::Path& path :
             std::span(paths).first(std::min<std::size_t>(paths.size(), is_chosen ? 4 : 1))) {
            if (path.points.size() < 2 ||
                (path.loss_db[0] > faintest_db && &path != paths.data())) {
                continue;
            }
            // From the eye itself, the first leg would be seen as a point.
            std::vector<Vec3> points = path.points;
            points.front() = listener - Vec3(0, is_plan(camera) ? 0 : 0.45F, 0);
            const Rgb colour = palette::paths.at(static_cast<std::size_t>(path.kind));
            const float strength = std::max(0.0F, 1 - path.loss_db[1] / faintest_db);
            if (!is_chosen) {
                debug.path(points, {colour, 1.3F, 0.25F + 0.45F * strength, 0.3F});
                continue;
            }
            const float width = 1.5F + 2.5F * strength;
            debug.path(points, {0, width + 2, 0.3F, 0.3F});
            debug.path(points, {colour, width, 1, 0.45F});
            debug.labels.push_back(
                {label_place(points),
                 fmt::format("{} {:.0f} dB", path_names.at(static_cast<std::size_t>(path.kind)),
                             fmt::join(path.loss_db, " / ")),
                 colour, DebugDraw::Marker::bend, true});
        }
    }
}

void draw_reverb(const SoundWorker::Result& result, const Camera& camera, DebugDraw& debug)
{
    constexpr int most_bounces = 3;
    constexpr float escape_metres = 8;
    for (const ReverbRay& ray : result.reverb) {
        // From the eye, a first flight is a point.
        if (ray.bounces <= most_bounces && (ray.bounces > 0 || is_plan(camera))) {
            const Vec3 to =
                ray.escapes ? Vec3(ray.from + (ray.to - ray.from) * escape_metres) : ray.to;
            const float opacity =
                0.75F * std::pow(10.0F, -ray.loss_db / 20) / static_cast<float>(1 + ray.bounces);
            debug.lines.push_back({ray.from, to, {palette::reverb, 1, opacity, 0}});
        }
    }
}

void draw_emitters(ViewerQueries& queries, const Vec3& listener, DebugDraw& debug)
{
    std::vector<std::string> names;
    for (const Ambience::Field& field : queries.ambience.fields()) {
        names.emplace_back(field.name);
    }
    const auto found = queries.ambience.emitters({listener});
    std::vector<Emitter> emitters(found.begin(), found.end());
    const auto level_db = [](const Emitter& emitter) {
        return emitter.level_db - emitter.loss_db[1];
    };
    std::ranges::stable_sort(emitters, std::greater(), level_db);
    for (const Emitter& emitter : emitters) {
        const std::size_t index = std::ranges::find(names, emitter.field) - names.begin();
        const Rgb colour = palette::fields[index % palette::fields.size()];
        const float strength =
            std::clamp(1 + (level_db(emitter) - level_db(emitters.front())) / 40, 0.1F, 1.0F);
        debug.lines.push_back({listener - Vec3(0, Walker::eye_height - 0.1F, 0),
                               emitter.position,
                               {colour, 1 + 1.5F * strength, 0.8F * strength}});
        debug.labels.push_back({emitter.position,
                                fmt::format("{} {:.0f} dB", emitter.field, level_db(emitter)),
                                colour, DebugDraw::Marker::dot, true});
    }
}

} // namespace atrium::view
