// The `ray_tracer` plugin, which draws a world using only its queries.
//
// It is a Whitted-style ray tracer with ambient occlusion: mirrors and glass spawn further rays,
// and each hit is lit by a sun, a sky and a lamp at the eye. This file checks a request, gathers
// what all threads share (render_context.hpp), and hands out tiles to the workers.
// tile_renderer.cpp traces and shades a tile, with the lights of lighting.hpp and the colours of
// colours.cpp. For a plan, section.cpp first finds the matter that the plan's plane cuts.
//
// `render` is for the writer's thread, since it may activate queries. The workers read one
// snapshot.

#include <map>
#include <mutex>

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/internal/bound_structure.hpp>

#include "section.hpp"
#include "tile_renderer.hpp"

namespace atrium::tracer {
namespace {

constexpr std::string_view ray_structure_id = "RayStructure/1";
/// Gives the structure that RayShooting is bound to.
using RayStructure = toolkit::BoundStructure<ray_structure_id>;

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
        const platform::MaskedFloatTraps masked;
        check(camera, settings, picture);
        auto structure = world_.query<RayStructure>();
        RenderContext context{Lens(camera, picture.columns, picture.rows), settings};
        if (settings.colouring == Colouring::room) {
            std::ignore = world_.query<RegionLookup>();
        }
        if (context.lens.is_plan()) {
            std::ignore = world_.query<OcclusionRay>();
        }
        const Snapshot snapshot = world_.snapshot();
        context.structure = &structure.get();
        describe(snapshot.frame(), context);

        picture.pixels.resize(static_cast<std::size_t>(picture.columns) * picture.rows);
        picture.depths.resize(picture.pixels.size());
        const int first = context.settings.first_row =
            std::clamp(settings.first_row, 0, picture.rows);
        const int end = context.settings.end_row =
            std::clamp(settings.end_row, first, picture.rows);

        if (context.lens.is_plan()) {
            section_.start(picture.columns, first, end, sample_offset(settings.first_sample));
            share(snapshot, context, section_.line_count(),
                  [&](TileRenderer& renderer, std::size_t line) {
                      section_.scan(line, context.lens, renderer.occlusion());
                  });
            context.section = &section_;
        }
        const int across =
            (picture.columns + TileRenderer::tile_columns - 1) / TileRenderer::tile_columns;
        const int down = (end - first + TileRenderer::block_side - 1) / TileRenderer::block_side;
        share(snapshot, context, across * down, [&](TileRenderer& renderer, std::size_t tile) {
            renderer.paint(static_cast<int>(tile % across) * TileRenderer::tile_columns,
                           first + static_cast<int>(tile / across) * TileRenderer::block_side,
                           picture);
        });
    }

    [[nodiscard]] Rgb key_colour(Colouring colouring, std::uint32_t value) const override
    {
        const platform::MaskedFloatTraps masked;
        if (colouring == Colouring::natural) {
            const Snapshot snapshot = world_.snapshot();
            const auto names = snapshot.frame().resource_names(material_resource);
            require(value < names.size(), "there is no material of this id");
            return to_rgb(appearance_of(names[value]).albedo);
        }
        return to_rgb(colouring == Colouring::nodes ? heat_colour(value) : distinct_colour(value));
    }

    void describe(const Frame& frame, RenderContext& context)
    {
        if (std::exchange(bounded_frame_, frame.number()) != frame.number()) {
            bounds_.setEmpty();
            frame.for_each_object([&](const Object& object) { bounds_.extend(object.bounds); });
        }
        context.bounds = bounds_;
        context.haze_metres =
            std::max(400.0F, bounds_.isEmpty() ? 0 : 2 * bounds_.diagonal().norm());

        const RenderSettings& settings = context.settings;
        for (const std::string& name : frame.resource_names(material_resource)) {
            Appearance appearance = appearance_of(name);
            if (settings.colouring == Colouring::material) {
                appearance.albedo = distinct_colour(context.appearances.size());
            }
            const bool shines = settings.reflections && settings.colouring == Colouring::natural &&
                                !context.lens.is_plan();
            context.appearances.push_back(shines ? appearance : Appearance{appearance.albedo});
        }
        for (const auto& entry : marked_) {
            for (const ObjectId object : entry.second.objects) {
                if (frame.find(object) != nullptr) {
                    context.marks.resize(
                        std::max<std::size_t>(context.marks.size(), object.slot + 1));
                    context.marks[object.slot] = {object, radiance_of(entry.second.colour)};
                }
            }
        }
    }

    /// Runs jobs on the workers. Each job borrows a renderer that no other thread is using.
    void share(const Snapshot& snapshot, const RenderContext& context, std::size_t jobs,
               FunctionRef<void(TileRenderer&, std::size_t)> job)
    {
        std::mutex mutex;
        std::vector<std::unique_ptr<TileRenderer>> idle;
        workers_->share(jobs, [&](std::size_t index) {
            std::unique_lock lock(mutex);
            if (idle.empty()) {
                idle.push_back(std::make_unique<TileRenderer>(snapshot, context));
            }
            std::unique_ptr<TileRenderer> renderer = std::move(idle.back());
            idle.pop_back();
            lock.unlock();
            job(*renderer, index);
            lock.lock();
            idle.push_back(std::move(renderer));
        });
    }

    World& world_;
    std::shared_ptr<Workers> workers_;
    /// The latest highlight from each sender.
    std::map<std::string, Marked> marked_;
    std::uint64_t bounded_frame_ = 0;
    Box bounds_;
    Section section_;
    Subscription highlights_;
};

} // namespace
} // namespace atrium::tracer

ATRIUM_PLUGIN(atrium::tracer::RayTracerPlugin)
