// Streams in FROM.
#include "catalog/streams.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/delta_tables.h"
#include "catalog/file_diff.h"
#include "formats/delta/members.h"
#include "iceberg/differences.h"
#include "plan/binder/iceberg_tables.h"
#include "plan/binder/net_changes.h"
#include "plan/catalog_contents.h"
#include "plan/coercion.h"
#include "plan/directory_table.h"
#include "plan/iceberg_access.h"
#include "plan/operators.h"
#include "plan/stream_reads.h"
#include "plan/table_sources.h"

namespace tarn::plan {
namespace {

class StreamBinder {
 public:
  StreamBinder(Binder& binder, const CatalogObject& stream, const StreamRead& read)
      : binder_(binder),
        environment_(binder.environment),
        stream_(stream),
        source_(*environment_.snapshot->get(stream.as<StreamDefinition>().source)),
        is_standard_(stream.as<StreamDefinition>().mode == StreamDefinition::Mode::Standard),
        shows_initial_rows_(read.shows_initial_rows),
        from_(stream.as<StreamDefinition>().offset),
        to_(read.end) {}

  KeyedRows rows() {
    if (source_.kind() == ObjectKind::Table) return of_table();
    if (source_.kind() == ObjectKind::Stage) return of_stage();
    if (source_.kind() == ObjectKind::ExternalTable) return of_external_table();
    return delta_state_of(source_) != nullptr ? of_delta_files() : of_iceberg_table();
  }

 private:
  ExprPtr stored_column(TableRelation& relation, std::string_view name, const SqlType& type) {
    const NamedColumn column = binder_.new_column({}, type);
    relation.columns.emplace_back(id_of(column), name);
    return column.expr;
  }

  // Of the table or of its log. The caller adds `relation` once it has all its columns.
  KeyedRows stored_rows(TableRelation& relation) {
    relation.row_id = id_of(binder_.new_column({}, kCounterType));
    KeyedRows rows{.key = stored_column(relation, change_log::kRowKey, SqlType::number()), .sign = sign_constant(1)};
    for (const TableColumn& column : source_.as<TableDefinition>().columns)
      rows.columns.push_back({column.name, stored_column(relation, column.storage_name(), column.type)});
    return rows;
  }

  KeyedRows logged_rows() {
    TableRelation log{change_log::name_of(source_.id)};
    KeyedRows rows = stored_rows(log);
    rows.sign = stored_column(log, change_log::kSign, kCounterType);
    const auto is_after = [&, version = stored_column(log, change_log::kVersion, kCounterType)](std::int64_t offset) {
      const ExprPtr is_later = compare(Comparison::Greater, version, integer_constant(offset), binder_.settings());
      return logic(Logic::Op::Or, {logic(Logic::Op::IsNull, {version}), is_later});
    };
    Exprs conditions = {is_after(from_)};
    if (!shows_initial_rows_) conditions.push_back(logic(Logic::Op::Not, {is_after(to_)}));
    if (!shows_initial_rows_ && !is_standard_)
      conditions.push_back(stored_column(log, change_log::kIsNew, SqlType::boolean()));
    rows.relation = std::make_shared<Relation>(
        FilteredRelation{std::make_shared<Relation>(std::move(log)), logic(Logic::Op::And, conditions)});
    return rows;
  }

  // The table as it is, with every later change undone.
  KeyedRows initial_rows() {
    TableRelation table{table_storage_name(source_.id)};
    KeyedRows now = stored_rows(table);
    now.relation = std::make_shared<Relation>(std::move(table));
    KeyedRows undone = logged_rows();
    undone.sign = native(kCounterType, "(-{0})", {undone.sign});
    return net_changes(binder_, {now, undone});
  }

  KeyedRows of_table() {
    if (shows_initial_rows_) return initial_rows();
    if (from_ != to_) return is_standard_ ? net_changes(binder_, {logged_rows()}) : logged_rows();
    // A transaction that is older than the log could not even name it.
    std::vector<ColumnInfo> columns;
    for (const TableColumn& column : source_.as<TableDefinition>().columns)
      columns.push_back({column.name.text(), column.type});
    const Sources none = read_rows(binder_, fixed_rows(std::move(columns), {}));
    return {none.relation, none.columns, sign_constant(0), sign_constant(1)};
  }

  KeyedRows of_stage() {
    const FileList gone = environment_.catalog.removed_files(source_.id, from_, to_);
    const FileList came = environment_.catalog.added_files(source_.id, from_, to_);
    const std::size_t added = came.size();
    FileList changed = came;
    std::vector<bool> is_update;
    for (const FileEntry& file : came) is_update.push_back(find_file(gone, file.object.key) != nullptr);
    for (const FileEntry& file : gone) is_update.push_back(find_file(came, file.object.key) != nullptr);
    changed.insert(changed.end(), gone.begin(), gone.end());
    const auto files = std::make_shared<FileSet>(std::move(changed));
    const StageAccess stage = StageAccess::unchecked(source_.id, *environment_.snapshot, environment_.catalog.stores());
    std::vector<ComputedColumn> columns = directory_columns(files, stage, environment_);
    columns.push_back(
        {"sign", kCounterType, [added](std::size_t row) { return Value::of_integer(row < added ? 1 : -1); }});
    columns.push_back(
        {"is_update", SqlType::boolean(), [is_update](std::size_t row) { return Value::of_bool(is_update[row]); }});
    const Sources rows = read_rows(binder_, computed_rows(files->size(), std::move(columns)));
    return {rows.relation,
            {rows.columns.begin(), rows.columns.end() - 2},
            rows.columns[0].expr,
            rows.columns.end()[-2].expr,
            rows.columns.back().expr};
  }

