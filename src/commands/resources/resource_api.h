// The resources of Snowflake's REST API, which its Python API calls. Each operation is a statement or two of the
// caller's, so it has that statement's privileges and errors. Failures throw SqlError.
#pragma once

#include <functional>
#include <string>

#include "base/identifier.h"
#include "base/object_kind.h"
#include "base/row_source.h"
#include "iceberg/json_fwd.h"

namespace tarn {

struct Resource {
  ObjectKind kind = ObjectKind::Database;  // or Schema, Stage, Task
  ObjectName parent;
  Identifier name;  // empty for the collection
};

class ResourceApi {
 public:
  using Run = std::function<RowSourcePtr(const std::string& sql)>;
  using Parameter = std::function<std::string(const std::string& name)>;  // of the request; empty if it is absent

  ResourceApi(Run run, Parameter parameter) : run_(std::move(run)), parameter_(std::move(parameter)) {}

  iceberg::Json list(const Resource& collection) const;
  iceberg::Json fetch(const Resource& resource) const;
  // On a resource with a name, it is CREATE OR ALTER.
  iceberg::Json create(const Resource& resource, const iceberg::Json& body) const;
  iceberg::Json drop(const Resource& resource) const;
  // `action` as in "resume".
  iceberg::Json act(const Resource& resource, const std::string& action) const;
  iceberg::Json dependents(const Resource& task) const;
  iceberg::Json files(const Resource& stage) const;

 private:
  iceberg::Json status_of(const std::string& sql) const;
  std::vector<iceberg::Json> shown(const Resource& collection, const std::string& filter) const;
  iceberg::Json described(const Resource& collection, const iceberg::Json& shown_row) const;

  Run run_;
  Parameter parameter_;
};

// From a part of a URL or a member of a body, which is spelled as in SQL.
Identifier resource_name(const std::string& text);

}  // namespace tarn
