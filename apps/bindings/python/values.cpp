#include "values.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <scene/json.hpp>

namespace atrium::python {
namespace {

/// Turns an array, a mapping or a path into Python's own kind of list, dict or string.
py::object plain(py::handle object)
{
    if (py::hasattr(object, "tolist")) {
        return object.attr("tolist")();
    }
    return py::hasattr(object, "keys") ? py::dict(py::reinterpret_borrow<py::object>(object))
                                       : checked(PyOS_FSPath(object.ptr()));
}

Value number_from(py::handle object)
{
    const double number = PyFloat_AsDouble(object.ptr());
    if (PyErr_Occurred() != nullptr) {
        throw py::error_already_set();
    }
    if (!std::isfinite(number)) {
        throw py::value_error("a float in a request or a configuration must be finite");
    }
    return number;
}

Value value_at_depth(py::handle object, std::size_t depth)
{
    PyObject* const raw = object.ptr();
    if (object.is_none() || PyBool_Check(raw)) {
        return object.is_none() ? Value() : Value(raw == Py_True);
    }
    if (PyLong_Check(raw) || PyFloat_Check(raw)) {
        return number_from(object);
    }
    if (PyUnicode_Check(raw)) {
        return std::string(utf8_of(object));
    }
    if (depth == scene::max_json_depth) {
        throw Error("lists and dicts are nested over " + std::to_string(depth) + " deep");
    }
    if (PyList_Check(raw) || PyTuple_Check(raw)) {
        Value list = Value::list();
        for (const py::handle item : object) {
            list.push(value_at_depth(item, depth + 1));
        }
        return list;
    }
    if (PyDict_Check(raw)) {
        Value map = Value::map();
        for (const auto& [key, entry] : py::reinterpret_borrow<py::dict>(object)) {
            // A key may be a number, such as the index of a voxel's colour.
            const auto kept = py::reinterpret_borrow<py::object>(entry);
            const py::str name(key);
            map.set(utf8_of(name), value_at_depth(kept, depth + 1));
        }
        return map;
    }
    return value_at_depth(plain(object), depth + 1);
}

py::object python_number(const Value& value)
{
    const std::optional<scene::JsonNumber> number = scene::json_number(value);
    if (!number) {
        return py::none();
    }
    if (const auto* whole = std::get_if<std::int64_t>(&*number)) {
        return py::int_(*whole);
    }
    if (const auto* wide = std::get_if<double>(&*number)) {
        return py::float_(*wide);
    }
    // By way of its shortest digits, 0.1F becomes 0.1 and not 0.10000000149.
    std::array<char, 32> digits{};
    double widened = 0;
    const char* const end =
        std::to_chars(digits.data(), digits.data() + digits.size(), std::get<float>(*number)).ptr;
    std::from_chars(digits.data(), end, widened);
    return py::float_(widened);
}

} // namespace

Value to_value(py::handle object)
{
    return value_at_depth(object, 0);
}

py::object to_python(const Value& value)
{
    switch (value.kind()) {
    case Value::Kind::null:
        break;
    case Value::Kind::boolean:
        return py::bool_(value.boolean());
    case Value::Kind::number:
        return python_number(value);
    case Value::Kind::text:
        return decoded(value.text());
    case Value::Kind::list: {
        const std::span<const Value> items = value.items();
        py::list list(items.size());
        for (std::size_t i = 0; i < items.size(); ++i) {
            list[i] = to_python(items[i]);
        }
        return list;
    }
    case Value::Kind::map: {
        py::dict map;
        for (const Value& entry : value.entries()) {
            map[decoded(entry.key())] = to_python(entry);
        }
        return map;
    }
    }
    return py::none();
}

std::string_view utf8_of(py::handle text)
{
    Py_ssize_t size = 0;
    const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    if (bytes == nullptr) {
        throw py::error_already_set();
    }
    return {bytes, static_cast<std::size_t>(size)};
}

py::object decoded(std::string_view text)
{
    return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void set_python_error(const Error& error)
{
    PyErr_SetObject(py::module_::import("atrium").attr("Error").ptr(), decoded(error.what()).ptr());
}

} // namespace atrium::python
