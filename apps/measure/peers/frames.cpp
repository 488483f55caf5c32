#include "frames.hpp"

namespace atrium::measure {

std::vector<FrameTimes> time_frames(const Motion& motion, std::size_t frames,
                                    const std::vector<Side>& sides)
{
    constexpr std::size_t frames_a_turn = 50;
    std::vector<FrameTimes> times(sides.size());
    for (std::size_t first = 0; first < frames; first += frames_a_turn) {
        const std::size_t end = std::min(first + frames_a_turn, frames);
        for (std::size_t side = 0; side < sides.size(); ++side) {
            times[side].name = sides[side].name;
            for (std::size_t frame = first; frame < end; ++frame) {
                const Edits edits = motion(frame);
                const double seconds =
                    processor_seconds_for([&] { sides[side].frame(edits, frame); });
                times[side].mean += seconds / static_cast<double>(frames);
                times[side].worst = std::max(times[side].worst, seconds);
            }
        }
    }
    return times;
}

void add_frames(Benchmark& benchmark, const std::vector<FrameTimes>& times)
{
    const FrameTimes& fastest =
        *std::ranges::min_element(times.begin() + 1, times.end(), {}, &FrameTimes::mean);
    benchmark.add("", fastest.name, times.front().mean, fastest.mean);
    benchmark.add_figure("worst_seconds", times.front().worst);
    benchmark.add_figure("peer_worst_seconds", fastest.worst);
}

TestScene scene_after(TestScene scene, const Motion& motion, std::size_t frames)
{
    // Only the last move of a prop matters.
    for (std::size_t frame = motion(0).replaces ? 0 : frames - 1; frame < frames; ++frame) {
        for (const auto& [number, prop] : motion(frame).props) {
            scene.props[number] = prop;
        }
    }
    return scene;
}

} // namespace atrium::measure
