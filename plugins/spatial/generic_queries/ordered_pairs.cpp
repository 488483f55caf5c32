#include "ordered_pairs.hpp"

#include <algorithm>
#include <functional>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <atrium/detail/platform.hpp>

namespace atrium::generic {
namespace {

/// Computes `a < b` without a branch that a sort or a search would mispredict.
constexpr auto comes_first = [](const OrderedPairs::Key& a, const OrderedPairs::Key& b) {
    return a[0] < b[0] + static_cast<std::uint64_t>(a[1] < b[1]);
};

} // namespace

std::span<const ObjectPair> OrderedPairs::apply()
{
    if (!toggles_.empty()) {
        boost::sort::pdqsort_branchless(
            toggles_.begin(), toggles_.end(),
            [](const Toggle& a, const Toggle& b) { return comes_first(a.key, b.key); });
        remove_found();
        insert_rest();
        toggles_.clear();
        ATRIUM_ASSERT(std::ranges::adjacent_find(keys_, std::not_fn(comes_first)) == keys_.end());
    }
    return ids_;
}

void OrderedPairs::clear()
{
    keys_.clear();
    ids_.clear();
    toggles_.clear();
}

/// Leaves in `toggles_` only the pairs that are to be added.
void OrderedPairs::remove_found()
{
    std::size_t next = 0;
    std::size_t removed = 0;
    const auto keep_up_to = [&](std::size_t end) {
        if (removed > 0) {
            std::copy(keys_.data() + next, keys_.data() + end, keys_.data() + next - removed);
            std::copy(ids_.data() + next, ids_.data() + end, ids_.data() + next - removed);
        }
    };
    std::size_t added = 0;
    for (std::size_t i = 0; i < toggles_.size(); ++i) {
        const Key& key = toggles_[i].key;
        if (i + 1 < toggles_.size() && !comes_first(key, toggles_[i + 1].key)) {
            ++i;
            continue;
        }
        const std::size_t at =
            std::lower_bound(keys_.begin() + next, keys_.end(), key, comes_first) - keys_.begin();
        if (at == keys_.size() || comes_first(key, keys_[at])) {
            toggles_[added++] = toggles_[i];
            continue;
        }
        keep_up_to(at);
        next = at + 1;
        ++removed;
    }
    keep_up_to(keys_.size());
    keys_.resize(keys_.size() - removed);
    ids_.resize(keys_.size());
    toggles_.resize(added);
}

void OrderedPairs::insert_rest()
{
    std::size_t end = keys_.size();
    if (const std::size_t size = end + toggles_.size(); size > keys_.capacity()) {
        // An eighth more, so that a few new pairs do not make a large array double.
        keys_.reserve(size + size / 8);
        ids_.reserve(size + size / 8);
    }
    keys_.resize(end + toggles_.size());
    ids_.resize(keys_.size());
    // Going from the back, each run of old pairs moves only once.
    for (std::size_t earlier = toggles_.size(); earlier-- > 0;) {
        const Toggle& each = toggles_[earlier];
        const std::size_t at =
            std::lower_bound(keys_.data(), keys_.data() + end, each.key, comes_first) -
            keys_.data();
        const auto insert = [&](auto* column, const auto& value) {
            std::copy_backward(column + at, column + end, column + end + earlier + 1);
            column[at + earlier] = value;
        };
        insert(keys_.data(), each.key);
        insert(ids_.data(), each.ids);
        end = at;
    }
}

} // namespace atrium::generic
