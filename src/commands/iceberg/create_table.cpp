#include "commands/iceberg/create_table.h"

#include <ranges>

#include "base/digest.h"
#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "commands/ddl.h"
#include "commands/iceberg/discovery.h"
#include "commands/iceberg/fields.h"
#include "commands/iceberg/linked_databases.h"
#include "commands/iceberg/managed_tables.h"
#include "commands/iceberg/options.h"
#include "commands/iceberg/refresh.h"
#include "commands/iceberg/table_design.h"
#include "commands/iceberg/table_write.h"
#include "commands/iceberg/volumes.h"
#include "commands/registration.h"
#include "commands/results.h"
#include "commands/row_numbers.h"
#include "commands/table_stage.h"
#include "commands/transactions.h"
#include "commands/trino/placement.h"
#include "iceberg/row_shredder.h"
#include "iceberg/updates.h"
#include "iceberg/urls.h"
#include "plan/iceberg_access.h"
#include "plan/names.h"
#include "sql/parser.h"

namespace tarn {
namespace {

using OnConflict = ast::CreateHead::OnConflict;
using Source = IcebergLink::Source;

void require_storable(const RowSource& rows, const iceberg::Schema& schema) {
  const iceberg::RowShredder shredder(schema.fields);
  parquet::Writer nowhere(shredder.schema(), [](std::string_view) {});
  rows.for_each_batch([&](std::span<const ColumnView> columns, std::size_t count) {
    shredder.add(columns, first_rows(count), nowhere);
  });
}

class TableCreation {
 public:
  TableCreation(Command& command, const ast::CreateTable& statement)
      : command_(command),
        statement_(statement),
        head_(statement.head),
        draft_(draft_of(command, head_, TableDefinition{.transient = head_.transient, .iceberg = IcebergLink()})),
        options_(take_comment(draft_, statement.options)),
        tables_(command.catalog().iceberg()) {}

  RowSourcePtr run() {
    if (const ObjectPtr database = linked_database_of(draft_.parent, command_.snapshot()))
      return create_linked(*database);
    if (RowSourcePtr skipped = skip_creation(command_.snapshot(), head_, draft_)) return skipped;
    const std::optional<Option> named = take("CATALOG");
    const std::string catalog =
        named ? plan::name_in(*named).sql() : inherited_value(draft_, "CATALOG", command_.snapshot());
    if (catalog.empty() || catalog == "SNOWFLAKE") return create_managed();
    return create_over_existing(*usable_object(command_, ObjectKind::CatalogIntegration, parse_object_name(catalog)));
  }

 private:
  IcebergLink& link() { return *draft_.as<TableDefinition>().iceberg; }
  std::optional<Option> take(std::string_view name) { return take_option(options_, name); }

  std::optional<std::string> take_text(std::string_view name) {
    return take(name).transform([](const Option& option) { return option.as_string(); });
  }

  TableDesign design() {
    const std::optional<int> version = take("ICEBERG_VERSION").transform([](const Option& option) {
      return static_cast<int>(option.as_integer(2, 3));
    });
    apply_iceberg_options(draft_.as<TableDefinition>(), options_);
    return design_table(command_, statement_, draft_, version);
  }

  void refuse_transient() const {
    if (head_.transient) throw errors::unsupported("a TRANSIENT Iceberg table on an external volume or catalog");
  }

  std::optional<Option> volume_of_original() const {
    const ObjectPtr original =
        statement_.clone ? find_target(command_, *statement_.clone, command_.snapshot()) : nullptr;
    const IcebergLink* other = original ? original->iceberg() : nullptr;
    if (other == nullptr || other->source != Source::Managed || !other->volume) return std::nullopt;
    const std::string name = command_.snapshot().get(*other->volume)->name.sql();
    return Option{"EXTERNAL_VOLUME", {.text = name}};
  }

  RowSourcePtr create_managed() {
    const std::optional<ObjectId> volume =
        choose_volume(command_, draft_, take("EXTERNAL_VOLUME").or_else([&] { return volume_of_original(); }));
    if (volume) refuse_transient();
    const std::optional<std::string> base_location = take_text("BASE_LOCATION");
    const TableDesign designed = design();
    const std::string location = place_managed_table(command_, draft_, volume, base_location);
    const iceberg::MetadataPtr metadata =
        iceberg::apply_commit(nullptr, "", iceberg::creation_of(designed.request, location), current_ms());
    const iceberg::Table table = tables_.with_metadata(link(), metadata, "", command_.snapshot());
    TableWrite write(command_, draft_, std::make_shared<const iceberg::Scan>(table, std::nullopt, nullptr));
    if (designed.rows)
      write.add_on_warehouse(*designed.rows, designed.is_ordered ? TableWrite::Lanes::One : TableWrite::Lanes::Many);
    return publish_managed_table(command_, head_, draft_, table, &write.change(), options_);
  }