  // From the log, since the registry cannot tell new rows from those that a compaction has moved.
  FileSetPtr delta_additions(std::shared_ptr<const ObjectStore> store, const std::string& root) {
    delta::TableState end = *delta_state_of(source_);
    end.version = to_;
    if (from_ == to_) return std::make_shared<FileSet>();
    const DeltaTable log(std::move(store), root, false, environment_.connection, environment_.activity);
    try {
      if (std::optional<FileList> files = log.additions(from_, end))
        return std::make_shared<FileSet>(std::move(*files));
    } catch (const SqlError& error) {
      if (error.kind() != delta::kBadTable) throw;
      throw SqlError(error.kind(),
                     fmt::format("Stream {} cannot be read, and may be stale. {}", stream_.name.sql(), error.what()));
    }
    throw stale_stream(stream_, "the Delta log no longer has all the commits since its offset");
  }

  ExprPtr key_of_parts(const Exprs& parts) const {
    Exprs texts;
    for (const ExprPtr& part : parts)
      texts.insert(texts.end(), {to_text(part, binder_.settings()), text_constant(":")});
    return concatenate(std::move(texts), binder_.settings());
  }

  KeyedRows of_external_table() {
    const auto& table = source_.as<ExternalTableDefinition>();
    const StageAccess stage = stage_of(source_, *environment_.snapshot, environment_.catalog.stores());
    FileSetPtr files = table.delta
                           ? delta_additions(stage.store(), table.path)
                           : std::make_shared<FileSet>(environment_.catalog.added_files(source_.id, from_, to_));
    const Sources rows = scan_external_table(binder_, source_, table, std::move(files));
    const auto metadata = [&](std::string_view name) { return find_column(rows.columns, Identifier::quoted(name)); };
    const ExprPtr modified = call_function(
        binder_, "DATE_PART", {text_constant("EPOCH_MILLISECOND"), metadata("METADATA$FILE_LAST_MODIFIED")});
    return {rows.relation, rows.columns,
            key_of_parts({metadata("METADATA$FILENAME"), modified, metadata("METADATA$FILE_ROW_NUMBER")}),
            sign_constant(1)};
  }

  KeyedRows of_delta_files() {
    const IcebergLink& link = *source_.iceberg();
    const auto store = delta_store_of(source_, environment_);
    const Sources rows = scan_delta_files(binder_, source_, link.delta.metadata, delta_additions(store, link.folder));
    return {rows.relation,
            {rows.columns.begin(), rows.columns.end() - 2},
            key_of_parts({rows.columns.end()[-2].expr, rows.columns.back().expr}),
            sign_constant(1)};
  }

  KeyedRows iceberg_rows(const iceberg::Table& table, std::vector<iceberg::Task> tasks, int sign,
                         bool only_new = false) {
    const Sources rows =
        scan_keyed_rows(binder_, source_, std::make_shared<const iceberg::Scan>(table, std::move(tasks)));
    return {only_new ? std::make_shared<Relation>(FilteredRelation{rows.relation, rows.columns.back().expr})
                     : rows.relation,
            {rows.columns.begin(), rows.columns.end() - 2},
            rows.columns.end()[-2].expr,
            sign_constant(sign)};
  }

  KeyedRows of_iceberg_table() {
    const iceberg::Table table = open_iceberg_table(source_, environment_);
    const Activity& activity = environment_.activity;
    if (!is_standard_ && !shows_initial_rows_) {
      if (auto added = iceberg::additions(table, from_, to_, activity))
        return iceberg_rows(table, std::move(*added), 1, true);
    } else if (auto files = iceberg::difference(table, shows_initial_rows_ ? -1 : from_, to_, activity)) {
      KeyedRows after = iceberg_rows(table, std::move(files->after), 1);
      if (files->before.empty()) return after;
      return net_changes(binder_, {after, iceberg_rows(table, std::move(files->before), -1)});
    }
    throw stale_stream(stream_, "a snapshot that it needs has expired, or was rolled back");
  }

  Binder& binder_;
  const Environment& environment_;
  const CatalogObject& stream_;
  const CatalogObject& source_;
  bool is_standard_;
  bool shows_initial_rows_;
  std::int64_t from_;
  std::int64_t to_;
};

}  // namespace

Sources bind_stream(Binder& binder, const ObjectPtr& stream) {
  StreamRead read = read_of(stream, binder.environment);
  if (only_types_are_wanted()) {
    read = {nullptr, stream->as<StreamDefinition>().offset};
  } else {
    (*binder.environment.streams_read)[stream->id] = read;
  }
  const KeyedRows rows = StreamBinder(binder, *stream, read).rows();
  const Settings& settings = binder.settings();
  ComputedRelation relation{rows.relation};
  ScopeTable table{.columns = rows.columns};
  const auto add = [&](std::string_view name, const ExprPtr& expr) {
    table.columns.push_back(binder.new_column(Identifier::quoted(name), expr->type));
    relation.computed.emplace_back(id_of(table.columns.back()), expr);
  };
  const ExprPtr came = compare(Comparison::Greater, rows.sign, sign_constant(0), settings);
  add("METADATA$ACTION", choose({came, text_constant("INSERT"), text_constant("DELETE")}, settings));
  add("METADATA$ISUPDATE", rows.is_update);
  add("METADATA$ROW_ID", call_function(binder, "SHA1", {to_text(rows.key, settings)}));
  // Of all the pseudocolumns of an external table, its stream shows this one.
  const auto file_name = std::ranges::find(table.columns, Identifier::quoted("METADATA$FILENAME"), &NamedColumn::name);
  if (file_name != table.columns.end() && file_name->hidden) {
    file_name->hidden = false;
    std::rotate(file_name, file_name + 1, table.columns.end());
  }
  return Sources::of(std::make_shared<Relation>(std::move(relation)), std::move(table));
}

}  // namespace tarn::plan
