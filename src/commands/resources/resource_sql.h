// From the JSON of a resource to SQL. Only a task's definition and condition are taken as SQL; all else stays text.
#pragma once

#include "commands/resources/resource_api.h"

namespace tarn {

std::string quoted_name(const ObjectName& name);
std::string quoted_name(const Resource& resource);
// What follows the name in CREATE. Each member becomes the option of its name, so the statement refuses one that Tarn
// lacks. Throws SqlError.
std::string clauses_of(const Resource& resource, const iceberg::Json& body);

}  // namespace tarn
