// Every change of a table's metadata is a list of the REST protocol's updates, whichever catalog applies it.
#pragma once

#include "iceberg/json.h"
#include "iceberg/metadata.h"

namespace tarn::iceberg {

struct Commit {
  void require(const std::string& type, Json members);
  void update(const std::string& action, Json members);

  void require_reference(const Metadata& base, const std::string& name);

  // Each of these also requires what it builds on to be unchanged.
  void set_schema(const Metadata& base, Schema schema);
  void set_spec(const Metadata& base, const PartitionSpec& spec);
  // Without a reference, it removes the name.
  void set_reference(const Metadata& base, const std::string& name, const std::optional<Reference>& reference);

  Json requirements = Json::array();
  Json updates = Json::array();
  std::optional<std::int64_t> new_snapshot_id;
};

// `base` is null for a table that does not exist yet. Throws Conflict if a requirement does not hold, and another
// SqlError for what is unknown or makes no sense. `base_path`, unless it is empty, goes into the log of metadata files.
MetadataPtr apply_commit(const Metadata* base, const std::string& base_path, const Commit& commit, std::int64_t now_ms);

// From the body of a request to create a table. It numbers the fields afresh.
Commit creation_of(const Json& request, const std::string& location);
// In version 2, and with the ids that the fields have.
Commit creation_with_ids(const std::string& uuid, const std::string& location, const Schema& schema,
                         const PartitionSpec& spec, const Properties& properties);

}  // namespace tarn::iceberg
