#include <atrium/frame.hpp>

#include <atrium/internal/packed_id.hpp>

#include "frame_data.hpp"
#include "text.hpp"

namespace atrium {

Frame::Frame(std::unique_ptr<const Data> data) : data_(std::move(data)) {}

Frame::~Frame() = default;

std::uint64_t Frame::number() const
{
    return data_->number;
}

std::size_t Frame::object_count() const
{
    return data_->object_count;
}

const Object* Frame::find(ObjectId id) const
{
    return data_->objects.find(id);
}

const Object* Frame::find(std::string_view name) const
{
    const Object* found = nullptr;
    if (!name.empty()) {
        for_each_object([&, wanted = to_nfc(name)](const Object& object) {
            if (to_nfc(object.name) == wanted) {
                found = &object;
            }
        });
    }
    return found != nullptr ? found : find(id_in(name));
}

void Frame::for_each_object(FunctionRef<void(const Object&)> visit) const
{
    std::size_t left = data_->object_count;
    for (std::uint32_t slot = 0; left > 0; ++slot) {
        if (const Object* object = data_->objects.at(slot)) {
            visit(*object);
            --left;
        }
    }
}

void Frame::for_each_change(const Frame& earlier,
                            FunctionRef<void(const Object*, const Object*)> visit) const
{
    data_->objects.for_each_change(earlier.data_->objects, visit);
}

std::span<const std::string> Frame::resource_names(std::string_view type) const
{
    return data_->resources->names(type);
}

std::uint64_t Frame::resource_version() const
{
    return data_->resources->version();
}

const void* Frame::find_resource(std::string_view type, std::size_t id) const
{
    return data_->resources->at(type, id);
}

} // namespace atrium
