// AT and BEFORE. For Delta they read the log, since the registry has only the versions that were refreshed to.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/calendar.h"
#include "base/cast.h"
#include "base/temporal_text.h"
#include "base/text.h"
#include "catalog/delta_tables.h"
#include "catalog/iceberg/parameters.h"
#include "plan/binder/iceberg_tables.h"
#include "plan/delta_columns.h"
#include "plan/iceberg_access.h"
#include "plan/query_log.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"

namespace tarn::plan {
namespace {

Value point_as(Binder& binder, const ast::Argument& point, const SqlType& type, const Settings& settings) {
  return at(point.value->span, [&] {
    const ExprPtr expr = bind_plain(binder, *point.value, {}, "AT");
    const Value value = binder.environment.evaluate(expr);
    if (value.is_null()) throw SqlError(errors::kInvalidArgument, fmt::format("The {} of AT is NULL.", point.name));
    return cast_value(value, expr->type, type, settings);
  });
}

std::string point_text(Binder& binder, const ast::Argument& point) {
  return point_as(binder, point, SqlType::text(), binder.settings()).as_bytes();
}

Int128 end_of_statement(const std::string& id, bool is_before, const Environment& environment) {
  const auto records =
      environment.query_log.latest(1, [&](const QueryRecord& record) { return record.id == id && record.outcome; });
  if (records.empty()) throw SqlError({709, "02000"}, fmt::format("Statement {} not found.", abbreviate(id)));
  return is_before ? records[0].start_nanos : records[0].outcome->end_nanos;
}

// The last instant that counts. `settings` give the zone of a timestamp that has none.
Int128 instant_of(Binder& binder, const ast::NamedTable& table, const Settings& settings) {
  const ast::Argument& point = table.at;
  if (point.name == "STATEMENT")
    return end_of_statement(point_text(binder, point), table.is_before, binder.environment);
  const Int128 instant =
      point.name == "TIMESTAMP"
          ? point_as(binder, point, SqlType::timestamp_ltz(), settings).as_integer()
          : binder.environment.now_nanos + point_as(binder, point, SqlType::number(27, 9), settings).as_integer();
  return table.is_before ? instant - 1 : instant;
}

DeltaVersion version_at(Binder& binder, const DeltaTable& log, const ast::NamedTable& table) {
  if (table.at.name.starts_with("VERSION_")) throw errors::unsupported(table.at.name + " on a Delta table");
  if (table.at.name != "VERSION") return log.at_time(instant_of(binder, table, binder.settings()));
  const Value version = point_as(binder, table.at, SqlType::number(18, 0), binder.settings());
  return log.at_version(static_cast<std::int64_t>(version.as_integer()));
}

class SnapshotFinder {
 public:
  SnapshotFinder(Binder& binder, const CatalogObject& object, const iceberg::Metadata& metadata)
      : binder_(binder), object_(object), metadata_(metadata) {}

  // Null if the table was empty then.
  const iceberg::Snapshot* find(const ast::NamedTable& table) const {
    const ast::Argument& point = table.at;
    if (point.name == "VERSION") {
      const Int128 id = point_as(binder_, point, SqlType::number(), binder_.settings()).as_integer();
      return with_id(fits_int64(id) ? static_cast<std::int64_t>(id) : -1);
    }
    if (point.name.starts_with("VERSION_")) return named(point_text(binder_, point), point.name == "VERSION_TAG");
    if (const iceberg::Snapshot* made = point.name == "STATEMENT" ? made_by(point_text(binder_, point)) : nullptr)
      return !table.is_before ? made : made->parent_id ? with_id(*made->parent_id) : nullptr;
    Settings in_utc = binder_.settings();
    in_utc.zone = TimeZone::utc();
    return current_at(instant_of(binder_, table, in_utc));
  }

 private:
  SqlError unavailable(std::string_view reason) const {
    return {{707, "02000"},
            fmt::format("Time travel data is not available for table {}. {}", object_.name.sql(), reason)};
  }

  const iceberg::Snapshot* with_id(std::int64_t id) const {
    if (const iceberg::Snapshot* snapshot = metadata_.snapshot(id)) return snapshot;
    throw unavailable(fmt::format("It has no snapshot {}, which may have expired.", id));
  }

