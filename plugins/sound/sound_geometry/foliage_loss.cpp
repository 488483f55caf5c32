#include "foliage_loss.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

// Finds what foliage takes from the sound along a route. As in annex A of ISO 9613-2, the loss
// grows with each metre inside, up to 200 m.
//
// 1. Volumes of foliage come from OcclusionRay. A line that slid sideways into a flat face would
//    gain its whole length at once, so the segments that are cast weave about the route.
// 2. Painted foliage is sampled at even steps, each of which takes the mean of the pixels round it.
// 3. Both give stretches of the route. Where stretches overlap, the densest counts.
//
// Invariants: the weave and the steps are laid out from the route's middle, so the loss is the same
// in both directions. They follow the distance along the whole route and not along a leg, so the
// loss does not jump when a bend appears.

namespace atrium::sound::geometry {
namespace {

/// Metres of dense foliage beyond which the loss grows no more, from ISO 9613-2. Sound that has
/// further to go passes over the trees.
constexpr float max_foliage_metres = 200;

/// The weave has this many straight pieces. One piece may still lie in a face, so this divides the
/// largest jump.
constexpr int weave_pieces = 8;
/// Metres from the route. The steepest loss, of 20 dB, is spread over twice this. More would take
/// the weave of a route at head height under the ground.
constexpr float weave_radius = 0.75F;
/// Metres. A shorter route loses at most 1 dB to the built-in foliage, and is cast as it is. The
/// weave reaches its full radius at twice this length.
constexpr float min_weave_length = 10;
/// Radians. Corners that are this far apart round the route never repeat a direction.
constexpr float weave_turn = 2.39996F;

/// Metres between samples of painted foliage, and the width of each. That is about the radius of
/// the first Fresnel zone of a path of 200 m at 1 kHz, within which sound sees no detail.
constexpr float paint_step = 4;
/// Very long routes take longer steps, so that none has more samples than this.
constexpr float max_paint_steps = 512;
/// Metres between the heights from which the ground is interpolated. Routes then share them.
constexpr float ground_lattice = 8;

/// Corner `index` of the weave, as metres sideways and up. The two ends are on the route.
Eigen::Vector2f weave_corner(int index, float radius)
{
    if (index == 0 || index == weave_pieces) {
        return Eigen::Vector2f::Zero();
    }
    const float angle = weave_turn * (static_cast<float>(index) - weave_pieces / 2.0F);
    return {radius * std::sin(angle), radius * std::cos(angle)};
}

/// The metres along a line, from `from`, between which it is over an area.
std::pair<float, float> clip_to(const MapArea& area, const MapPoint& from,
                                const MapPoint& direction)
{
    std::pair<float, float> over(-infinity, infinity);
    for (int axis = 0; axis < 2; ++axis) {
        const float low = area.min()[axis] - from[axis];
        const float high = area.max()[axis] - from[axis];
        if (direction[axis] != 0) {
            over.first =
                std::max(over.first, std::min(low / direction[axis], high / direction[axis]));
            over.second =
                std::min(over.second, std::max(low / direction[axis], high / direction[axis]));
        } else if (low > 0 || high < 0) {
            return {infinity, -infinity};
        }
    }
    return over;
}

} // namespace

void FoliageLoss::attach(const QueryInputs& inputs)
{
    const Snapshot& snapshot = inputs.snapshot;
    if (!occlusion_) {
        occlusion_.emplace(snapshot.query<OcclusionRay>());
    }
    occlusion_->pin(snapshot);
    volumes_.catch_up(snapshot, heeded_);
    woods_.clear();
    for_each_field(snapshot.frame(), [&](const std::string& /*name*/, const FieldResource& field) {
        if (field.settings.foliage && field.paint.total() > 0) {
            woods_.push_back(&field);
        }
    });
    if (woods_.empty()) {
        ground_.reset();
        return;
    }
    if (!ground_) {
        ground_.emplace(snapshot);
    }
    ground_->pin(snapshot);
}

Spectrum FoliageLoss::energy_left(const Route& route)
{
    if (!volumes_.any() && woods_.empty()) {
        return Spectrum::Ones();
    }
    float total = 0;
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        total += (route.point(i + 1) - route.point(i)).norm();
    }
    stretches_.clear();
    float travelled = 0;
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        const Vec3 way = route.point(i + 1) - route.point(i);
        const Leg leg{route.point(i), way.normalized(), travelled, travelled + way.norm(), total};
        travelled = leg.end;
        if (volumes_.any()) {
            add_volumes(leg);
        }
        for (const FieldResource* field : woods_) {
            add_painted(leg, *field);
        }
    }
    return stretches_.empty() ? Spectrum(Spectrum::Ones()) : from_loss_db(loss_of_stretches());
}

