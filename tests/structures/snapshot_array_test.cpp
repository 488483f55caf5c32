// A SnapshotArray publishes what was written, in as few copies as its readers allow.

#include <deque>

#include <gtest/gtest.h>

#include <atrium/toolkit/snapshot_array.hpp>

#include "shapes.hpp"

namespace atrium::testing {
namespace {

TEST(SnapshotArray, HasTwoCopiesAndAThirdOnlyWhileAReaderNeedsIt)
{
    toolkit::SnapshotArray<int> array;
    array.assign(std::vector<int>(1000));
    auto latest = array.publish();
    const auto frames = [&](int count) {
        for (int frame = 1; frame <= count; ++frame) {
            array.edit(frame) = frame;
            latest = array.publish();
        }
        return array.bytes() / sizeof(int);
    };
    EXPECT_EQ(frames(5), 2000U);
    auto held = latest;
    EXPECT_EQ(frames(9), 3000U);
    EXPECT_EQ((*held)[9], 0);
    held.reset();
    EXPECT_EQ(frames(300), 2000U);
}

TEST(SnapshotArray, GrowsAheadOfItsItemsAndStaysRight)
{
    toolkit::SnapshotArray<int> array;
    std::vector<int> model(4000);
    array.edit(3999) = 0;
    auto latest = array.publish();
    Dice dice(8);
    for (int frame = 1; frame < 1500; ++frame) {
        for (int i = 0; i < 400; ++i) {
            const auto index = static_cast<std::uint32_t>(dice.below(model.size()));
            array.edit(index) = model[index] = frame;
        }
        const int* const first = &array[0];
        array.edit(array.size()) = model.emplace_back(frame);
        ASSERT_EQ(&array[0], first) << "it was reallocated in frame " << frame;
        latest = array.publish();
        ASSERT_EQ(*latest, model);
    }
}

TEST(SnapshotArray, StaysRightAsItGrowsAndShrinksUnderItsReaders)
{
    using Array = toolkit::SnapshotArray<int>;
    for (unsigned seed = 0; seed < 2000; ++seed) {
        Dice dice(seed);
        Array array;
        std::vector<int> model;
        std::deque<std::pair<Array::Published, std::vector<int>>> held;
        const std::size_t readers = 1 + dice.below(3);
        int value = 0;
        for (int frame = 0; frame < 60 && model.size() < 1000; ++frame) {
            for (auto added = dice.one_in(3) ? 0 : dice.below(model.size() / 8 + 5); added-- > 0;) {
                array.edit(array.size()) = model.emplace_back(++value);
            }
            if (dice.one_in(9)) {
                model.resize(model.size() - dice.below(model.size() / 5 + 1));
                array.truncate(static_cast<std::uint32_t>(model.size()));
            }
            for (auto edits = dice.below(model.size() / 2 + 1); edits-- > 0;) {
                const auto index = static_cast<std::uint32_t>(dice.below(model.size()));
                array.edit(index) = model[index] = ++value;
            }
            held.emplace_back(array.publish(), model);
            for (const auto& [published, expected] : held) {
                ASSERT_TRUE(*published == expected) << "seed " << seed << ", frame " << frame;
            }
            if (held.size() > readers) {
                held.pop_front();
            }
        }
    }
}

} // namespace
} // namespace atrium::testing
