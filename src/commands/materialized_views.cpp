#include "commands/materialized_views.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "commands/ddl.h"
#include "commands/registry_turns.h"
#include "commands/show_common_columns.h"

namespace tarn {
namespace {

// Sessions with other time zones or formats may compute other rows, so each kind has its own.
constexpr std::size_t kMostViewContents = 4;

// What brings stored rows from one version of the table's files to another.
struct ViewUpdate {
  std::int64_t version = 0;
  RowSourcePtr gone_files;  // null if nothing was stored yet
  RowSourcePtr new_rows;
};

ViewUpdate compute_update(Command& command, const plan::SplitView& split, const ViewContents* stored) {
  Catalog& catalog = command.catalog();
  ViewUpdate update{command.snapshot().registry_version(split.table()).number};
  FileSetPtr files;
  if (stored == nullptr) {
    files = catalog.files(command.snapshot(), split.table());
  } else {
    files = std::make_shared<FileSet>(catalog.added_files(split.table(), stored->version, update.version));
    std::vector<Row> gone;
    for (const FileEntry& file : catalog.removed_files(split.table(), stored->version, update.version))
      gone.push_back({text(split.file_name_prefix() + file.object.key)});
    update.gone_files = fixed_rows({{"", SqlType::text()}}, std::move(gone));
  }
  run_program(command, split.first_half(files), [&](const Program& program, ScanLog& log) {
    update.new_rows = command.session.connection->run(program, log, command.session.activity);
    // Strict mode passes over a missing file. If that came back, the view would never get its rows.
    for (const auto& [file, faults] : log.by_file()) {
      if (faults.first.error.kind() == errors::kStorage) throw faults.first.located();
    }
  });
  return update;
}

void store_update(CatalogTransaction& transaction, CatalogObject view, const plan::SplitView& split,
                  const ViewUpdate& update) {
  Materialization& materialized = *view.as<ViewDefinition>().materialized;
  const ViewContents contents{split.digest(), update.version, current_nanos()};
  const std::string storage = contents.storage_name(view.id);
  CatalogTables& tables = transaction.tables();
  if (!update.gone_files) {
    tables.execute(fmt::format("CREATE TABLE {} AS FROM tarn_rows(0)", storage), {}, update.new_rows);
  } else {
    if (update.gone_files->row_count() > 0)
      tables.execute(fmt::format("DELETE FROM {} WHERE f0 IN (FROM tarn_rows(0))", storage), {}, update.gone_files);
    tables.execute(fmt::format("INSERT INTO {} FROM tarn_rows(0)", storage), {}, update.new_rows);
  }
  std::erase_if(materialized.contents, [&](const ViewContents& other) { return other.digest == contents.digest; });
  if (materialized.contents.size() == kMostViewContents) {
    tables.execute("DROP TABLE " + materialized.contents.front().storage_name(view.id));
    materialized.contents.erase(materialized.contents.begin());
  }
  materialized.contents.push_back(contents);
  if (const ObjectPtr table = transaction.snapshot().get(split.table()))
    materialized.table = transaction.snapshot().full_name(*table);
  transaction.update(std::move(view));
}

// Leaves the command with the latest snapshot.
void refresh_view(Command& command, ObjectId id) {
  const RegistryTurns::Turn turn(command.session.lake.registry_turns(), id, command.session.activity);
  command.environment.snapshot = command.catalog().snapshot();
  const ObjectPtr view = command.snapshot().get(id);
  if (!view) return;
  const plan::SplitView split(*view, command.environment);
  if (!split.is_behind(*view, command.snapshot())) return;
  const ViewContents* stored = view->as<ViewDefinition>().materialized->find(split.digest());
  const ViewUpdate update = compute_update(command, split, stored);
  CatalogTransaction transaction(command.catalog());
  // A table that was dropped meanwhile has taken the history of its files along.
  if (const ObjectPtr now = transaction.snapshot().get(id); now && transaction.snapshot().get(split.table()))
    store_update(transaction, *now, split, update);
  transaction.commit();
  command.environment.snapshot = command.catalog().snapshot();
}

// The error itself is not shown, since it could quote a secure view.
Value why_invalid(const Shown& shown) {
  if (shown.object.as<ViewDefinition>().materialized->is_suspended) return text("Suspended");
  try {
    const plan::SplitView split(shown.object, shown.command.environment);
    return {};
  } catch (const SqlError&) {
    return text("Its table or a column is gone, or its owner may not read them");
  }
}

}  // namespace

Options take_materialized_options(Materialization& view, Options options) {
  std::erase_if(options, [&](const Option& option) {
    if (option.name == "CLUSTER_BY") view.cluster_by = option.as_string();
    if (option.name == "SUSPENDED") view.is_suspended = option.as_bool();
    return option.name == "CLUSTER_BY" || option.name == "SUSPENDED";
  });
  return options;
}

RowSourcePtr create_materialized_view(Command& command, const ast::CreateHead& head, CatalogObject draft,
                                      const plan::SplitView& split) {
  const ViewUpdate update = compute_update(command, split, nullptr);
  return create(command, head, std::move(draft), [&](CatalogTransaction& transaction, const CatalogObject& created) {
    store_update(transaction, created, split, update);
  });
}

bool refresh_materialized_views(Command& command) {
  bool has_refreshed = false;
  for (auto& [id, is_refreshed] : *command.environment.materialized_views) {
    const ObjectPtr view = command.snapshot().get(id);
    if (!view || is_refreshed) continue;
    if (view->as<ViewDefinition>().materialized->is_suspended) {
      throw SqlError(
          {2037, "42601"},
          fmt::format("Materialized view {0} is suspended. Run ALTER MATERIALIZED VIEW {0} RESUME.", view->name.sql()));
    }
    if (plan::SplitView(*view, command.environment).is_behind(*view, command.snapshot())) {
      refresh_view(command, id);
      has_refreshed = true;
    }
    is_refreshed = true;
  }
  return has_refreshed;
}

ShowLayout materialized_view_columns() {
  const auto of_view = [](std::string_view name, auto function, const SqlType& type = SqlType::text()) {
    return from<ViewDefinition>(name, [=](const ViewDefinition& view) { return function(*view.materialized); }, type);
  };
  const auto source = [&](std::string_view name, std::size_t part) {
    return of_view(name, [=](const Materialization& view) {
      return view.table.empty() ? Value() : text(view.table.parts[part].text());
    });
  };
  const auto refreshed = [](const Materialization& view) { return shown_time(view.contents.back().refreshed_nanos); };
  const auto unknown = [](std::string_view name) {
    return ShowColumn{name, [](const Shown&) { return Value(); }, SqlType::number()};
  };
  return {kCreatedOn,
          kName,
          fixed("reserved", text("")),
          kDatabase,
          kSchema,
          of_view("cluster_by",
                  [](const Materialization& view) {
                    return text(view.cluster_by.empty() ? "" : "LINEAR(" + view.cluster_by + ")");
                  }),
          unknown("rows"),
          unknown("bytes"),
          source("source_database_name", 0),
          source("source_schema_name", 1),
          source("source_table_name", 2),
          of_view("refreshed_on", refreshed, kShownTime),
          of_view("compacted_on", refreshed, kShownTime),
          kOwner,
          ShowColumn{"invalid", [](const Shown& shown) { return true_or_false(!why_invalid(shown).is_null()); }},
          ShowColumn{"invalid_reason", why_invalid},
          fixed("behind_by", text("0s")),
          kComment,
          from<ViewDefinition>("text", [](const ViewDefinition& view) { return text(view.statement); }),
          from<ViewDefinition>("is_secure", [](const ViewDefinition& view) { return true_or_false(view.secure); }),
          fixed("automatic_clustering", text("OFF")),
          kOwnerType};
}

}  // namespace tarn
