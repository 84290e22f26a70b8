#include "plan/environment.h"

#include "plan/names.h"

namespace tarn::plan {

std::string Environment::name_of(std::optional<ObjectId> id) const { return snapshot->name_of(id); }

Inside::Inside(Environment& environment, const CatalogObject& object)
    : environment_(environment), outer_location_(environment.location), outer_rights_(environment.rights) {
  environment.location = location_of(object, *environment.snapshot);
  environment.rights = std::make_shared<const Rights>(Rights::of_role(object.owner.value(), environment.snapshot));
}

Inside::~Inside() {
  environment_.location = outer_location_;
  environment_.rights = std::move(outer_rights_);
}

}  // namespace tarn::plan
