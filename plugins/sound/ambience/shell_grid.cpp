#include "shell_grid.hpp"

#include <cmath>
#include <numbers>

#include <atrium/detail/platform.hpp>

// Sums the inverse-square energy of every pixel of a field, without visiting every pixel.
//
// The method is that of Barnes and Hut. The quadtree is descended until a square looks small from
// the listener, and that square is then taken as one cluster. A cluster's energy and direction are
// those of its centre of strength, with the second-order correction that its covariance gives.
//
// Each cluster is split between the cells that it covers, and between the two nearest shells, in
// shares that add up to 1. So no energy is lost, and it passes smoothly from cell to cell as the
// listener moves.

namespace atrium::sound::ambience {
namespace {

constexpr float half_turn = std::numbers::pi_v<float>;
/// A square is one cluster if its side is less than this share of its distance. A smaller share is
/// more exact and visits more nodes. docs/methods/fields.md has the errors at this one.
constexpr float opening_ratio = 0.85F;
/// Metres. A pixel is never louder than it is from this far above, just as a source is never louder
/// than at 1 m.
constexpr float min_height = 1;
/// A field fades out over this last share of its range, so that it does not end with a step.
constexpr float fading_share = 0.2F;

/// Half the width of a uniform distribution with this variance.
float half_width(float variance)
{
    return std::sqrt(3 * std::max(variance, 1e-12F));
}

/// A fast atan2(z, x). It is continuous, and within 0.005 radians.
float bearing_of(const MapPoint& way)
{
    const MapPoint size = way.cwiseAbs();
    const float slope = size.minCoeff() / std::max(size.maxCoeff(), 1e-20F);
    const float octant = slope * (half_turn / 4 + 0.273F * (1 - slope));
    const float quadrant = size.y() > size.x() ? half_turn / 2 - octant : octant;
    return std::copysign(way.x() < 0 ? half_turn - quadrant : quadrant, way.y());
}

/// Spreads a uniform interval, `middle` plus or minus `half`, over cells of width 1. Calls
/// `take(cell, share, offset)` for each cell that it reaches, where `offset` goes from `middle` to
/// the centre of the part in that cell. The whole interval must lie above 0.
template <class Take>
void distribute(float middle, float half, const Take& take)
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

/// One square of pixels that is taken as a whole. Its position is in metres from the listener.
class Cluster {
public:
    Cluster(const MapPoint& level_way, float rise, float strength, const Eigen::Matrix2f& spread,
            float range)
        : way(level_way), covariance(spread), level_squared(std::max(way.squaredNorm(), 1e-12F))
    {
        const MapPoint leaning = covariance * way;
        radial_variance = way.dot(leaning);
        const float squared = level_squared + std::max(rise * rise, min_height * min_height);
        const float inverse = 1 / squared;
        // The means of 1 / r² and of the direction over the square, by a second-order Taylor
        // expansion.
        const float width = covariance.trace() * inverse;
        const float length = radial_variance * inverse * inverse;
        const float fade = cut_to_range(range, strength);
        const float energy = strength * inverse * std::max(1 - width + 4 * length, 0.1F);
        per_metre_ = strength * fade * inverse * std::sqrt(inverse);
        const float toward = per_metre_ * (1 - 1.5F * width + 7.5F * length);
        const MapPoint direction = toward * way - 3 * per_metre_ * inverse * leaning;
        const float log_distance = std::log2(squared) / 2;
        amounts_ = {strength, strength * rise, energy, energy * fade};
        bearings_ = {direction.x(), toward * rise, direction.y(), energy * fade * log_distance};

        const float shell = std::clamp((log_distance - 1) / 2, 0.0F, ShellGrid::shells - 1.001F);
        shell_ = static_cast<int>(shell);
        outer_share_ = shell - static_cast<float>(shell_);
    }

    /// Adds a share of the cluster to a cell's shells. That share lies `aside` metres from the line
    /// to the cluster's centre.
    void add_to(PixelSums* cell, float share, const MapPoint& aside) const
    {
        ATRIUM_ASSERT(shell_ >= 0 && shell_ + 1 < static_cast<int>(ShellGrid::shells));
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
    float radial_variance;

private:
    /// Reduces `strength` to the part that is within range, and returns the fade to apply to that
    /// part.
    float cut_to_range(float range, float& strength) const
    {
        if (4 * (level_squared + covariance.trace()) < range * range) {
            return 1;
        }
        const float half = half_width(radial_variance / level_squared);
        const float nearest = std::sqrt(level_squared) - half;
        const float within = std::clamp((range - nearest) / (2 * half), 0.0F, 1.0F);
        strength *= within;
        const float left =
            std::clamp((range - nearest - within * half) / (fading_share * range), 1e-3F, 1.0F);
        return left * left * (3 - 2 * left);
    }

    /// The first and the second half of PixelSums::Sums.
    Eigen::Array4f amounts_;
    Eigen::Array4f bearings_;
    /// How its direction sum changes for each metre that a share lies aside.
    float per_metre_;
    int shell_;
    float outer_share_;
};

/// Chooses the cut through the quadtree. It is called for each square, and returns true to descend,
/// or else passes the square to `take` as a Cluster.
template <class Take>
class TreeCut {
public:
    TreeCut(const FieldResource& field, const Vec3& listener, Ground& ground, const Take& take)
        : settings_(field.settings), ground_(ground), take_(take), pixel_(field.pixel_size()),
          corner_(settings_.area.min() - to_map(listener)), above_(listener.y() - settings_.height),
          negligible_strength_(field.paint.total() / 32)
    {
        // Over rough ground some pixels are nearer than those underfoot, so only half the height
        // counts.
        const float height =
            std::abs(above_ - ground.height(to_map(listener))) / (ground.is_flat() ? 1 : 2);
        height_squared_ = std::max(height * height, min_height * min_height);
    }

