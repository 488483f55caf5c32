#include "batch_arguments.hpp"

#include <algorithm>
#include <cstring>

#include <atrium/internal/packed_id.hpp>

namespace atrium::python {
namespace {

/// Reads one of Python's own floats or small ints.
bool read_number(PyObject* object, float& number)
{
    if (PyFloat_CheckExact(object)) {
        number = static_cast<float>(PyFloat_AS_DOUBLE(object));
        return true;
    }
    int overflow = 1;
    if (PyLong_CheckExact(object)) {
        number = static_cast<float>(PyLong_AsLongAndOverflow(object, &overflow));
    }
    return overflow == 0;
}

template <class Number>
bool read_items(const py::array& array, std::array<float, 3>& row)
{
    if (!array.dtype().is(py::dtype::of<Number>())) {
        return false;
    }
    for (py::ssize_t i = 0; i < 3; ++i) {
        Number item{};
        std::memcpy(&item, static_cast<const char*>(array.data()) + i * array.strides(0),
                    sizeof item);
        row[i] = static_cast<float>(item);
    }
    return true;
}

// These two read the usual forms of a single value, for which NumPy would take longer to make an
// array than a ray takes. They return false for any other form.

bool read_single(py::handle given, std::array<float, 1>& row)
{
    return read_number(given.ptr(), row[0]);
}

bool read_single(py::handle given, std::array<float, 3>& row)
{
    PyObject* const raw = given.ptr();
    if (PyList_CheckExact(raw) || PyTuple_CheckExact(raw)) {
        PyObject* const* items = PySequence_Fast_ITEMS(raw);
        return PySequence_Fast_GET_SIZE(raw) == 3 && read_number(items[0], row[0]) &&
               read_number(items[1], row[1]) && read_number(items[2], row[2]);
    }
    if (!py::isinstance<py::array>(given)) {
        return false;
    }
    const auto array = py::reinterpret_borrow<py::array>(given);
    return array.ndim() == 1 && array.shape(0) == 3 &&
           (read_items<float>(array, row) || read_items<double>(array, row));
}

/// Whether it is an id or a name.
bool is_one_object(py::handle given)
{
    return py::isinstance<py::str>(given) ||
           (PyIndex_Check(given.ptr()) != 0 && !py::isinstance<py::array>(given));
}

ObjectId id_from(SharedWorld& world, const Argument& given)
{
    if (!py::isinstance<py::str>(given.value)) {
        return unpacked<ObjectId>(given.value_or<std::uint64_t>(0, "ids or names"));
    }
    ObjectId id;
    world.write(
        [&, name = std::string(utf8_of(given.value))] { id = scene::id_of(world.world(), name); });
    return id;
}

} // namespace

py::array whole_numbers(py::handle given, const std::string& problem)
{
    py::array array = py::array::ensure(given);
    if (!array ||
        (array.size() > 0 && array.dtype().kind() != 'i' && array.dtype().kind() != 'u')) {
        throw py::value_error(problem);
    }
    return array;
}

template <int Width>
Floats<Width>::Floats(const Argument& given, float fallback) : BatchArgument(given.name)
{
    if (!given.value) {
        shared_.fill(fallback);
    } else if (!read_single(given.value, shared_)) {
        auto array = Array<float>::ensure(given.value);
        if (!array) {
            throw py::type_error(std::string(name()) + " must be numbers");
        }
        const py::ssize_t batch_axes = array.ndim() - (Width > 1 ? 1 : 0);
        if (batch_axes < 0 || batch_axes > 1 || (Width > 1 && array.shape(batch_axes) != Width)) {
            throw py::value_error(std::string(name()) +
                                  (Width > 1 ? " must have the shape (n, 3) or (3,)"
                                             : " must be a number, or have the shape (n,)"));
        }
        values_ = array.data();
        if (batch_axes == 0) {
            std::copy_n(values_, Width, shared_.begin());
        } else {
            set_rows(array.shape(0));
        }
        array_ = std::move(array);
    }
    // NumPy converts None to NaN, and every row would then miss.
    if (Width == 1 && is_shared() && std::isnan(shared_[0])) {
        throw py::value_error(std::string(name()) + " is not a number");
    }
}

template class Floats<1>;
template class Floats<3>;

ObjectLists::ObjectLists(SharedWorld& world, const Argument& given) : BatchArgument(given.name)
{
    if (!given.value) {
        return;
    }
    if (is_one_object(given.value)) {
        ids_.push_back(id_from(world, given));
    } else if (!py::isinstance<py::array>(given.value) &&
               PySequence_Check(given.value.ptr()) != 0 &&
               std::all_of(given.value.begin(), given.value.end(), is_one_object)) {
        for (const py::handle item : given.value) {
            ids_.push_back(id_from(world, {item, name()}));
        }
    } else {
        const std::string wanted =
            std::string(name()) + " must be ids or names, or ids of the shape (n, k)";
        const Array<std::uint64_t> array(whole_numbers(given.value, wanted));
        if (array.ndim() > 2) {
            throw py::value_error(wanted);
        }
        std::transform(array.data(), array.data() + array.size(), std::back_inserter(ids_),
                       unpacked<ObjectId>);
        if (array.ndim() == 2) {
            set_rows(array.shape(0));
            width_ = array.shape(1);
            return;
        }
    }
    width_ = ids_.size();
}

Filters::Filters(SharedWorld& world, const Arguments& given, Ignoring ignoring)
    : layers_(given["layers"].mask()), ignored_(world, given["ignore"])
{
    if (ignoring == Ignoring::one && !ignored_.all().empty() && ignored_[0].size() > 1) {
        throw py::value_error("only a shape can ignore more than one object; for one in each row, "
                              "give ignore the shape (n, 1)");
    }
}

} // namespace atrium::python
