#pragma once

#include <optional>
#include <vector>

#include <pybind11/numpy.h>

#include <atrium/shapes.hpp>

#include "method.hpp"

// The arguments of a batch, which has one row for each question. They broadcast: each has a value
// for every row, or one value for them all. They are made and destroyed under the GIL, and may be
// read without it.

namespace atrium::python {

template <class Number>
using Array = py::array_t<Number, py::array::c_style | py::array::forcecast>;

/// Given a bare count, pybind11 before 2.12 misreads the size of NumPy 2's items.
template <class Number>
[[nodiscard]] Array<Number> array_of(std::size_t count)
{
    return Array<Number>(std::vector{static_cast<py::ssize_t>(count)});
}

/// Throws a ValueError that says `problem` unless the array holds integers.
[[nodiscard]] py::array whole_numbers(py::handle given, const std::string& problem);

/// What the kinds of argument have in common.
class BatchArgument {
public:
    /// Sets the batch's count of rows, or throws if an earlier argument had another count.
    void fit(std::optional<std::size_t>& rows) const
    {
        if (rows_ && rows.value_or(*rows_) != *rows_) {
            throw py::value_error(std::string(name_) + " has " + std::to_string(*rows_) +
                                  " rows, and not " + std::to_string(*rows));
        }
        rows = rows_ ? rows_ : rows;
    }

protected:
    explicit BatchArgument(std::string_view name) : name_(name) {}

    [[nodiscard]] std::string_view name() const { return name_; }
    [[nodiscard]] bool is_shared() const { return !rows_; }
    void set_rows(std::size_t rows) { rows_ = rows; }

private:
    std::string_view name_;
    /// It is empty if one value serves every row.
    std::optional<std::size_t> rows_;
};

template <class... Columns>
[[nodiscard]] std::size_t rows_of(const Columns&... columns)
{
    std::optional<std::size_t> rows;
    (columns.fit(rows), ...);
    return rows.value_or(1);
}

/// One number or three for each row.
template <int Width>
class Floats : public BatchArgument {
public:
    /// `fallback` fills every row if the argument was left out.
    explicit Floats(const Argument& given, float fallback = 0);

    [[nodiscard]] auto operator[](std::size_t row) const
    {
        const float* first = is_shared() ? shared_.data() : values_ + Width * row;
        if constexpr (Width > 1) {
            return Vec3(first);
        } else {
            return *first;
        }
    }

private:
    std::array<float, Width> shared_{};
    /// Keeps `values_` alive.
    py::object array_;
    const float* values_ = nullptr;
};

using Numbers = Floats<1>;
using Vectors = Floats<3>;

/// Makes an `Item` of each row.
template <class Item>
[[nodiscard]] std::vector<Item> items_of(const Vectors& column)
{
    std::vector<Item> items(rows_of(column));
    for (std::size_t i = 0; i < items.size(); ++i) {
        items[i] = Item{column[i]};
    }
    return items;
}

/// Some objects for each row. An id, a name or a flat list of them serves every row, and an array
/// of ids of the shape (n, k) has k for each.
class ObjectLists : public BatchArgument {
public:
    ObjectLists(SharedWorld& world, const Argument& given);

    [[nodiscard]] std::span<const ObjectId> operator[](std::size_t row) const
    {
        return std::span(ids_).subspan(is_shared() ? 0 : width_ * row, width_);
    }
    /// Every object, row after row.
    [[nodiscard]] std::span<const ObjectId> all() const { return ids_; }

private:
    std::vector<ObjectId> ids_;
    std::size_t width_ = 0;
};

inline constexpr std::string_view layers_parameter = "layers=0xFFFFFFFF";

/// The `layers` and `ignore` of a batch.
class Filters {
public:
    /// Rays, Proximity and Visibility can leave out only one object in a row.
    enum class Ignoring : std::uint8_t { one, many };

    Filters(SharedWorld& world, const Arguments& given, Ignoring ignoring);

    void fit(std::optional<std::size_t>& rows) const { ignored_.fit(rows); }

    /// Returns the question of this row with its filters. It may point into this.
    template <class Question>
    [[nodiscard]] Question applied(Question question, std::size_t row) const
    {
        const std::span<const ObjectId> ignored = ignored_[row];
        question.layers = layers_;
        if constexpr (std::same_as<decltype(question.ignore), ObjectId>) {
            question.ignore = ignored.empty() ? ObjectId() : ignored.front();
        } else {
            question.ignore = ignored;
        }
        return question;
    }

private:
    LayerMask layers_;
    ObjectLists ignored_;
};

/// Without the GIL, makes `count` questions with `make(row)`, and calls `ask(handle, questions,
/// first_row)` on slices of them, so that a large batch is never copied whole. All are answered
/// from one snapshot, if `ask` makes one call of the handle.
template <class Type, class Make, class Ask>
void ask_batch(SharedWorld& world, std::size_t count, const Make& make, const Ask& ask)
{
    constexpr std::size_t slice = 1U << 16U;
    world.read_with<Type>([&](Type& following) {
        std::optional<Type> pinned;
        if (count > slice) {
            pinned = world.world().query<Type>();
            pinned->pin(world.world().snapshot());
        }
        std::vector<decltype(make(0))> questions;
        questions.reserve(std::min(count, slice));
        for (std::size_t first = 0; first < count; first += slice) {
            questions.clear();
            for (std::size_t row = first; row < std::min(count, first + slice); ++row) {
                questions.push_back(make(row));
            }
            ask(pinned ? *pinned : following, std::span(std::as_const(questions)), first);
        }
    });
}

} // namespace atrium::python
