#include <algorithm>
#include <cmath>
#include <utility>

#include "string_pulling.hpp"

// Finds where each bend should lie on its edge for a route to be shortest.
//
// The length is a convex function of the bends' offsets along their edges, and is minimized by
// Newton's method with a backtracking line search. Each leg joins only two bends, so the Hessian is
// tridiagonal, and a step takes linear time by the Thomas algorithm. Offsets always stay within
// each bend's slack, and no step makes the route longer.

namespace atrium::sound::air {
namespace {

/// Metres. It keeps the length differentiable where a leg shrinks to nothing, as one does where two
/// edges meet.
constexpr double softening = 3e-4;
/// Newton's method stops after this many steps, or after one that gains fewer metres than this.
constexpr int max_steps = 16;
constexpr double min_gain = 1e-7;

class BendOptimizer {
public:
    explicit BendOptimizer(const Route& route)
        : route_(route), count_(route.bends.size()), offsets_(count_), trial_(count_),
          step_(count_), diagonal_(count_), upper_(count_)
    {
    }

    std::vector<double> run()
    {
        double length = length_at(offsets_);
        for (int steps = 0; steps < max_steps; ++steps) {
            find_step();
            const double shorter = take_step(length);
            if (std::exchange(length, shorter) - shorter < min_gain) {
                break;
            }
        }
        return std::move(offsets_);
    }

private:
    [[nodiscard]] Point edge(std::size_t bend) const { return precise(route_.bends[bend].edge); }

    /// The vector from point `i` of the route to the next, once the bends have moved by `offsets`.
    [[nodiscard]] Point leg(const std::vector<double>& offsets, std::size_t i) const
    {
        Point way = precise(route_.point(i + 1)) - precise(route_.point(i));
        if (i < count_) {
            way += edge(i) * offsets[i];
        }
        if (i > 0) {
            way -= edge(i - 1) * offsets[i - 1];
        }
        return way;
    }

    [[nodiscard]] static double soft_length(const Point& way)
    {
        return std::sqrt(way.squaredNorm() + softening * softening);
    }

    [[nodiscard]] double length_at(const std::vector<double>& offsets) const
    {
        double length = 0;
        for (std::size_t i = 0; i <= count_; ++i) {
            length += soft_length(leg(offsets, i));
        }
        return length;
    }

    /// Sets `step_` to the Newton step. It first holds the negative gradient, while `diagonal_` and
    /// `upper_` hold the Hessian.
    void find_step()
    {
        std::ranges::fill(step_, 0);
        std::ranges::fill(diagonal_, 1e-9);
        for (std::size_t i = 0; i <= count_; ++i) {
            const Point way = leg(offsets_, i);
            const double length = soft_length(way);
            const double start = i > 0 ? edge(i - 1).dot(way) / length : 0;
            const double end = i < count_ ? edge(i).dot(way) / length : 0;
            if (i > 0) {
                step_[i - 1] += start;
                diagonal_[i - 1] += (1 - start * start) / length;
                upper_[i - 1] = i < count_ ? (start * end - edge(i - 1).dot(edge(i))) / length : 0;
            }
            if (i < count_) {
                step_[i] -= end;
                diagonal_[i] += (1 - end * end) / length;
            }
        }
        // A bend that presses against the end of its slack is held still.
        for (std::size_t i = 0; i < count_; ++i) {
            const Bend& bend = route_.bends[i];
            if (step_[i] > 0 ? offsets_[i] >= bend.slack_ahead
                             : offsets_[i] <= -bend.slack_behind) {
                step_[i] = upper_[i] = upper_[i > 0 ? i - 1 : 0] = 0;
            }
        }
        for (std::size_t i = 1; i < count_; ++i) {
            const double factor = upper_[i - 1] / diagonal_[i - 1];
            diagonal_[i] -= factor * upper_[i - 1];
            step_[i] -= factor * step_[i - 1];
        }
        for (std::size_t i = count_; i-- > 0;) {
            step_[i] = (step_[i] - (i + 1 < count_ ? upper_[i] * step_[i + 1] : 0)) / diagonal_[i];
        }
    }

    /// Takes the step, halving it until the route gets no longer. Returns the new length.
    double take_step(double length)
    {
        for (int halvings = 0; halvings < 20; ++halvings) {
            for (std::size_t i = 0; i < count_; ++i) {
                const Bend& bend = route_.bends[i];
                trial_[i] = std::clamp<double>(offsets_[i] + std::ldexp(step_[i], -halvings),
                                               -bend.slack_behind, bend.slack_ahead);
            }
            if (const double shorter = length_at(trial_); shorter <= length) {
                offsets_.swap(trial_);
                return shorter;
            }
        }
        return length;
    }

    const Route& route_;
    std::size_t count_;
    std::vector<double> offsets_;
    std::vector<double> trial_;
    std::vector<double> step_;
    std::vector<double> diagonal_;
    std::vector<double> upper_;
};

} // namespace

double length_of(const Route& route)
{
    double length = 0;
    for (std::size_t i = 0; i <= route.bends.size(); ++i) {
        length += (precise(route.point(i + 1)) - precise(route.point(i))).norm();
    }
    return length;
}

std::vector<double> optimal_offsets(const Route& route)
{
    return BendOptimizer(route).run();
}

} // namespace atrium::sound::air
