// Connected-component labelling of a brick, by union-find over runs of linked cells along x. A row
// seldom has more than two runs, so there are far fewer runs than cells.

#include "components.hpp"

#include <algorithm>

#include <atrium/toolkit/internal/disjoint_sets.hpp>

namespace atrium::rooms {

ATRIUM_FLATTEN std::vector<std::uint16_t> label_components(const RowBits& members,
                                                           const RowLinks& links, int rows,
                                                           Label first, PerCell<Label>& labels)
{
    RowBits starts{};
    RowBits runs_before{};
    std::uint16_t runs = 0;
    for (int row = 0; row < rows; ++row) {
        starts[row] = members[row] & ~(links[0][row] << 1U);
        runs_before[row] = runs;
        for_each_bit(starts[row], [&](int /*x*/) { ++runs; });
    }
    const auto run_at = [&](int row, int x) {
        std::uint32_t run = runs_before[row] - 1;
        for_each_bit(starts[row] & ((2U << x) - 1), [&](int /*start*/) { ++run; });
        return run;
    };
    toolkit::DisjointSets sets(runs);
    for (const int axis : {1, 2}) {
        for (int row = 0; row + row_step[axis] < rows; ++row) {
            const int next = row + row_step[axis];
            const unsigned across = links[axis][row];
            // A link joins nothing new if the link before it joins the same two runs.
            const unsigned repeats = (across & links[0][row] & links[0][next]) << 1U;
            for_each_bit(across & ~repeats,
                         [&](int x) { sets.join(run_at(row, x), run_at(next, x)); });
        }
    }

    const std::vector<std::uint32_t> groups = sets.numbered();
    std::vector<std::uint16_t> firsts;
    auto group = groups.begin();
    for (int row = 0; row < rows; ++row) {
        for_each_bit(starts[row], [&](int x) {
            const int cell = row * brick_side + x;
            ATRIUM_ASSERT(group != groups.end() && *group <= firsts.size());
            if (*group == firsts.size()) {
                firsts.push_back(cell);
            }
            std::fill_n(&labels[cell], std::countr_one<unsigned>(links[0][row] >> x) + 1,
                        first + *group++);
        });
    }
    return firsts;
}

} // namespace atrium::rooms
