// The tables of a database that was made from a share. Each statement asks the provider for their files.

#include "formats/delta/schema.h"
#include "plan/binder/binder.h"
#include "plan/coercion.h"
#include "plan/operators.h"
#include "plan/received_columns.h"

namespace tarn::plan {
namespace {

const ReceivedTable& ask_provider(const CatalogObject& table, const Environment& environment) {
  std::shared_ptr<const ReceivedTable>& known = (*environment.received_tables)[table.id];
  if (known) return *known;
  const CatalogSnapshot& snapshot = *environment.snapshot;
  const ObjectPtr database = snapshot.database_of(table.id);
  const ShareMount& mount = *database->as<DatabaseDefinition>().mount;
  environment.missed_in->insert(database->id);  // in case that the provider no longer has it
  const ProviderClient provider(mount.provider, snapshot, environment.catalog, environment.activity);
  known = std::make_shared<const ReceivedTable>(
      provider.read({mount.share, snapshot.get(table.parent)->name.text(), table.name.text()}));
  return *known;
}

// Types that the protocol lacks travel as text.
ExprPtr as_received(Binder& binder, const ExprPtr& stored, const SqlType& sent_as, const SqlType& type) {
  if (!sent_as.is(TypeId::Text)) return cast(stored, type, binder.settings());
  const ExprPtr text = cast(stored, SqlType::text(SqlType::kMaxTextLength), binder.settings());
  if (type.is_semi_structured()) return cast(call_function(binder, "PARSE_JSON", {text}), type, binder.settings());
  if (!type.is_temporal()) return cast(stored, type, binder.settings());
  const char* reader = type.is(TypeId::Time) ? "TO_TIME" : "TO_TIMESTAMP_TZ";
  return cast(call_function(binder, reader, {text, text_constant("AUTO")}), type, binder.settings());
}

}  // namespace

Sources bind_received_table(Binder& binder, const CatalogObject& table) {
  const ReceivedTable& received = ask_provider(table, binder.environment);
  const std::vector<TableColumn> columns = received_columns(received);
  const auto schema = std::make_shared<delta::Schema>(received.metadata);
  ScanRelation relation{FileScan{binder.environment.snapshot->full_name(table).sql(),
                                 ScanSource{received.store, FileFormat({FileType::Parquet}), binder.settings()},
                                 received.files}};
  relation.scan.source.settings.strict = false;
  relation.scan.source.format.use_vectorized_scanner = true;
  relation.scan.source.is_live_listing = true;
  relation.scan.delta_schema = schema;
  const NamedColumn record = binder.new_column({}, SqlType::variant());
  relation.columns.emplace_back(id_of(record), ScanColumn());

  ScopeTable visible;
  for (const TableColumn& column : columns) {
    delta::Field& field = schema->fields[visible.columns.size()];
    if (field.type.is_timestamp() && column.type.is_timestamp()) field.type.id = column.type.id;
    const ExprPtr stored = subscript(record.expr, text_constant(field.name), binder.settings());
    visible.columns.push_back(binder.new_column(column.name, column.type));
    relation.computed.emplace_back(id_of(visible.columns.back()), as_received(binder, stored, field.type, column.type));
  }
  return Sources::of(std::make_shared<Relation>(std::move(relation)), std::move(visible));
}

}  // namespace tarn::plan