  RowSourcePtr store(const RegistryChange* files = nullptr) {
    return create(command_, head_, draft_, [&](CatalogTransaction& transaction, const CatalogObject& created) {
      if (!transaction.snapshot().get(*link().integration))
        throw errors::does_not_exist("The catalog integration of", head_.name.sql());
      activate_volume(transaction, command_.snapshot(), link().volume);
      set_table_stage(command_, transaction, created, created.id, options_);
      if (files != nullptr) transaction.register_files(created.id, *files);
      created_ = created.id;
    });
  }

  RowSourcePtr create_over_existing(const CatalogObject& object) {
    const auto& integration = object.as<CatalogIntegrationDefinition>();
    refuse_transient();
    if (!statement_.columns.empty() || statement_.query || statement_.like || statement_.clone ||
        statement_.template_query || !statement_.partition_by.empty()) {
      throw errors::unsupported(
          "declaring the columns, partitions or rows of a table that has an external catalog, outside a "
          "catalog-linked database");
    }
    link().source = integration.is_rest()                 ? Source::Rest
                    : integration.table_format == "DELTA" ? Source::Delta
                                                          : Source::Files;
    link().integration = object.id;
    link().names = IcebergLink::Names::Folded;
    link().volume = take_volume_for(integration, command_, draft_, options_);
    const std::string_view place_option = link().source == Source::Rest    ? "CATALOG_TABLE_NAME"
                                          : link().source == Source::Delta ? "BASE_LOCATION"
                                                                           : "METADATA_FILE_PATH";
    const std::string place = take_required_option(options_, place_option).as_string();
    const std::string space =
        link().source == Source::Rest ? take_text("CATALOG_NAMESPACE").value_or(integration.default_namespace) : "";
    apply_iceberg_options(draft_.as<TableDefinition>(), options_);
    if (link().source == Source::Delta) {
      link().folder = as_folder(path_in_volume(place, "BASE_LOCATION"));
      const RegistryChange files = read_delta_log(command_, draft_.as<TableDefinition>(), {}, false);
      return store(&files);
    }
    link().source == Source::Files ? read_metadata_file(command_, draft_, place) : load_from_catalog(space, place);
    return store();
  }

  void load_from_catalog(const std::string& dotted_namespace, const std::string& name) {
    if (dotted_namespace.empty()) throw missing_option("CATALOG_NAMESPACE");
    for (const auto level : std::views::split(dotted_namespace, '.'))
      link().remote_namespace.emplace_back(level.begin(), level.end());
    link().remote_name = name;
    const std::optional<iceberg::LoadedTable> loaded =
        tables_.client(*link().integration, command_.snapshot())
            ->load_table(remote_name_of(link()), command_.session.activity);
    if (!loaded) throw errors::does_not_exist("In the catalog, the table", remote_name_of(link()).text());
    point_at(draft_, tables_.with_answer(link(), *loaded, command_.snapshot(), command_.session.activity),
             command_.snapshot());
  }

  // The rows are computed first, since they may come from the table that is replaced.
  RowSourcePtr create_linked(const CatalogObject& database) {
    refuse_transient();
    if (const ObjectPtr known = plan::Names(command_.environment).find(ObjectKind::Table, head_.name);
        known && head_.on_conflict == OnConflict::Replace)
      refresh_iceberg_table(command_, known->id);
    RemoteChange change(command_, database);
    if (const ObjectPtr holder = plan::Names(command_.environment).find(ObjectKind::Table, head_.name)) {
      draft_.name = holder->name;
    } else if (lowers_names(draft_, command_.snapshot())) {
      draft_.name = Identifier::quoted(lowered_name(draft_.name));
    }
    if (RowSourcePtr skipped = skip_creation(command_.snapshot(), head_, draft_)) return skipped;
    const ObjectPtr schema = command_.snapshot().get(draft_.parent);
    if (!schema) throw errors::does_not_exist("The schema of", head_.name.sql());
    draft_.definition = linked_table(*database.as<DatabaseDefinition>().link, *schema, draft_.name.text());
    ObjectPtr replaced = command_.snapshot().find(draft_.parent, ObjectKind::Table, draft_.name, std::nullopt);
    if (!replaced && change.catalog().load_table(remote_name_of(link()), command_.session.activity)) {
      if (head_.on_conflict == OnConflict::Keep)
        return status(draft_.name.text() + " already exists, statement succeeded.");
      if (head_.on_conflict == OnConflict::Fail) throw errors::already_exists(head_.name.sql()).at(head_.span);
      CatalogObject undiscovered = draft_;
      undiscovered.owner = database.owner;
      replaced = std::make_shared<CatalogObject>(std::move(undiscovered));
    }
    const std::optional<std::string> location = take_text("BASE_LOCATION");
    TableDesign designed = design();
    require_writable(draft_, command_.environment.snapshot);
    const RowSourcePtr rows = designed.rows ? run_on_warehouse(command_, *designed.rows) : nullptr;
    designed.request["name"] = draft_.name.text();
    if (location) designed.request["location"] = remote_location(*location);
    if (!replaced) return create_remotely(change.catalog(), designed.request, rows.get());
    command_.rights().require(Privilege::Ownership, *replaced);
    rehearse(change.catalog(), designed.request, rows.get());
    return replace_remotely(change, *replaced, designed.request, rows.get());
  }

