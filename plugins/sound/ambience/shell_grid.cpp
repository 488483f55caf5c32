#include "shell_grid.hpp"

#include <cmath>
#include <numbers>

#include <atrium/detail/platform.hpp>

namespace atrium::ambience {
namespace {

constexpr float half_turn = std::numbers::pi_v<float>;
/// A square is taken whole if its side is less than this share of its distance.
constexpr float widest_square = 0.85F;
/// A pixel is no louder than it is from this far above, as a source is no louder than at 1 m.
constexpr float least_height = 1;
constexpr float fading_share = 0.2F;

/// Half the width of an even spread with this variance.
float half_width(float variance)
{
    return std::sqrt(3 * std::max(variance, 1e-12F));
}

/// Within 0.005 radians, and continuous.
float bearing_of(const MapPoint& way)
{
    const MapPoint size = way.cwiseAbs();
    const float slope = size.minCoeff() / std::max(size.maxCoeff(), 1e-20F);
    const float octant = slope * (half_turn / 4 + 0.273F * (1 - slope));
    const float quadrant = size.y() > size.x() ? half_turn / 2 - octant : octant;
    return std::copysign(way.x() < 0 ? half_turn - quadrant : quadrant, way.y());
}

/// Calls `take(cell, share, offset)` for each cell, 1 wide, that an even spread reaches. `offset`
/// is from `middle` to that of the part in the cell. All are above 0.
template <class Take>
void share_out(float middle, float half, const Take& take)
{
    const float end = middle + half;
    auto cell = static_cast<int>(middle - half);
    if (end <= static_cast<float>(cell + 1)) {
        take(cell, 1, 0);
        return;
    }
    const float width = end - (middle - half);
    for (float from = middle - half; from < end; from = static_cast<float>(++cell)) {
        const float to = std::min(end, static_cast<float>(cell + 1));
        take(cell, (to - from) / width, (from + to) / 2 - middle);
    }
}

/// One square of pixels, in metres from the listener.
class Clump {
public:
    Clump(const MapPoint& level_way, float rise, float strength, const Eigen::Matrix2f& spread,
          float range)
        : way(level_way), covariance(spread), level_squared(std::max(way.squaredNorm(), 1e-12F))
    {
        const MapPoint leaning = covariance * way;
        lengthwise = way.dot(leaning);
        const float squared = level_squared + std::max(rise * rise, least_height * least_height);
        const float inverse = 1 / squared;
        // The means of 1 / r² and of its direction, to the second order.
        const float width = covariance.trace() * inverse;
        const float length = lengthwise * inverse * inverse;
        const float fade = cut_to_range(range, strength);
        const float energy = strength * inverse * std::max(1 - width + 4 * length, 0.1F);
        per_metre_ = strength * fade * inverse * std::sqrt(inverse);
        const float toward = per_metre_ * (1 - 1.5F * width + 7.5F * length);
        const MapPoint pull = toward * way - 3 * per_metre_ * inverse * leaning;
        const float log_distance = std::log2(squared) / 2;
        amounts_ = {strength, strength * rise, energy, energy * fade};
        bearings_ = {pull.x(), toward * rise, pull.y(), energy * fade * log_distance};

        const float shell = std::clamp((log_distance - 1) / 2, 0.0F, Patches::shells - 1.001F);
        shell_ = static_cast<int>(shell);
        outer_share_ = shell - static_cast<float>(shell_);
    }

    /// Adds a share of it, which lies `aside` from the line to its middle, to a cell's shells.
    void add_to(Patch* cell, float share, const MapPoint& aside) const
    {
        const Eigen::Array4f bearings =
            bearings_ + per_metre_ * Eigen::Array4f(aside.x(), 0, aside.y(), 0);
        const float outer = share * outer_share_;
        cell[shell_].sums.head<4>() += (share - outer) * amounts_;
        cell[shell_].sums.tail<4>() += (share - outer) * bearings;
        cell[shell_ + 1].sums.head<4>() += outer * amounts_;
        cell[shell_ + 1].sums.tail<4>() += outer * bearings;
    }

    MapPoint way;
    Eigen::Matrix2f covariance;
    float level_squared;
    /// The variance along `way`, times `level_squared`.
    float lengthwise;

private:
    /// Leaves the strength that is in range, and returns how much of its energy is heard.
    float cut_to_range(float range, float& strength) const
    {
        if (4 * (level_squared + covariance.trace()) < range * range) {
            return 1;
        }
        const float half = half_width(lengthwise / level_squared);
        const float nearest = std::sqrt(level_squared) - half;
        const float within = std::clamp((range - nearest) / (2 * half), 0.0F, 1.0F);
        strength *= within;
        const float left =
            std::clamp((range - nearest - within * half) / (fading_share * range), 1e-3F, 1.0F);
        return left * left * (3 - 2 * left);
    }

