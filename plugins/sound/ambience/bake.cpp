#include "bake.hpp"

#include <boost/crc.hpp>

#include <atrium/detail/platform.hpp>

// A bake caches a field's bins at the points of a lattice, and interpolates bilinearly between
// them.
//
// Interpolation fails near a narrow river or a ridge, where the bins change quickly. So each cell
// is tested against the live answer as it is baked, and is used only if it passes. Everywhere else
// the field is summed as usual, so a bake is never required.

namespace atrium::sound::ambience {
namespace {

/// The cells along the longer side of a field, unless a spacing is given.
constexpr float default_samples = 64;
/// A cell is used only if no more than this share of the energy is misplaced. A stricter limit
/// makes more of the map fall back to the live sum.
constexpr float max_misplaced_share = 0.12F;
/// The metres by which a listener may be higher or lower than the samples.
constexpr float ear_slack = 0.5F;

/// Whether the interpolated bins match the live ones, with little energy missing, extra or in the
/// wrong bin.
bool is_accurate(std::span<const Bin> live, std::span<const Bin> blended)
{
    float total = 0;
    float misplaced = 0;
    for (std::size_t i = 0; i < live.size(); ++i) {
        total += live[i].heard_at_1_khz();
        misplaced += std::abs(live[i].heard_at_1_khz() - blended[i].heard_at_1_khz());
    }
    return misplaced <= max_misplaced_share * total;
}

void for_each_terrain(const Frame& frame, FunctionRef<void(const Object&)> visit)
{
    Heeded heeded;
    heeded.read(frame);
    frame.for_each_object([&](const Object& object) {
        if (object.role == Role::terrain && heeded.includes(object)) {
            visit(object);
        }
    });
}

} // namespace

TerrainState::TerrainState(const Frame& frame)
{
    for_each_terrain(frame, [&](const Object& object) {
        for (const auto& part : object.mesh.parts()) {
            parts_.push_back({part, object.position, object.linear});
        }
    });
}

std::uint32_t checksum_of_terrain(const Frame& frame)
{
    // The checksums are summed, so that the order of the objects does not matter.
    std::uint32_t sum = 0;
    for_each_terrain(frame, [&](const Object& object) {
        boost::crc_32_type crc;
        crc.process_bytes(object.position.data(), sizeof object.position);
        crc.process_bytes(object.linear.data(), sizeof object.linear);
        for (const auto& part : object.mesh.parts()) {
            crc.process_bytes(part->vertices.data(), std::span(part->vertices).size_bytes());
            crc.process_bytes(part->triangles.data(), std::span(part->triangles).size_bytes());
        }
        sum += crc.checksum();
    });
    return sum;
}

bool TerrainState::operator==(const TerrainState& other) const
{
    return std::ranges::equal(parts_, other.parts_, [](const PlacedPart& a, const PlacedPart& b) {
        return a.part.lock() == b.part.lock() && a.position == b.position && a.linear == b.linear;
    });
}

std::uint32_t checksum_of(const FieldResource& field)
{
    const FieldSettings& settings = field.settings;
    const std::array numbers{settings.area.min().x(),
                             settings.area.min().y(),
                             settings.area.max().x(),
                             settings.area.max().y(),
                             static_cast<float>(settings.model),
                             static_cast<float>(settings.voices),
                             static_cast<float>(settings.rings),
                             settings.range,
                             settings.height};
    boost::crc_32_type crc;
    crc.process_bytes(numbers.data(), sizeof numbers);
    field.paint.serialize(
        [&](const void* bytes, std::size_t size) { crc.process_bytes(bytes, size); });
    return crc.checksum();
}

FieldBake FieldBake::make(const FieldResource& field, Ground& ground, float spacing,
                          const std::function<void(double)>& progress)
{
    const MapArea& area = field.settings.area;
    FieldBake bake;
    bake.field_checksum = checksum_of(field);
    bake.origin = area.min();
    bake.spacing = spacing > 0 ? spacing : area.sizes().maxCoeff() / default_samples;
    bake.voices = field.settings.voices;
    const Eigen::Array2f samples = (area.sizes() / bake.spacing).array().ceil().max(1) + 1;
    if (samples.prod() * static_cast<float>(bake.voices) > max_bins) {
        throw Error("its samples times its voices would be over " + std::to_string(max_bins) +
                    ", which is the limit; choose a wider spacing");
    }
    bake.columns = static_cast<int>(samples.x());
    bake.rows = static_cast<int>(samples.y());

    BinBuilder bin_builder(ground);
    const auto place_of = [&](int sample, const MapPoint& offset) -> MapPoint {
        const Eigen::Vector2i corner(sample % bake.columns, sample / bake.columns);
        return bake.origin + bake.spacing * (corner.cast<float>() + offset);
    };
    const auto live_at = [&](const MapPoint& place) {
        return bin_builder.bins_of(field, ground.above(place, ear_height));
    };
    const int count = bake.columns * bake.rows;
    for (int sample = 0; sample < count; ++sample) {
        std::ranges::copy(live_at(place_of(sample, MapPoint::Zero())),
                          std::back_inserter(bake.bins));
        progress(0.3 * sample / count);
    }
    // The trial points are not on one line, so that a narrow river or a ridge is likely to show.
    const std::array<MapPoint, 3> trials{MapPoint(0.5F, 0.5F), {0.2F, 0.7F}, {0.75F, 0.25F}};
    bake.trusted.assign(count, true);
    std::vector<Bin> blended;
    for (int sample = 0; sample < count; ++sample) {
        bake.trusted[sample] = std::ranges::all_of(trials, [&](const MapPoint& offset) {
            const MapPoint place = place_of(sample, offset);
            return bake.blend(place, ear_height, blended) && is_accurate(live_at(place), blended);
        });
        progress(0.3 + 0.7 * sample / count);
    }
    return bake;
}

bool FieldBake::blend(const MapPoint& place, float height, std::vector<Bin>& blended) const
{
    const Eigen::Array2f cells = (place - origin) / spacing;
    if (std::abs(height - ear_height) > ear_slack || cells.minCoeff() < 0 ||
        cells.x() >= static_cast<float>(columns - 1) || cells.y() >= static_cast<float>(rows - 1)) {
        return false;
    }
    const Eigen::Array2f within = cells - cells.floor();
    const int first = static_cast<int>(cells.y()) * columns + static_cast<int>(cells.x());
    ATRIUM_ASSERT(std::ssize(trusted) == std::ptrdiff_t{columns} * rows &&
                  bins.size() == trusted.size() * voices);
    if (!trusted[first]) {
        return false;
    }
    blended.assign(voices, {});
    int silent = 0;
    for (int corner = 0; corner < 4; ++corner) {
        const float weight = (corner % 2 == 1 ? within.x() : 1 - within.x()) *
                             (corner >= 2 ? within.y() : 1 - within.y());
        const std::span<const Bin> there =
            std::span(bins).subspan((first + corner / 2 * columns + corner % 2) * voices, voices);
        for (int voice = 0; voice < voices; ++voice) {
            blended[voice].sums += weight * there[voice].sums;
        }
        silent += std::ranges::all_of(there, &Bin::empty) ? 1 : 0;
    }
    // A silent corner means that the field's range ends somewhere in this cell, and the bake does
    // not know where.
    return silent == 0;
}

} // namespace atrium::sound::ambience
