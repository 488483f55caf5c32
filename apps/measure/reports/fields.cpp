// `atrium-peers --fields`: compares Ambience, on flat ground, with the exact sum over every pixel
// of a field.

#include <atrium/world.hpp>
#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "rows.hpp"
#include <support/pixel_sum.hpp>

namespace atrium::measure {
namespace {

using namespace peers; // For pixel_sum.hpp.

constexpr std::array model_names{"sector", "grid", "polar", "gradient"};

struct PaintedWorld {
    explicit PaintedWorld(const Raster& map)
        : area(MapPoint::Zero(), Eigen::Vector2i(map.columns, map.rows).cast<float>())
    {
        fields.add("field", {area}, map);
        world.build();
    }

    World world;
    SoundFields& fields = world.service<SoundFields>();
    Ambience ambience = world.query<Ambience>();
    MapArea area;
};

std::vector<Vec3> random_ears(int side, std::size_t count)
{
    const auto size = static_cast<float>(side);
    std::vector<Vec3> ears;
    for (const Ray& ray : random_rays({Vec3(0, 1.5F, 0), Vec3(size, 1.5F, size)}, count)) {
        ears.push_back(ray.origin);
    }
    return ears;
}

void compare_models(Landscape landscape, const Effort& effort, const Table& table)
{
    constexpr int side = 512;
    const Raster map = paint_landscape(landscape, side);
    // After the random places comes a walk, from corner to corner.
    std::vector<Vec3> ears = random_ears(side, 50 * effort.rounds);
    const std::size_t places = ears.size();
    for (std::size_t step = 0; step < std::min<std::size_t>(1400, 70 * effort.rounds); ++step) {
        const float along =
            0.5F * static_cast<float>(step) - 0.25F * std::min<float>(1400, 70 * effort.rounds);
        ears.emplace_back(Vec3(side / 2.0F, 1.5F, side / 2.0F) +
                          along * Vec3(0.75F, 0, 0.66F).normalized());
    }
    std::vector<HeardSum> truths;
    truths.reserve(ears.size());
    for (const Vec3& ear : ears) {
        truths.push_back(sum_of_pixels(map, ear));
    }

    PaintedWorld site(map);
    const float painted = site.ambience.painted("field", site.area);
    for (std::size_t model = 0; model < model_names.size(); ++model) {
        site.fields.configure("field", {site.area, static_cast<FieldModel>(model)});
        site.world.build();
        double worst_db = 0;
        double aimed = 0;
        double worst_step_db = 0;
        double last_error_db = 0;
        std::vector<double> degrees;
        for (std::size_t i = 0; i < ears.size(); ++i) {
            const HeardSum sum =
                sum_of_emitters(site.ambience.emitters({ears[i]}), painted, ears[i]);
            const double error_db = sum.level_db() - truths[i].level_db();
            if (i < places) {
                worst_db = std::max(worst_db, std::abs(error_db));
                degrees.push_back(sum.degrees_from(truths[i]));
                aimed += std::abs(error_db) <= 1 && degrees.back() <= 10 ? 1 : 0;
            } else if (i > places) {
                worst_step_db = std::max(worst_step_db, std::abs(error_db - last_error_db));
            }
            last_error_db = error_db;
        }
        std::ranges::sort(degrees);
        table.print_row({fmt::format("`{}`", model_names[model]),
                         landscape_names[static_cast<std::size_t>(landscape)],
                         fixed(100 * aimed / places, 1) + "%", fixed(worst_db, 2) + " dB",
                         fixed(degrees[places * 95 / 100], 1) + "°",
                         fixed(worst_step_db, 2) + " dB"});
    }
}

void time_queries(Landscape landscape, const Effort& effort, const Table& table)
{
    constexpr std::array sides{256, 4096};
    const Raster large = paint_landscape(landscape, sides[1]);
    std::array<PaintedWorld, 2> sites{PaintedWorld(paint_landscape(landscape, sides[0])),
                                      PaintedWorld(large)};
    std::array<std::vector<double>, 2> query_ms;
    std::array<std::vector<double>, 2> stroke_ms;
    std::vector<double> sum_ms;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        const Vec3 ear = random_ears(sides[1], round + 1).back();
        HeardSum truth;
        sum_ms.push_back(milliseconds_for([&] { truth = sum_of_pixels(large, ear); }));
        if (std::abs(level_db_of(sites[1].ambience.emitters({ear})) - truth.level_db()) > 1) {
            throw Error("Ambience is more than 1 dB from the sum over every pixel");
        }
        for (std::size_t i = 0; i < sites.size(); ++i) {
            const std::vector<Vec3> ears = random_ears(sides[i], 1000);
            query_ms[i].push_back(milliseconds_for([&] {
                for (const Vec3& each : ears) {
                    std::ignore = sites[i].ambience.emitters({each});
                }
            }));
        }
    }
    for (std::size_t i = 0; i < sites.size(); ++i) {
        for (const Vec3& place : random_ears(sides[i], 10 * effort.rounds)) {
            stroke_ms[i].push_back(milliseconds_for([&] {
                sites[i].fields.paint("field", {.from = {place.x(), place.z()}, .radius = 5}, 0.5F);
                sites[i].world.build();
            }));
        }
    }
    table.print_row({landscape_names[static_cast<std::size_t>(landscape)],
                     fixed(median(query_ms[0]), 1) + " µs", fixed(median(query_ms[1]), 1) + " µs",
                     fixed(median(query_ms[1]) / median(query_ms[0]), 2),
                     fixed(median(sum_ms), 1) + " ms",
                     fixed(1000 * median(sum_ms) / median(query_ms[1])),
                     fixed(1000 * median(stroke_ms[0])) + " and " +
                         fixed(1000 * median(stroke_ms[1])) + " µs"});
}

} // namespace

void time_fields(const Effort& effort)
{
    constexpr std::array landscapes{Landscape::river, Landscape::coast, Landscape::woods};
    const Table accuracy = Table::markdown({"Model", "Field", "Within 1 dB and 10°", "Worst level",
                                            "Bearing, 95th percentile", "Worst step"});
    for (const Landscape landscape : landscapes) {
        compare_models(landscape, effort, accuracy);
    }
    fmt::print("\n");
    const Table speed =
        Table::markdown({"Field", "Query on 256²", "on 4096²", "Ratio", "Every pixel of 4096²",
                         "Times faster", "A dab and a build"});
    for (const Landscape landscape : landscapes) {
        time_queries(landscape, effort, speed);
    }
}

} // namespace atrium::measure
