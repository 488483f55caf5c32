#include "bend_optimizer.hpp"

#include <algorithm>
#include <utility>

namespace atrium::air {
namespace {

/// Rounds off the length of a leg that vanishes, as it does where two edges meet.
constexpr double softening = 3e-4;
constexpr int most_steps = 16;

/// Newton's method. Each leg joins two bends, so the second derivatives are tridiagonal.
class Slider {
public:
    explicit Slider(const Route& route)
        : route_(route), count_(route.bends.size()), slides_(count_), trial_(count_), step_(count_),
          diagonal_(count_), upper_(count_)
    {
    }

    std::vector<double> run()
    {
        double length = length_at(slides_);
        for (int steps = 0; steps < most_steps; ++steps) {
            find_step();
            const double shorter = take_step(length);
            if (std::exchange(length, shorter) - shorter < 1e-7) {
                break;
            }
        }
        return std::move(slides_);
    }

private:
    [[nodiscard]] Point edge(std::size_t bend) const { return precise(route_.bends[bend].edge); }

    /// From point `i` of the route to the next.
    [[nodiscard]] Point leg(const std::vector<double>& slides, std::size_t i) const
    {
        Point way = precise(route_.point(i + 1)) - precise(route_.point(i));
        if (i < count_) {
            way += edge(i) * slides[i];
        }
        if (i > 0) {
            way -= edge(i - 1) * slides[i - 1];
        }
        return way;
    }

    [[nodiscard]] static double soft_length(const Point& way)
    {
        return std::sqrt(way.squaredNorm() + softening * softening);
    }

    [[nodiscard]] double length_at(const std::vector<double>& slides) const
    {
        double length = 0;
        for (std::size_t i = 0; i <= count_; ++i) {
            length += soft_length(leg(slides, i));
        }
        return length;
    }

    void find_step()
    {
        std::ranges::fill(step_, 0);
        std::ranges::fill(diagonal_, 1e-9);
        for (std::size_t i = 0; i <= count_; ++i) {
            const Point way = leg(slides_, i);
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
        for (std::size_t i = 0; i < count_; ++i) {
            const Bend& bend = route_.bends[i];
            if (step_[i] > 0 ? slides_[i] >= bend.slack_ahead : slides_[i] <= -bend.slack_behind) {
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

    /// Returns the new length.
    double take_step(double length)
    {
        for (int halvings = 0; halvings < 20; ++halvings) {
            for (std::size_t i = 0; i < count_; ++i) {
                const Bend& bend = route_.bends[i];
                trial_[i] = std::clamp<double>(slides_[i] + std::ldexp(step_[i], -halvings),
                                               -bend.slack_behind, bend.slack_ahead);
            }
            if (const double shorter = length_at(trial_); shorter <= length) {
                slides_.swap(trial_);
                return shorter;
            }
        }
        return length;
    }

    const Route& route_;
    std::size_t count_;
    std::vector<double> slides_;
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

std::vector<double> best_slides(const Route& route)
{
    return Slider(route).run();
}

} // namespace atrium::air
