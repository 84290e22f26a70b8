#include "commands/trino/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "base/finally.h"
#include "base/text.h"
#include "catalog/stage_stores.h"
#include "commands/mirror/file_columns.h"
#include "commands/mirror/mirrors.h"
#include "commands/parameters.h"
#include "commands/trino/client.h"
#include "commands/trino/leases.h"
#include "commands/trino/lent_metadata.h"
#include "commands/trino/result_rows.h"
#include "engine/iceberg_scan.h"
#include "iceberg/json.h"
#include "iceberg/new_files.h"
#include "plan/names.h"
#include "plan/query_log.h"

namespace tarn {
namespace {

constexpr const char* kLocalFallbackParameter = "TRINO_LOCAL_FALLBACK";

// One query, with the tables that are lent for it.
class TrinoStatement final : public plan::TrinoTables {
 public:
  TrinoStatement(Command& command, ObjectPtr warehouse) : command_(command), warehouse_(std::move(warehouse)) {}

  RowSourcePtr read(const plan::Query& query) {
    const auto result =
        std::make_shared<ResultSet>(result_columns_of(query), command_.catalog().directory().spill_folder());
    call(plan::emit_for_trino(query, command_.settings(), *this), {},
         [&](const iceberg::Json& rows) { append_trino_rows(rows, *result); });
    return result;
  }

  // Trino commits to a lease, in a folder of its own. Its data files then join the statement's change, as Tarn's would.
  std::size_t write(const plan::Query& rows, const iceberg::Table& table, std::int64_t target_file_bytes,
                    iceberg::Change& change) {
    const auto files = std::make_shared<iceberg::NewFiles>(table.files);
    const std::string location = table.data_folder() + files->id();
    const TableLeases::Lease& lease = lend(metadata_for_writing(*table.metadata, location), TableLeases::Use::Write);
    plan::TrinoQuery query = plan::emit_for_trino(rows, command_.settings(), *this, &table.metadata->schema().fields);
    query.sql = fmt::format("INSERT INTO {} {}", name_of(lease), query.sql);
    const std::string folder = table.files.key_of(location) + "/";
    const Finally clean_up([&] { adopt_all(*table.files.store(), folder, *files); });
    call(query,
         {fmt::format("{}.target_max_file_size={}B", cluster().catalog, target_file_bytes),
          fmt::format("{}.collect_extended_statistics_on_write=false", cluster().catalog)},
         [](const iceberg::Json&) {});

    iceberg::Table written = table;
    written.metadata = lease.metadata();
    const iceberg::Snapshot* snapshot = written.metadata->current_snapshot();
    std::size_t count = 0;
    for (const iceberg::Task& task :
         iceberg::Scan(written, snapshot != nullptr ? std::optional(*snapshot) : std::nullopt, nullptr)
             .plan({}, command_.session.activity)) {
      if (!task.key.starts_with(folder))
        throw SqlError(kTrinoFailure, fmt::format("Trino named a file '{}' that is not the statement's.", task.key));
      const auto file = std::make_shared<iceberg::DataFile>(*task.file);
      file->sequence = iceberg::kUncommitted;
      file->file_sequence.reset();
      count += static_cast<std::size_t>(change.added.emplace_back(file)->records);
    }
    change.owners.push_back(files);
    return count;
  }

  Table offer(const plan::ScanRelation& relation) override {
    const iceberg::MetadataPtr metadata = metadata_of(relation);
    return {name_of(lend(metadata, TableLeases::Use::Read)), metadata->schema().fields};
  }

  RowSourcePtr rows_of(const plan::Query& query) override {
    return run_plan(command_.session, query, command_.settings());
  }

 private:
  const TrinoCluster& cluster() const { return *warehouse_->as<WarehouseDefinition>().trino; }

  std::string name_of(const TableLeases::Lease& lease) const {
    return fmt::format("{}.{}.{}", enclose(cluster().catalog, '"'), kLeaseNamespace, lease.name());
  }

  const TableLeases::Lease& lend(iceberg::MetadataPtr metadata, TableLeases::Use use) {
    TableLeases& leases = command_.session.lake.table_leases();
    if (!leases.are_served)
      throw plan::not_for_trino("a table without `tarn serve`, whose catalog Trino would read it through");
    return leases_.emplace_back(leases, std::move(metadata), use);
  }

  iceberg::MetadataPtr metadata_of(const plan::ScanRelation& relation) {
    const FileScan& scan = relation.scan;
    if (scan.iceberg && !scan.iceberg->scan->is_whole_snapshot())
      throw plan::not_for_trino(fmt::format("the changes of {} that a stream or an open transaction holds", scan.name));
    if (scan.iceberg) {
      const std::optional<iceberg::Snapshot>& snapshot = scan.iceberg->scan->snapshot();
      return metadata_for_reading(scan.iceberg->metadata(), snapshot ? &*snapshot : nullptr);
    }
    if (!relation.file_table)
      throw plan::not_for_trino(fmt::format(
          "these files of {}: staged or shared ones, a stream's, or an earlier Delta version's", scan.name));
    try {
      const iceberg::MetadataPtr mirror =
          current_mirror(command_, *command_.snapshot().get(*relation.file_table)).table.metadata;
      return metadata_for_reading(*mirror, mirror->current_snapshot());
    } catch (const SqlError& error) {
      throw error.kind() == kNotIceberg ? plan::not_for_trino(fmt::format("this table: {}", error.what())) : error;
    }
  }

