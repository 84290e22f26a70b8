// The paths in a Delta log, as keys of the stage's store.
#pragma once

#include "storage/object_store.h"

namespace tarn::delta {

// `written` is a URI: absolute, or relative to the key `folder`. Empty if it leads out of the store.
std::optional<std::string> key_of_path(std::string_view written, const std::string& folder, const ObjectStore& store);

SqlError outside_stage(std::string_view written);

}  // namespace tarn::delta
