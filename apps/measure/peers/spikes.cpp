#include <measure/models.hpp>
#include <measure/motion.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "rows.hpp"

namespace atrium::measure {
namespace {

/// Only `build` is timed: by the caller's processor time, which leaves out the machine's other
/// work, and by the wall clock, which includes any wait for another thread.
void print_builds(const Table& table, const std::string& title, const TestScene& scene,
                  const Motion& motion, std::size_t frames)
{
    TestWorld own(scene);
    std::vector<double> processor(frames);
    std::vector<double> wall(frames);
    for (std::size_t frame = 0; frame < frames; ++frame) {
        own.edit(motion(frame));
        wall[frame] = seconds_for([&] {
            processor[frame] = processor_seconds_for([&] { own.build(); }, CLOCK_THREAD_CPUTIME_ID);
        });
    }
    const auto worst = std::ranges::max_element(processor);
    table.print_row({title, fixed(median(processor) * 1e3, 2), fixed(*worst * 1e3, 2),
                     fixed(*worst / median(processor), 1),
                     std::to_string(worst - processor.begin()),
                     fixed(std::ranges::max(wall) / median(wall), 1)});
}

} // namespace

void print_spikes(const Options& options)
{
    const TestScene scene = heaps_of_props(100'000);
    const Table table = Table::aligned({{"A build among 100,000 props", -28},
                                        {"median ms", 11},
                                        {"worst ms", 10},
                                        {"ratio", 7},
                                        {"in frame", 10},
                                        {"ratio by the wall clock", 25}});
    for (const std::size_t stride : {100, 10}) {
        const std::string share = std::to_string(100 / stride);
        print_builds(table, share + "% move", scene, drift(scene, stride), options.frames);
        print_builds(table, share + "% are replaced", scene, turnover(scene, stride),
                     options.frames);
    }
    TestScene few = scene;
    few.props.resize(1'000);
    fmt::print("\nBytes for each object: {:.0f}\n",
               (world_bytes(scene) - world_bytes(few)) /
                   static_cast<double>(scene.props.size() - few.props.size()));
}

} // namespace atrium::measure