    /// The halves of Patch::Sums.
    Eigen::Array4f amounts_;
    Eigen::Array4f bearings_;
    /// How its pull changes as it moves aside.
    float per_metre_;
    int shell_;
    float outer_share_;
};

/// Decides which squares of a field are taken whole, and hands each to `take` as a Clump.
template <class Take>
class Cut {
public:
    Cut(const Field& field, const Vec3& listener, Ground& ground, const Take& take)
        : settings_(field.settings), ground_(ground), take_(take), pixel_(field.pixel_size()),
          corner_(settings_.area.min() - from_above(listener)),
          above_(listener.y() - settings_.height), slight_(field.paint.total() / 32)
    {
        // Over rough ground, some pixels are nearer than those underfoot.
        const float height =
            std::abs(above_ - ground.height(from_above(listener))) / (ground.is_flat() ? 1 : 2);
        height_squared_ = std::max(height * height, least_height * least_height);
    }

    ATRIUM_FLATTEN ATRIUM_NOINLINE bool operator()(const Square& square,
                                                   const Moments& moments) const
    {
        const MapPoint half = pixel_ * (square.side / 2);
        const MapPoint middle =
            (corner_ + MapPoint(square.x, square.z).cwiseProduct(pixel_) + half).cwiseAbs();
        const float side = 2 * half.maxCoeff();
        if (const float range = settings_.range; (middle + half).squaredNorm() > range * range) {
            if ((middle - half).cwiseMax(0).squaredNorm() >= range * range) {
                return false;
            }
            if ((side > range / 4 && square.side > least_side) ||
                (moments.sum > slight_ && square.side > 1)) {
                return true;
            }
        }
        if (side * side >
                widest_square * widest_square * (middle.squaredNorm() + height_squared_) &&
            square.side > least_side) {
            return true;
        }
        const MapPoint place =
            MapPoint(square.x + moments.x, square.z + moments.z).cwiseProduct(pixel_);
        const float skew = moments.xz * pixel_.prod();
        Eigen::Matrix2f spread;
        spread << moments.xx * pixel_.x() * pixel_.x(), skew, skew,
            moments.zz * pixel_.y() * pixel_.y();
        const float floor =
            ground_.is_flat() ? 0 : ground_.remembered_height(settings_.area.min() + place);
        take_(Clump(corner_ + place, floor - above_, moments.sum * pixel_.prod(), spread,
                    settings_.range));
        return false;
    }

private:
    /// Floats tell a pixel's parts apart down to this.
    static constexpr float least_side = 1.0F / 1024;

    const FieldSettings& settings_;
    Ground& ground_;
    const Take& take_;
    MapPoint pixel_;
    /// The field's, from the listener.
    MapPoint corner_;
    float above_;
    /// With less strength, a square that the range cuts through is not worth opening.
    float slight_;
    float height_squared_;
};

template <class Take>
void visit_clumps(const Field& field, const Vec3& listener, Ground& ground, const Take& take)
{
    field.paint.descend(Cut(field, listener, ground, take));
}

} // namespace

void Patches::gather(const Field& field, const Vec3& listener, Ground& ground, const Sectors& cells)
{
    patches_.assign(cells.count * shells, {});
    const float per_radian = static_cast<float>(cells.count) / (2 * half_turn);
    visit_clumps(field, listener, ground, [&](const Clump& clump) {
        const float inverse = 1 / clump.level_squared;
        const float half =
            half_width((clump.covariance.trace() - clump.lengthwise * inverse) * inverse);
        // What is underfoot lies all round, and pulls no way.
        const MapPoint aside =
            MapPoint(-clump.way.y(), clump.way.x()) / per_radian / (1 + half * half);
        share_out((bearing_of(clump.way) + 2 * half_turn) * per_radian + 0.5F,
                  std::min(half, half_turn) * per_radian, [&](int cell, float share, float offset) {
                      clump.add_to(&patches_[cell % cells.count * shells], share, offset * aside);
                  });
    });
}

void Patches::gather(const Field& field, const Vec3& listener, Ground& ground, const Squares& cells)
{
    patches_.assign(shells * cells.columns * cells.rows, {});
    const Eigen::Array2i counts(cells.columns, cells.rows);
    const Eigen::Array2f sides = 2 * cells.reach / counts.cast<float>();
    visit_clumps(field, listener, ground, [&](const Clump& clump) {
        // Counted from two cells before the first, so that all is above 0.
        const Eigen::Array2f middle =
            ((clump.way.array() + cells.reach) / sides).max(-1).min(counts.cast<float>() + 1) + 2;
        const Eigen::Array2f half =
            ((3 * clump.covariance.diagonal().array()).sqrt() / sides).min(1);
        const auto index = [&](int axis, int cell) {
            return std::clamp(cell - 2, 0, counts[axis] - 1);
        };
        share_out(middle.y(), half.y(), [&](int row, float row_share, float down) {
            share_out(middle.x(), half.x(), [&](int column, float share, float across) {
                const MapPoint offset = sides * Eigen::Array2f(across, down);
                clump.add_to(&patches_[(index(1, row) * cells.columns + index(0, column)) * shells],
                             row_share * share,
                             offset - clump.way * clump.way.dot(offset) / clump.level_squared);
            });
        });
    });
}

} // namespace atrium::ambience
