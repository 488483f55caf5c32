#include <map>
#include <mutex>

#include <atrium/detail/require.hpp>

#include "node_count.hpp"
#include "section.hpp"
#include "tile_renderer.hpp"

namespace atrium::tracer {
namespace {

void check(const Camera& camera, const RenderSettings& settings, const Picture& picture)
{
    require_in_range(camera.position, "a camera's position");
    require(camera.facing.allFinite() && !camera.facing.isZero(0),
            "a camera's facing must be finite, and not zero");
    require(camera.fov > 0 && camera.fov < 180, "a camera's fov must be between 0 and 180");
    require(camera.plan_metres >= 0 && camera.plan_metres <= max_coordinate,
            "a camera's plan_metres must be from 0 to 1e9");
    require(std::min(picture.columns, picture.rows) >= 1 &&
                std::max(picture.columns, picture.rows) <= Picture::max_side,
            "a picture's columns and rows must be from 1 to 8192");
    require(settings.samples >= 1 && settings.samples <= 4096, "samples must be from 1 to 4096");
    require(settings.first_sample >= 0 && settings.first_sample <= 1'000'000,
            "first_sample must be from 0 to 1000000");
    require(settings.occlusion_rays >= 0 && settings.occlusion_rays <= 64,
            "occlusion_rays must be from 0 to 64");
}

class RayTracerPlugin final : public Plugin, RayTracer {
public:
    RayTracerPlugin(World& world, Fields& /*settings*/)
        : world_(world), workers_(world.service<Container>().workers()),
          highlights_(world.subscribe<Highlight>([this](const Highlight& highlight) {
              marked_[std::string(highlight.sender)] = {
                  {highlight.objects.begin(), highlight.objects.end()}, highlight.colour};
          }))
    {
        world.service<Container>().add_composed(prototype<RayStructure::Answer>(),
                                                {std::string(RayShooting::id)});
        world.provide<RayTracer>(*this);
    }

private:
    struct Marked {
        std::vector<ObjectId> objects;
        Rgb colour;
    };

    void render(const Camera& camera, const RenderSettings& settings, Picture& picture) override
    {
        check(camera, settings, picture);
        auto structure = world_.query<RayStructure>();
        Shot shot{Lens(camera, picture.columns, picture.rows), settings};
        if (settings.colouring == Colouring::room) {
            std::ignore = world_.query<RegionLookup>();
        }
        if (shot.lens.is_plan()) {
            std::ignore = world_.query<OcclusionRay>();
        }
        const Snapshot snapshot = world_.snapshot();
        shot.structure = &structure.get();
        describe(snapshot.frame(), shot);

        picture.pixels.resize(static_cast<std::size_t>(picture.columns) * picture.rows);
        picture.depths.resize(picture.pixels.size());
        const int first = shot.settings.first_row = std::clamp(settings.first_row, 0, picture.rows);
        const int end = shot.settings.end_row = std::clamp(settings.end_row, first, picture.rows);

        if (shot.lens.is_plan()) {
            section_.start(picture.columns, first, end, sample_place(settings.first_sample));
            share(snapshot, shot, section_.line_count(), [&](Painter& painter, std::size_t line) {
                section_.scan(line, shot.lens, painter.occlusion());
            });
            shot.section = &section_;
        }
        const int across = (picture.columns + Painter::tile_columns - 1) / Painter::tile_columns;
        const int down = (end - first + Painter::block_side - 1) / Painter::block_side;
        share(snapshot, shot, across * down, [&](Painter& painter, std::size_t tile) {
            painter.paint(static_cast<int>(tile % across) * Painter::tile_columns,
                          first + static_cast<int>(tile / across) * Painter::block_side, picture);
        });
    }

    [[nodiscard]] Rgb key_colour(Colouring colouring, std::uint32_t value) const override
    {
        if (colouring == Colouring::natural) {
            const Snapshot snapshot = world_.snapshot();
            const auto names = snapshot.frame().resource_names(material_resource);
            require(value < names.size(), "there is no material of this id");
            return shown(finish_of(names[value]).albedo);
        }
        return shown(colouring == Colouring::nodes ? heat_colour(value) : distinct_colour(value));
    }

    void describe(const Frame& frame, Shot& shot)
    {
        if (std::exchange(bounded_frame_, frame.number()) != frame.number()) {
            bounds_.setEmpty();
            frame.for_each_object([&](const Object& object) { bounds_.extend(object.bounds); });
        }
        shot.bounds = bounds_;
        shot.haze_metres = std::max(400.0F, bounds_.isEmpty() ? 0 : 2 * bounds_.diagonal().norm());

        const RenderSettings& settings = shot.settings;
        for (const std::string& name : frame.resource_names(material_resource)) {
            Finish finish = finish_of(name);
            if (settings.colouring == Colouring::material) {
                finish.albedo = distinct_colour(shot.finishes.size());
            }
            const bool shines = settings.reflections && settings.colouring == Colouring::natural &&
                                !shot.lens.is_plan();
            shot.finishes.push_back(shines ? finish : Finish{finish.albedo});
        }
        for (const auto& entry : marked_) {
            for (const ObjectId object : entry.second.objects) {
                if (frame.find(object) != nullptr) {
                    shot.marks.resize(std::max<std::size_t>(shot.marks.size(), object.slot + 1));
                    shot.marks[object.slot] = {object, light_of(entry.second.colour)};
                }
            }
        }
    }

    /// Each job borrows a painter that no other thread is using.
    void share(const Snapshot& snapshot, const Shot& shot, std::size_t jobs,
               FunctionRef<void(Painter&, std::size_t)> job)
    {
        std::mutex mutex;
        std::vector<std::unique_ptr<Painter>> idle;
        workers_->share(jobs, [&](std::size_t index) {
            std::unique_lock lock(mutex);
            if (idle.empty()) {
                idle.push_back(std::make_unique<Painter>(snapshot, shot));
            }
            std::unique_ptr<Painter> painter = std::move(idle.back());
            idle.pop_back();
            lock.unlock();
            job(*painter, index);
            lock.lock();
            idle.push_back(std::move(painter));
        });
    }

    World& world_;
    std::shared_ptr<Workers> workers_;
    /// By sender.
    std::map<std::string, Marked> marked_;
    std::uint64_t bounded_frame_ = 0;
    Box bounds_;
    Section section_;
    Subscription highlights_;
};

} // namespace
} // namespace atrium::tracer

ATRIUM_PLUGIN(atrium::tracer::RayTracerPlugin)
