// INSERT, UPDATE, DELETE, MERGE and TRUNCATE.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "commands/iceberg/table_write.h"
#include "commands/load_history.h"
#include "commands/parameters.h"
#include "commands/results.h"
#include "commands/stored_rows.h"
#include "commands/tables.h"
#include "commands/transactions.h"
#include "commands/trino/placement.h"
#include "plan/bind_changes.h"
#include "plan/names.h"

namespace tarn {
namespace {

using Action = ast::MergeClause::Action;
using plan::BoundChange;

constexpr std::string_view kInserted = "number of rows inserted";
constexpr std::string_view kUpdated = "number of rows updated";
constexpr std::string_view kDeleted = "number of rows deleted";

struct Counts {
  std::map<Action, std::size_t> rows;
  std::size_t ambiguous = 0;
};

RowSourcePtr counts_result(const std::vector<std::pair<std::string_view, std::size_t>>& counts) {
  std::vector<ColumnInfo> columns;
  Row row;
  for (const auto& [name, count] : counts) {
    columns.push_back({std::string(name), SqlType::number(19, 0)});
    row.push_back(integer(count));
  }
  return fixed_rows(std::move(columns), {row});
}

Counts check_and_count(const TableDefinition& table, const BoundChange& change, const RowSource& rows) {
  Counts counts;
  rows.for_each_batch([&](std::span<const ColumnView> columns, std::size_t count) {
    for (std::size_t row = 0; row < count; ++row) {
      const auto action = static_cast<Action>(columns[BoundChange::kAction].integer(row));
      ++counts.rows[action];
      counts.ambiguous += columns[BoundChange::kAmbiguous].get<bool>(row) ? 1 : 0;
      for (std::size_t i = 0; action != Action::Delete && i < table.columns.size(); ++i) {
        const bool is_written = action == Action::Insert || change.is_updated[i];
        if (is_written && table.columns[i].not_null && columns[BoundChange::kFirstValue + i].is_null(row)) {
          throw null_in_column(table.columns[i]);
        }
      }
    }
  });
  return counts;
}

void apply_action(SessionState& session, Action action, const CatalogObject& table, const BoundChange& change,
                  const RowSourcePtr& rows) {
  const std::string from = fmt::format("tarn_rows(0) WHERE f{} = {}", BoundChange::kAction, static_cast<int>(action));
  const std::string same_rows =
      fmt::format("{} AND {}.rowid = CAST(f{} AS BIGINT)", from, table_storage_name(table.id), BoundChange::kRowId);
  std::vector<std::string> values = row_fields(table, BoundChange::kFirstValue);
  if (action == Action::Insert) return insert_rows(session, table, values, from, rows);
  if (action == Action::Delete) return delete_rows(session, table, same_rows, rows);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!change.is_updated[i]) values[i].clear();
  }
  update_rows(session, table, values, same_rows, rows);
}

void write_to_iceberg(TableWrite& write, const RowSource& rows) {
  std::vector<std::uint64_t> row_ids;
  rows.for_each_batch([&](std::span<const ColumnView> columns, std::size_t count) {
    const ColumnView& ids = columns[BoundChange::kRowId];
    for (std::size_t row = 0; row < count; ++row) {
      if (!ids.is_null(row)) row_ids.push_back(static_cast<std::uint64_t>(ids.integer(row)));
    }
  });
  write.remove_rows(std::move(row_ids));
  write.add(rows, BoundChange::kFirstValue, [](std::span<const ColumnView> columns, std::size_t row) {
    return static_cast<Action>(columns[BoundChange::kAction].integer(row)) != Action::Delete;
  });
}

// `strictness` names the parameter that makes it an error for several source rows to meet one row.
template <class Statement>
Counts run_change(Command& command, const Statement& statement, const std::string& strictness) {
  BoundChange change;
  ObjectPtr table;
  const auto find_table = [&] { return plan::writable_table(*statement.table, command.environment); };
  const auto bind = [&] {
    bind_current(command, [&] { return (change = plan::bind_change(statement, command.environment)).query; });
    table = find_table();  // only now, because binding may have moved on to a later snapshot
  };
  RowSourcePtr rows;
  Counts counts;
  const auto compute = [&] {
    rows = run_query(command, *change.query);
    counts = check_and_count(table->as<TableDefinition>(), change, *rows);
    if (counts.ambiguous > 0 && parameter_is_true(command, strictness)) {
      throw SqlError({100090, "42P18"},
                     fmt::format("Duplicate row detected during DML action: several source rows match "
                                 "one row of {}. Remove the duplicates, or set {} = FALSE.",
                                 table->name.sql(), strictness));
    }
  };
  bind();
  if (change.scan) {
    write_iceberg_table(command, find_table, true, [&] {
      bind();
      TableWrite write(command, *table, change.scan);
      if (std::is_same_v<Statement, ast::Merge>) write.rely_on_absent_rows();
      const auto compute_files = [&] {
        compute();
        write_to_iceberg(write, *rows);
      };
      change_rows(command.session, nullptr, compute_files, [&] { write.stage(); });
    });
    return counts;
  }
  lock_table(command.session, *table);
  change_rows(command.session, table, compute, [&] {
    for (const auto& [action, count] : counts.rows) apply_action(command.session, action, *table, change, rows);
  });
  return counts;
}

