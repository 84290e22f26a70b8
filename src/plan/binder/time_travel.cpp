// AT, on Delta tables. It reads the log, since the registry has only the versions that were refreshed to.
#include <fmt/format.h>

#include "base/calendar.h"
#include "base/cast.h"
#include "catalog/delta_tables.h"
#include "plan/binder/binder.h"
#include "plan/delta_columns.h"
#include "plan/stage_access.h"

namespace tarn::plan {
namespace {

Int128 point_as(Binder& binder, const ast::Argument& point, const SqlType& type) {
  return at(point.value->span, [&] {
    const ExprPtr expr = bind_plain(binder, *point.value, {}, "AT");
    const Value value = binder.environment.evaluate(expr);
    if (value.is_null()) throw SqlError(errors::kInvalidArgument, fmt::format("The {} of AT is NULL.", point.name));
    return cast_value(value, expr->type, type, binder.settings()).as_integer();
  });
}

DeltaVersion version_at(Binder& binder, const DeltaTable& table, const ast::Argument& point) {
  if (point.name == "VERSION")
    return table.at_version(static_cast<std::int64_t>(point_as(binder, point, SqlType::number(18, 0))));
  if (point.name == "TIMESTAMP") return table.at_time(point_as(binder, point, SqlType::timestamp_ltz()));
  return table.at_time(binder.environment.now_nanos + point_as(binder, point, SqlType::number(27, 9)));
}

}  // namespace

Sources bind_delta_table_at(Binder& binder, const CatalogObject& object, const ast::Argument& point) {
  const Environment& environment = binder.environment;
  if (binder.settings().strict) throw errors::unsupported("AT on an external table, under SNOWFLAKE_STRICT");
  ExternalTableDefinition table = object.as<ExternalTableDefinition>();
  const StageAccess stage = stage_of(object, *environment.snapshot, environment.catalog.stores());
  const DeltaTable log(stage.store(), table.path, false, environment.connection, environment.activity);
  DeltaVersion version = version_at(binder, log, point);
  table.delta->state = std::move(version.state);
  if (table.delta->infers_columns) table.columns = delta_columns(delta::Schema(table.delta->state.metadata)).columns;
  return scan_external_table(binder, object, table, std::make_shared<FileList>(std::move(version.files)));
}

}  // namespace tarn::plan