    ATRIUM_FLATTEN ATRIUM_NOINLINE bool operator()(const PixelSquare& square,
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
            if ((side > range / 4 && square.side > min_side) ||
                (moments.sum > negligible_strength_ && square.side > 1)) {
                return true;
            }
        }
        if (side * side >
                opening_ratio * opening_ratio * (middle.squaredNorm() + height_squared_) &&
            square.side > min_side) {
            return true;
        }
        const MapPoint place =
            MapPoint(square.x + moments.x, square.z + moments.z).cwiseProduct(pixel_);
        const float skew = moments.xz * pixel_.prod();
        Eigen::Matrix2f spread;
        spread << moments.xx * pixel_.x() * pixel_.x(), skew, skew,
            moments.zz * pixel_.y() * pixel_.y();
        const float floor =
            ground_.is_flat() ? 0 : ground_.cached_height(settings_.area.min() + place);
        take_(Cluster(corner_ + place, floor - above_, moments.sum * pixel_.prod(), spread,
                      settings_.range));
        return false;
    }

private:
    /// In pixels. Floats cannot place a smaller square exactly in the largest map.
    static constexpr float min_side = 1.0F / 1024;

    const FieldSettings& settings_;
    Ground& ground_;
    const Take& take_;
    MapPoint pixel_;
    /// The field's corner, relative to the listener.
    MapPoint corner_;
    /// The listener's height, less the field's height above the ground.
    float above_;
    /// A square that the end of the range cuts through is not worth opening if it has less
    /// strength.
    float negligible_strength_;
    float height_squared_;
};

template <class Take>
void visit_clusters(const FieldResource& field, const Vec3& listener, Ground& ground,
                    const Take& take)
{
    field.paint.descend(TreeCut(field, listener, ground, take));
}

} // namespace

void ShellGrid::gather(const FieldResource& field, const Vec3& listener, Ground& ground,
                       const Sectors& cells)
{
    shells_.assign(cells.count * shells, {});
    const float per_radian = static_cast<float>(cells.count) / (2 * half_turn);
    visit_clusters(field, listener, ground, [&](const Cluster& cluster) {
        const float inverse = 1 / cluster.level_squared;
        const float half =
            half_width((cluster.covariance.trace() - cluster.radial_variance * inverse) * inverse);
        // A cluster underfoot lies all round the listener, so it adds to no direction.
        const MapPoint aside =
            MapPoint(-cluster.way.y(), cluster.way.x()) / per_radian / (1 + half * half);
        distribute((bearing_of(cluster.way) + 2 * half_turn) * per_radian + 0.5F,
                   std::min(half, half_turn) * per_radian,
                   [&](int cell, float share, float offset) {
                       cluster.add_to(&shells_[cell % cells.count * shells], share, offset * aside);
                   });
    });
}

void ShellGrid::gather(const FieldResource& field, const Vec3& listener, Ground& ground,
                       const Squares& cells)
{
    shells_.assign(shells * cells.columns * cells.rows, {});
    const Eigen::Array2i counts(cells.columns, cells.rows);
    const Eigen::Array2f sides = 2 * cells.reach / counts.cast<float>();
    visit_clusters(field, listener, ground, [&](const Cluster& cluster) {
        // Count from two cells before the first, so that every coordinate is positive.
        const Eigen::Array2f middle =
            ((cluster.way.array() + cells.reach) / sides).max(-1).min(counts.cast<float>() + 1) + 2;
        const Eigen::Array2f half =
            ((3 * cluster.covariance.diagonal().array()).sqrt() / sides).min(1);
        const auto index = [&](int axis, int cell) {
            return std::clamp(cell - 2, 0, counts[axis] - 1);
        };
        distribute(middle.y(), half.y(), [&](int row, float row_share, float down) {
            distribute(middle.x(), half.x(), [&](int column, float share, float across) {
                const MapPoint offset = sides * Eigen::Array2f(across, down);
                cluster.add_to(
                    &shells_[(index(1, row) * cells.columns + index(0, column)) * shells],
                    row_share * share,
                    offset - cluster.way * cluster.way.dot(offset) / cluster.level_squared);
            });
        });
    });
}

} // namespace atrium::sound::ambience