  void call(const plan::TrinoQuery& query, std::vector<std::string> properties,
            std::function<void(const iceberg::Json&)> on_rows) const {
    const std::string_view id = command_.environment.query_id;
    const auto on_start = [&](const std::string& trino_id) {
      command_.session.lake.query_log().set_trino_query(id, trino_id);
    };
    call_trino({*warehouse_, query, std::move(properties), std::string(id), command_.catalog().directory().secret_key(),
                command_.catalog().stores().cloud_options().deadline, on_start, std::move(on_rows)},
               command_.session.activity);
  }

  static void adopt_all(const ObjectStore& store, const std::string& folder, iceberg::NewFiles& files) try {
    Activity uncancelled;
    for (const ObjectInfo& file : store.list(folder, uncancelled)) files.adopt(file.key);
  } catch (const SqlError&) {  // NOLINT(bugprone-empty-catch): what is not needed stays as orphans
  }

  Command& command_;
  ObjectPtr warehouse_;
  std::list<TableLeases::Lease> leases_;
};

// Null unless the session's is one.
ObjectPtr trino_warehouse(const Command& command) {
  ObjectPtr warehouse = command.session.warehouse ? command.snapshot().get(*command.session.warehouse) : nullptr;
  if (!warehouse || !warehouse->as<WarehouseDefinition>().trino) return nullptr;
  return warehouse;
}

void require_fallback(Command& command, const CatalogObject& warehouse, std::string_view what) {
  if (!parameter_is_true(command, kLocalFallbackParameter)) {
    throw SqlError(
        plan::kNotForTrino,
        fmt::format("Warehouse {} runs on Trino, which cannot take {}.\nUse another warehouse, or set {} = TRUE.",
                    warehouse.name.sql(), what, kLocalFallbackParameter));
  }
  command.session.lake.query_log().set_trino_query(command.environment.query_id, "");
  command.warnings.push_back(fmt::format("This ran in Tarn, because Trino cannot take {}.", what));
}

// False if it is left to the local engine. `refusal` then says why, unless it has no need of a warehouse.
bool try_on_trino(Command& command, const plan::Query& query, const std::function<void(TrinoStatement&)>& work,
                  std::string* refusal = nullptr) {
  const ObjectPtr warehouse = trino_warehouse(command);
  if (!warehouse || !plan::needs_warehouse(query)) return false;
  command.rights().require(Privilege::Usage, *warehouse);  // it may have been revoked since USE
  try {
    TrinoStatement statement(command, warehouse);
    work(statement);
    return true;
  } catch (const SqlError& error) {
    if (error.kind() != plan::kNotForTrino) throw;
    // The reason may name what lies beneath a secure view.
    const bool is_guarded = std::ranges::any_of(*command.environment.relations_read, [&](ObjectId id) {
      const ObjectPtr object = command.snapshot().get(id);
      return object && plan::hides_its_text(*object, command.rights());
    });
    const std::string what = is_guarded ? "a part of this query, which reads a secure view" : error.what();
    require_fallback(command, *warehouse, what);
    if (refusal != nullptr) *refusal = "Trino cannot take " + what;
    return false;
  }
}

}  // namespace

RowSourcePtr run_on_warehouse(Command& command, const plan::Query& query) {
  RowSourcePtr rows;
  return try_on_trino(command, query, [&](TrinoStatement& statement) { rows = statement.read(query); })
             ? rows
             : run_query(command, query);
}

std::optional<std::size_t> write_on_trino(Command& command, const plan::Query& rows, const iceberg::Table& table,
                                          std::int64_t target_file_bytes, iceberg::Change& change) {
  std::optional<std::size_t> count;
  try_on_trino(command, rows,
               [&](TrinoStatement& statement) { count = statement.write(rows, table, target_file_bytes, change); });
  return count;
}

std::optional<Placement> placement_of(Command& command, const plan::Query& query) {
  const ObjectPtr warehouse = trino_warehouse(command);
  if (!warehouse) return std::nullopt;
  const std::size_t earlier_warnings = command.warnings.size();
  Placement placement{.warehouse = warehouse->name.sql(), .reason = "It reads no table"};
  placement.is_on_trino = try_on_trino(
      command, query, [&](TrinoStatement& statement) { plan::emit_for_trino(query, command.settings(), statement); },
      &placement.reason);
  if (placement.is_on_trino) placement.reason.clear();
  command.warnings.resize(earlier_warnings);
  return placement;
}

void require_place_for(Command& command, const StatementType& type) {
  using enum StatementClass;
  constexpr std::array kLocalOnly{Update, Delete, Merge, Load, Unload};
  const ObjectPtr warehouse = std::ranges::contains(kLocalOnly, type.kind) ? trino_warehouse(command) : nullptr;
  if (warehouse) require_fallback(command, *warehouse, "the statement " + (type.kind == Unload ? "COPY" : type.name));
}

}  // namespace tarn
