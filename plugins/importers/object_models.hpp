#pragma once

#include <exception>
#include <map>
#include <string>

#include <atrium/world.hpp>

namespace atrium::importers {

/// Gives a model's new mesh to the world, with the box in which it differs from the old one.
using Publish = FunctionRef<void(const Mesh&, const Box&)>;

/// Keeps the editable model, such as a voxel grid, behind each of some objects. A model is dropped
/// when its object is removed or is given another mesh. `Model` must have `mesh()`.
template <class Model>
class ObjectModels {
public:
    /// `kind` completes the error "this object is not ...".
    ObjectModels(World& world, std::string kind)
        : world_(&world), kind_(std::move(kind)),
          removals_(world.subscribe<ObjectRemoved>(
              [this](const ObjectRemoved& removed) { models_.erase(removed.object.id); })),
          rebuilds_(world.subscribe<ObjectRebuilt>([this](const ObjectRebuilt& rebuilt) {
              const auto found = models_.find(rebuilt.after.id);
              if (found != models_.end() &&
                  found->second.mesh().identity() != rebuilt.after.mesh.identity()) {
                  models_.erase(found);
              }
          }))
    {
    }
    ObjectModels(const ObjectModels&) = delete;
    ObjectModels& operator=(const ObjectModels&) = delete;
    ~ObjectModels() = default;

    void attach(ObjectId object, const Model& model) { models_.insert_or_assign(object, model); }

    [[nodiscard]] const Model& of(ObjectId object) const
    {
        require_model(object);
        return models_.at(object);
    }

    /// Edits an object's model. `change` must give the model its new mesh and then publish it, and
    /// must restore the model if publishing throws.
    void edit(ObjectId object, FunctionRef<void(Model&, Publish)> change)
    {
        require_model(object);
        std::exception_ptr from_subscriber;
        change(models_.at(object), [&](const Mesh& mesh, const Box& changed) {
            try {
                world_->rebuild(object, mesh, changed);
            } catch (...) {
                // If it was a subscriber that threw, the world keeps the mesh, and so must the
                // model.
                if (world_->find(object)->mesh.identity() != mesh.identity()) {
                    throw;
                }
                from_subscriber = std::current_exception();
            }
        });
        if (from_subscriber) {
            std::rethrow_exception(from_subscriber);
        }
    }

private:
    void require_model(ObjectId object) const
    {
        const Object* found = world_->find(object);
        if (found == nullptr) {
            throw Error("no object has this id; it may have been removed");
        }
        if (!models_.contains(object)) {
            throw Error((found->name.empty() ? "this object" : "\"" + found->name + "\"") +
                        " is not " + kind_);
        }
    }

    World* world_;
    std::string kind_;
    std::map<ObjectId, Model> models_;
    Subscription removals_;
    Subscription rebuilds_;
};

} // namespace atrium::importers
