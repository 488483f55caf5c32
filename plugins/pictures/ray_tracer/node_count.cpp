#include "node_count.hpp"

#include <atrium/toolkit/internal/trace_through.hpp>

namespace atrium::tracer {

std::uint64_t count_nodes(const Traversal& structure, const Ray& ray)
{
    std::uint64_t nodes = 0;
    Hit hit;
    toolkit::closest_hits({&ray, 1}, {&hit, 1}, toolkit::TraceThrough{&structure, &nodes});
    return nodes;
}

} // namespace atrium::tracer