void FoliageLoss::add_volumes(const Leg& leg)
{
    if (leg.total <= min_weave_length) {
        add_volumes_between(leg.from, leg.at(leg.end), leg.begin, leg.end);
        return;
    }
    const float radius = weave_radius * std::min(leg.total / min_weave_length - 1, 1.0F);
    const float piece_length = leg.total / weave_pieces;
    const Vec3 sideways = Vec3::UnitY().cross(leg.direction);
    for (int piece = 0; piece < weave_pieces; ++piece) {
        const float start = piece_length * static_cast<float>(piece);
        const auto woven = [&](float metres) -> Vec3 {
            const float share = (metres - start) / piece_length;
            const Eigen::Vector2f offset =
                (1 - share) * weave_corner(piece, radius) + share * weave_corner(piece + 1, radius);
            return leg.at(metres) + sideways * offset.x() + Vec3::UnitY() * offset.y();
        };
        const float begin = std::max(start, leg.begin);
        const float end = std::min(start + piece_length, leg.end);
        if (begin < end) {
            add_volumes_between(woven(begin), woven(end), begin, end);
        }
    }
}

void FoliageLoss::add_volumes_between(const Vec3& from, const Vec3& to, float begin, float end)
{
    const float length = (to - from).norm();
    if (length == 0) {
        return;
    }
    const float scale = (end - begin) / length;
    for (const Layer& layer : occlusion_->layers({from, to, heeded_.layers()})) {
        if (!heeded_.is_foliage(layer)) {
            continue;
        }
        const auto& material = occlusion_->frame().resource<Material>(
            heeded_.is_foliage(layer.material) ? layer.material : layer.exit_material);
        const float middle = begin + scale * (layer.enter + layer.exit) / 2;
        // A sheet has no length, and counts as its material's thickness.
        const float half = (layer.exit > layer.enter ? scale : 1) * layer.thickness / 2;
        stretches_.push_back(
            {middle - half, middle + half, 1, to_spectrum(material.loss_db) / material.thickness});
    }
}

void FoliageLoss::add_painted(const Leg& leg, const FieldResource& field)
{
    const FieldFoliage& foliage = *field.settings.foliage;
    const float step = std::max(paint_step, leg.total / max_paint_steps);
    const MapArea& area = field.settings.area;
    const auto [enter, leave] =
        clip_to({area.min().array() - paint_step - step, area.max().array() + paint_step + step},
                to_map(leg.from), to_map(leg.direction));
    const float first = std::max(leg.begin, leg.begin + enter);
    const float last = std::min(leg.end, leg.begin + leave);
    if (first >= last) {
        return;
    }
    const float middle = leg.total / 2;
    const auto last_step = static_cast<int>(std::ceil((last - middle) / step));
    for (auto i = static_cast<int>(std::floor((first - middle) / step)); i < last_step; ++i) {
        const float begin = std::max(leg.begin, middle + step * static_cast<float>(i));
        const float end = std::min(leg.end, middle + step * static_cast<float>(i + 1));
        const Vec3 point = leg.at((begin + end) / 2);
        float density = field.mean_near(to_map(point), paint_step, paint_step);
        if (density > 0) {
            density *= share_in_layer(point.y() - ground_near(to_map(point)), foliage.height);
        }
        if (density > 0 && begin < end) {
            stretches_.push_back(
                {begin, end, density, density * to_spectrum(foliage.db_per_metre)});
        }
    }
}

float FoliageLoss::ground_near(const MapPoint& place)
{
    if (ground_->is_flat()) {
        return 0;
    }
    const MapPoint corner = (place / ground_lattice).array().floor();
    const MapPoint share = place / ground_lattice - corner;
    const auto along_x = [&](float z) {
        const auto height = [&](float x) {
            const MapPoint node = (corner + MapPoint(x, z)) * ground_lattice;
            return ground_->cached_height(node.cwiseMax(-max_coordinate).cwiseMin(max_coordinate));
        };
        return std::lerp(height(0), height(1), share.x());
    };
    return std::lerp(along_x(0), along_x(1), share.y());
}

// Sweeps along the route, from each end of a stretch to the next.
Spectrum FoliageLoss::loss_of_stretches()
{
    std::ranges::sort(stretches_, {}, &Stretch::begin);
    current_.clear();
    Spectrum loss_db = Spectrum::Zero();
    float metres = 0;
    auto next = stretches_.begin();
    for (float here = next->begin; next != stretches_.end() || !current_.empty();) {
        for (; next != stretches_.end() && next->begin <= here; ++next) {
            current_.push_back(*next);
        }
        std::erase_if(current_, [&](const Stretch& stretch) { return stretch.end <= here; });
        Stretch densest{here, next != stretches_.end() ? next->begin : infinity, 0,
                        Spectrum::Zero()};
        for (const Stretch& stretch : current_) {
            densest.end = std::min(densest.end, stretch.end);
            densest.density = std::max(densest.density, stretch.density);
            densest.db_per_metre = densest.db_per_metre.max(stretch.db_per_metre);
        }
        if (!current_.empty()) {
            loss_db += densest.db_per_metre * (densest.end - here);
            metres += densest.density * (densest.end - here);
        }
        here = densest.end;
    }
    return loss_db * (max_foliage_metres / std::max(metres, max_foliage_metres));
}

} // namespace atrium::sound::geometry
