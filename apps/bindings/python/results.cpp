// The Python types that hold the answers of a batch. They are written against Python's own
// interface, since making an instance of a pybind11 class takes as long as a ray does.

#include "results.hpp"

#include <bit>
#include <numeric>

namespace atrium::python {
namespace {

// An id is viewed in place as the number that packed() would make of it.
static_assert(std::endian::native == std::endian::little && offsetof(ObjectId, generation) == 4);

template <class Item>
struct ResultsObject {
    PyObject head;
    Results<Item> results;
};

/// Set once, as the module loads.
template <class Item>
PyTypeObject* results_type = nullptr;

template <class Item>
Results<Item>& results_in(PyObject* self)
{
    return reinterpret_cast<ResultsObject<Item>*>(self)->results;
}

template <class Item, class Number, auto Member>
PyGetSetDef column(const char* name, const char* help)
{
    const getter view = [](PyObject* self, void* /*closure*/) {
        return guarded([&] { return strided<Number>(results_in<Item>(self).items, Member, self); });
    };
    return {name, view, nullptr, help, nullptr};
}

template <class Item>
PyObject* rows_in(PyObject* self, void* /*closure*/)
{
    return guarded([&] {
        const auto& [items, rows] = results_in<Item>(self);
        auto array = array_of<std::int64_t>(items.size());
        if (rows.empty()) {
            std::iota(array.mutable_data(), array.mutable_data() + items.size(), 0);
        }
        std::ranges::copy(rows, array.mutable_data());
        return array;
    });
}

/// Adds a type that has `row`, `object` and these other columns.
template <class Item, class... Columns>
void add_results_type(py::module_& module, const char* name, const char* help, Columns... others)
{
    // Python keeps pointers to both for as long as the process lives.
    static const std::string full_name = std::string("atrium.") + name;
    static std::array columns{
        PyGetSetDef{"row", rows_in<Item>, nullptr, "The row of the batch that each entry answers.",
                    nullptr},
        column<Item, std::uint64_t, &Item::object>("object", "The objects' ids."), others...,
        PyGetSetDef{}};
    const destructor destroy = [](PyObject* self) {
        std::destroy_at(&results_in<Item>(self));
        PyObject_Free(self);
        Py_DECREF(results_type<Item>);
    };
    std::array slots{PyType_Slot{Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                     PyType_Slot{Py_tp_getset, columns.data()},
                     PyType_Slot{Py_tp_doc, const_cast<char*>(help)}, PyType_Slot{}};
    PyType_Spec spec{full_name.c_str(), sizeof(ResultsObject<Item>), 0, Py_TPFLAGS_DEFAULT,
                     slots.data()};
    const py::handle type = checked(PyType_FromSpec(&spec)).release();
    results_type<Item> = reinterpret_cast<PyTypeObject*>(type.ptr());
    results_type<Item>->tp_new = nullptr; // Only a query can make one.
    module.attr(name) = type;
}

/// Adds a type whose items lie on a surface.
template <class Item, class... Columns>
void add_surface_type(py::module_& module, const char* name, const char* help, Columns... others)
{
    add_results_type<Item>(
        module, name, help, column<Item, float, &Item::point>("point", "Points on the surfaces."),
        column<Item, float, &Item::normal>("normal", "Unit vectors that lead out of the objects."),
        column<Item, MaterialId, &Item::material>("material", "Indices into World.materials."),
        others...);
}

} // namespace

template <class Item>
py::object to_python(Results<Item>&& results)
{
    py::object made = checked(PyObject_New(PyObject, results_type<Item>));
    std::construct_at(&results_in<Item>(made.ptr()), std::move(results));
    return made;
}

template py::object to_python(Results<Hit>&&);
template py::object to_python(Results<Contact>&&);
template py::object to_python(Results<Listed>&&);

void add_results(py::module_& module)
{
    add_surface_type<Hit>(
        module, "Hits",
        "Arrays with an entry for each hit. A miss has the object 0 and an infinite distance.",
        column<Hit, float, &Hit::distance>("distance", "In metres."),
        column<Hit, std::uint32_t, &Hit::part>("part", "Indices of chunks within the meshes."),
        column<Hit, std::uint32_t, &Hit::triangle>("triangle", "Indices within those chunks."));
    add_surface_type<Contact>(
        module, "Contacts", "Arrays with an entry for each contact.",
        column<Contact, float, &Contact::depth>("depth", "Of penetration, in metres."));
    add_results_type<Listed>(module, "Objects", "Arrays with an entry for each object found.");
}

} // namespace atrium::python
