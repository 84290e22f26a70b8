// Changes of an Iceberg table's partitioning, its format version and its version tags.
#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "catalog/streams.h"
#include "commands/iceberg/columns.h"
#include "commands/iceberg/commits.h"
#include "commands/iceberg/fields.h"
#include "commands/results.h"
#include "iceberg/new_files.h"
#include "iceberg/updates.h"

namespace tarn {
namespace {

RowSourcePtr change_metadata(
    Command& command, const ast::Target& target,
    const std::function<void(const CatalogObject&, const iceberg::Metadata&, iceberg::Commit&)>& change) {
  if (const ObjectPtr table = iceberg_table_to_alter(command, target)) {
    commit_to_table(command.session, table->id, [&](const OpenedTable& opened, iceberg::NewFiles&) {
      iceberg::Commit commit;
      change(*opened.object, *opened.table.metadata, commit);
      return commit;
    });
  }
  return executed();
}

auto same_term(const iceberg::PartitionField& wanted) {
  return [&](const iceberg::PartitionField& field) {
    return field.source_id == wanted.source_id && field.transform == wanted.transform;
  };
}

// One that the table has had before gets its old id and name again.
iceberg::PartitionField with_id(iceberg::PartitionField field, const iceberg::Metadata& metadata) {
  for (const iceberg::PartitionSpec& spec : metadata.specs) {
    if (const auto known = std::ranges::find_if(spec.fields, same_term(field)); known != spec.fields.end()) {
      field.id = known->id;
      if (field.transform.name != iceberg::Transform::Name::Identity) field.name = known->name;
      return field;
    }
  }
  field.id = metadata.last_partition_id + 1;
  return field;
}

std::int64_t snapshot_to_tag(const ast::ChangeVersionTag& statement, const iceberg::Metadata& metadata) {
  const iceberg::Snapshot* snapshot =
      statement.version ? metadata.snapshot(*statement.version) : metadata.current_snapshot();
  if (statement.timestamp_ms) {
    const auto newest_first = std::views::reverse(metadata.snapshot_log);
    const auto entry =
        std::ranges::find_if(newest_first, [&](const auto& at) { return at.timestamp_ms <= *statement.timestamp_ms; });
    snapshot = entry != newest_first.end() ? metadata.snapshot(entry->snapshot_id) : nullptr;
  }
  if (snapshot == nullptr) throw SqlError({707, "02000"}, "The table has no such snapshot to tag.");
  return snapshot->id;
}

}  // namespace

RowSourcePtr run(Command& command, const ast::ChangePartitioning& statement) {
  return change_metadata(
      command, statement.target,
      [&](const CatalogObject& object, const iceberg::Metadata& metadata, iceberg::Commit& commit) {
        const auto& table = object.as<TableDefinition>();
        if (table.properties.contains("CLUSTER_BY"))
          throw errors::unsupported("partitioning an Iceberg table that has CLUSTER BY");
        iceberg::PartitionSpec spec = metadata.spec(metadata.default_spec_id);
        auto place = spec.fields.end();
        if (const auto& term = statement.dropped) {
          const iceberg::PartitionField dropped = partition_field_for(*term, table, metadata.schema());
          place = std::ranges::find_if(spec.fields, same_term(dropped));
          if (place == spec.fields.end())
            throw SqlError(iceberg::kBadChange, "The table is not partitioned by this.", term->span);
          place = spec.fields.erase(place);
        }
        if (const auto& term = statement.added) {
          const iceberg::PartitionField added = partition_field_for(*term, table, metadata.schema());
          if (std::ranges::any_of(spec.fields, same_term(added)))
            throw SqlError(iceberg::kBadChange, "The table is partitioned by this already.", term->span);
          spec.fields.insert(place, with_id(added, metadata));
        }
        commit.set_spec(metadata, spec);
      });
}

RowSourcePtr run(Command& command, const ast::UpgradeIcebergTable& statement) {
  return change_metadata(
      command, statement.target,
      [&](const CatalogObject& table, const iceberg::Metadata& metadata, iceberg::Commit& commit) {
        if (statement.version == metadata.format_version) return;
        if (!streams_on(table.id, command.snapshot()).empty())
          throw errors::unsupported(
              "upgrading a table that has streams, since its rows get new ids. Consume and drop them first");
        commit.update("upgrade-format-version", {{"format-version", statement.version}});
      });
}

RowSourcePtr run(Command& command, const ast::ChangeVersionTag& statement) {
  using Action = ast::ChangeVersionTag::Action;
  return change_metadata(
      command, statement.target, [&](const CatalogObject&, const iceberg::Metadata& metadata, iceberg::Commit& commit) {
        const std::string& name = statement.name;
        const auto old = metadata.references.find(name);
        const bool exists = old != metadata.references.end();
        if (name.empty() || equals_ignoring_case(name, iceberg::kMainBranch) || (exists && !old->second.is_tag))
          throw SqlError(iceberg::kBadChange,
                         fmt::format("'{}' cannot be a version tag: it is empty, or names a branch.", name));
        if (statement.action != Action::CreateOrReplace && exists == (statement.action == Action::Create)) {
          if (statement.is_conditional) return;
          throw exists ? errors::already_exists(name) : errors::does_not_exist("Version tag", name);
        }
        if (statement.action == Action::Drop) return commit.set_reference(metadata, name, std::nullopt);
        const std::optional<std::int64_t> retain_ms =
            statement.retain_ms || !exists ? statement.retain_ms : old->second.max_age_ms;
        commit.set_reference(metadata, name, iceberg::Reference{snapshot_to_tag(statement, metadata), true, retain_ms});
      });
}

}  // namespace tarn
