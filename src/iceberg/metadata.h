// One metadata file of a table. Immutable, so threads may share it.
#pragma once

#include <map>
#include <memory>

#include "iceberg/partitioning.h"

namespace tarn::iceberg {

inline constexpr std::string_view kMainBranch = "main";
// In a snapshot's summary: the statements that made it, with commas between.
inline const std::string kQueryIdsKey = "tarn.query-ids";

struct Snapshot {
  static Snapshot parse(const Json& json);
  std::optional<std::int64_t> summary_count(const std::string& name) const;

  std::int64_t id = 0;
  std::optional<std::int64_t> parent_id;
  std::int64_t sequence = 0;
  std::int64_t timestamp_ms = 0;
  std::string manifest_list;
  std::vector<std::string> manifests;  // instead of a list, in version 1
  std::map<std::string, std::string> summary;
};

struct Reference {
  std::int64_t snapshot_id = 0;
  bool is_tag = false;
  std::optional<std::int64_t> max_age_ms;
  std::optional<std::int64_t> min_snapshots_to_keep;
  std::optional<std::int64_t> max_snapshot_age_ms;
};

struct Metadata {
  struct LogEntry {
    std::int64_t timestamp_ms = 0;
    std::int64_t snapshot_id = 0;
  };

  // Throws SqlError if it is malformed, or of a newer version of the format.
  explicit Metadata(Json json);

  const Schema& schema() const { return schemas[current_schema]; }
  // Throws SqlError if there is none.
  const PartitionSpec& spec(int id) const;
  // Each is null if there is none.
  const Snapshot* snapshot(std::int64_t id) const;
  const Snapshot* current_snapshot() const;
  // As `path_to`, in the current schema or else the latest that has it.
  std::vector<const Field*> path_to_field(int id) const;
  // The current schema's columns, and then those of row lineage if they are wanted.
  Fields row_fields(bool with_lineage) const;
  // The types of a spec's values.
  Fields partition_type(const PartitionSpec& spec) const;
  std::string property(const std::string& name, const std::string& otherwise = "") const;

  std::shared_ptr<const Json> document;  // with what Tarn does not know, too
  int format_version = 2;
  std::string uuid;
  std::string location;  // without a last slash
  std::int64_t last_sequence = 0;
  std::int64_t last_updated_ms = 0;
  std::int64_t next_row_id = 0;
  int last_column_id = 0;
  int last_partition_id = 0;
  std::vector<Schema> schemas;
  std::size_t current_schema = 0;
  std::vector<PartitionSpec> specs;
  int default_spec_id = 0;
  std::map<std::string, std::string> properties;
  std::optional<NameMapping> name_mapping;
  std::vector<Snapshot> snapshots;
  std::vector<LogEntry> snapshot_log;
  std::map<std::string, Reference, std::less<>> references;
};

using MetadataPtr = std::shared_ptr<const Metadata>;

}  // namespace tarn::iceberg