  // The protocol cannot replace a table by another in one step, so whatever may refuse the new one is asked first.
  void rehearse(iceberg::RestCatalog& catalog, iceberg::Json request, const RowSource* rows) {
    if (rows != nullptr) require_storable(*rows, iceberg::Schema::parse(request["schema"]));
    CatalogObject trial = draft_;
    trial.name = Identifier::quoted("tarn_trial_" + random_uuid().substr(0, 8));
    if (!options_.empty()) {
      CatalogTransaction never_committed(command_.catalog());
      const ObjectPtr stored = never_committed.create(trial);
      set_table_stage(command_, never_committed, *stored, stored->id, options_);
    }
    request["name"] = trial.name.text();
    request["stage-create"] = true;
    const Activity& activity = command_.session.activity;
    catalog.create_table(link().remote_namespace, request, activity);
    const iceberg::TableName staged{link().remote_namespace, trial.name.text()};
    if (catalog.load_table(staged, activity)) catalog.drop_table(staged, false, activity);  // not every catalog stages
  }

  RowSourcePtr replace_remotely(const RemoteChange& change, const CatalogObject& replaced, const iceberg::Json& request,
                                const RowSource* rows) {
    const iceberg::TableName name = remote_name_of(link());
    const std::optional<iceberg::LoadedTable> old = change.catalog().load_table(name, command_.session.activity);
    change.drop(replaced, false);
    try {
      return create_remotely(change.catalog(), request, rows);
    } catch (const SqlError& error) {
      if (!old || error.kind() == iceberg::kCommitUnknown) throw;
      try {
        change.catalog().register_table(name, old->metadata_location, Activity());
      } catch (const SqlError& refusal) {
        throw SqlError(error.kind(), fmt::format("{} The old table, whose metadata file was '{}', is dropped. {}",
                                                 error.what(), old->metadata_location, refusal.what()));
      }
      throw;
    }
  }

  std::string remote_location(const std::string& written) {
    if (written.contains("://") || !link().volume) return iceberg::standard_url(written);
    return tables_.volume_files(link().volume, command_.snapshot()).path_of(path_in_volume(written, "BASE_LOCATION"));
  }

  RowSourcePtr create_remotely(iceberg::RestCatalog& catalog, const iceberg::Json& request, const RowSource* rows) {
    const iceberg::LoadedTable loaded =
        catalog.create_table(link().remote_namespace, request, command_.session.activity);
    try {
      point_at(draft_, tables_.with_answer(link(), loaded, command_.snapshot(), command_.session.activity),
               command_.snapshot());
      RowSourcePtr result = store();
      if (rows == nullptr) return result;
      command_.environment.snapshot = command_.catalog().snapshot();
      const ObjectPtr table = latest_table(command_.catalog(), *created_);
      TableWrite write(command_, *table);
      change_rows(command_.session, nullptr, [&] { write.add(*rows, 0); }, [&] { write.stage(); });
      return result;
    } catch (const SqlError& error) {
      if (error.kind() != iceberg::kCommitUnknown) undo_creation(catalog);
      throw;
    }
  }

  void undo_creation(iceberg::RestCatalog& catalog) {
    try {
      catalog.drop_table(remote_name_of(link()), false, Activity());
      CatalogTransaction transaction(command_.catalog());
      if (created_) transaction.drop(*created_);
      transaction.commit();
    } catch (const SqlError&) {  // NOLINT(bugprone-empty-catch): the first error is the one to report
    }
  }

  Command& command_;
  const ast::CreateTable& statement_;
  const ast::CreateHead& head_;
  CatalogObject draft_;
  Options options_;
  IcebergTables& tables_;
  std::optional<ObjectId> created_;
};

}  // namespace

RowSourcePtr create_iceberg_table(Command& command, const ast::CreateTable& statement) {
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    throw errors::unsupported("CREATE OR ALTER ICEBERG TABLE");
  return TableCreation(command, statement).run();
}

}  // namespace tarn