std::size_t insert_into_iceberg(Command& command, const ast::Insert& statement, plan::QueryPtr query) {
  std::size_t count = 0;
  const SnapshotPtr bound_to = command.environment.snapshot;
  const auto find_table = [&] { return plan::writable_table(*statement.table, command.environment); };
  write_iceberg_table(command, find_table, statement.overwrite, [&] {
    // A failed attempt has given up its turn at the streams.
    if (command.environment.snapshot != bound_to || !command.session.reading.empty())
      query = bind_current(command, [&] { return plan::bind_insert(statement, command.environment); });
    const bool keeps_order = !statement.query || !statement.query->order_by.empty();
    TableWrite write(command, *find_table());
    const auto compute = [&] {
      if (statement.overwrite) write.remove_all();
      const TableWrite::Lanes lanes = keeps_order ? TableWrite::Lanes::One : TableWrite::Lanes::Many;
      count = statement.query ? write.add_on_warehouse(*query, lanes) : write.add(*query, lanes);
    };
    change_rows(command.session, nullptr, compute, [&] { write.stage(); });
  });
  return count;
}

void truncate_iceberg(Command& command, const std::function<ObjectPtr()>& find_table) {
  write_iceberg_table(command, find_table, true, [&] {
    const ObjectPtr table = find_table();
    lock_table(command.session, *table);  // for the history of its loads
    TableWrite write(command, *table);
    const auto apply = [&] {
      write.stage();
      forget_loads(command.session, table->id);
    };
    change_rows(command.session, table, [&] { write.remove_all(); }, apply);
  });
}

}  // namespace

RowSourcePtr run(Command& command, const ast::Insert& statement) {
  const plan::QueryPtr query = bind_current(command, [&] { return plan::bind_insert(statement, command.environment); });
  const ObjectPtr table = plan::writable_table(*statement.table, command.environment);
  if (table->iceberg() != nullptr) return counts_result({{kInserted, insert_into_iceberg(command, statement, query)}});
  RowSourcePtr rows;
  const auto compute = [&] {
    rows = statement.query ? run_on_warehouse(command, *query) : run_query(command, *query);
    check_not_null(table->as<TableDefinition>(), *rows);
  };
  if (statement.overwrite) lock_table(command.session, *table);
  change_rows(command.session, table, compute, [&] {
    if (statement.overwrite) delete_rows(command.session, *table);
    insert_rows(command.session, *table, row_fields(*table, 0), "tarn_rows(0)", rows);
  });
  return counts_result({{kInserted, rows->row_count()}});
}

RowSourcePtr run(Command& command, const ast::Update& statement) {
  Counts counts = run_change(command, statement, "ERROR_ON_NONDETERMINISTIC_UPDATE");
  return counts_result(
      {{kUpdated, counts.rows[Action::Update]}, {"number of multi-joined rows updated", counts.ambiguous}});
}

RowSourcePtr run(Command& command, const ast::Delete& statement) {
  return counts_result({{kDeleted, run_change(command, statement, "").rows[Action::Delete]}});
}

RowSourcePtr run(Command& command, const ast::Merge& statement) {
  Counts counts = run_change(command, statement, "ERROR_ON_NONDETERMINISTIC_MERGE");
  std::vector<std::pair<std::string_view, std::size_t>> shown;
  for (const auto& [action, name] :
       {std::pair{Action::Insert, kInserted}, {Action::Update, kUpdated}, {Action::Delete, kDeleted}}) {
    if (std::ranges::contains(statement.clauses, action, &ast::MergeClause::action))
      shown.emplace_back(name, counts.rows[action]);
  }
  return counts_result(shown);
}

RowSourcePtr run(Command& command, const ast::Truncate& statement) {
  const ast::Target& target = statement.target;
  if (target.if_exists && !plan::Names(command.environment).find(target.kind, target.name)) return executed();
  const auto find_table = [&] {
    ObjectPtr found = plan::writable_table(target.name, target.span, command.environment);
    command.rights().require(Privilege::Truncate, *found);
    return found;
  };
  const ObjectPtr table = find_table();
  if (table->iceberg() != nullptr) {
    truncate_iceberg(command, find_table);
    return executed();
  }
  lock_table(command.session, *table);
  const auto apply = [&] {
    delete_rows(command.session, *table);
    forget_loads(command.session, table->id);
  };
  change_rows(command.session, table, [] {}, apply);
  return executed();
}

}  // namespace tarn