  const iceberg::Snapshot* named(const std::string& name, bool must_be_tag) const {
    const auto found = metadata_.references.find(name);
    if (found != metadata_.references.end() && (found->second.is_tag || !must_be_tag))
      return with_id(found->second.snapshot_id);
    throw unavailable(
        fmt::format("It has no {} '{}'.", must_be_tag ? "version tag" : "tag or branch", abbreviate(name)));
  }

  const iceberg::Snapshot* made_by(const std::string& query_id) const {
    const auto found = std::ranges::find_if(metadata_.snapshots, [&](const iceberg::Snapshot& snapshot) {
      const auto ids = snapshot.summary.find(iceberg::kQueryIdsKey);
      return ids != snapshot.summary.end() && ("," + ids->second + ",").contains("," + query_id + ",");
    });
    return found != metadata_.snapshots.end() && !query_id.empty() ? &*found : nullptr;
  }

  const iceberg::Snapshot* current_at(Int128 instant) const {
    const Environment& environment = binder_.environment;
    const bool is_managed = object_.iceberg()->source == IcebergLink::Source::Managed;
    if (instant > current_nanos())
      throw SqlError({708, "02000"}, "Future data is not yet available for table " + object_.name.sql() + ".");
    if (is_managed && instant < environment.now_nanos - retention_nanos(object_, *environment.snapshot))
      throw unavailable("The requested time is beyond the allowed time travel period.");
    const std::vector<iceberg::Metadata::LogEntry>& log = metadata_.snapshot_log;
    for (const auto& [timestamp_ms, id] : std::views::reverse(log)) {
      if (Int128{timestamp_ms} * kNanosPerMillisecond <= instant) return with_id(id);
    }
    const iceberg::Snapshot* first = log.empty() ? nullptr : metadata_.snapshot(log.front().snapshot_id);
    const bool has_whole_history = metadata_.last_sequence == 0 || (first != nullptr && first->sequence == 1 &&
                                                                    log.front().timestamp_ms <= first->timestamp_ms);
    if (is_managed && has_whole_history && instant >= truncate_nanos(object_.created_nanos, 3)) return nullptr;
    throw unavailable("The requested time is before its oldest snapshot.");
  }

  Binder& binder_;
  const CatalogObject& object_;
  const iceberg::Metadata& metadata_;
};

Sources bind_iceberg_table_at(Binder& binder, const CatalogObject& object, const ast::NamedTable& named) {
  const Environment& environment = binder.environment;
  const IcebergLink& link = *object.iceberg();
  if (link.auto_refresh) environment.auto_refreshed->insert(object.id);
  if (link.source == IcebergLink::Source::Delta) {
    const DeltaTable log(delta_store_of(object, environment), link.folder, false, environment.connection,
                         environment.activity);
    DeltaVersion version = version_at(binder, log, named);
    return scan_delta_files(binder, object, version.state.metadata,
                            std::make_shared<FileSet>(std::move(version.files)));
  }
  const iceberg::Table table = open_iceberg_table(object, environment);
  const iceberg::Snapshot* snapshot = SnapshotFinder(binder, object, *table.metadata).find(named);
  return scan_iceberg_table(binder, object,
                            std::make_shared<const iceberg::Scan>(
                                table, snapshot != nullptr ? std::optional(*snapshot) : std::nullopt, nullptr));
}

}  // namespace

Sources bind_table_at(Binder& binder, const CatalogObject& object, const ast::NamedTable& named) {
  if (object.iceberg() != nullptr) return bind_iceberg_table_at(binder, object, named);
  const auto* external = std::get_if<ExternalTableDefinition>(&object.definition);
  if (external == nullptr || !external->delta)
    throw errors::unsupported("AT or BEFORE on anything but an Iceberg or Delta table");
  const Environment& environment = binder.environment;
  if (binder.settings().strict) throw errors::unsupported("AT on an external table, under SNOWFLAKE_STRICT");
  ExternalTableDefinition table = *external;
  const StageAccess stage = stage_of(object, *environment.snapshot, environment.catalog.stores());
  const DeltaTable log(stage.store(), table.path, false, environment.connection, environment.activity);
  DeltaVersion version = version_at(binder, log, named);
  table.delta->state = std::move(version.state);
  if (table.delta->infers_columns) table.columns = delta_columns(delta::Schema(table.delta->state.metadata)).columns;
  return scan_external_table(binder, object, table, std::make_shared<FileSet>(std::move(version.files)));
}

}  // namespace tarn::plan
