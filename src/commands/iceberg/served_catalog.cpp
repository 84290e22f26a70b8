#include "commands/iceberg/served_catalog.h"

#include <algorithm>

#include "catalog/iceberg/credentials.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/stage_stores.h"
#include "commands/current_objects.h"
#include "commands/ddl.h"
#include "commands/iceberg/managed_tables.h"
#include "commands/mirror/mirrors.h"
#include "commands/mirror/table_over_files.h"
#include "iceberg/commit_checks.h"
#include "iceberg/new_files.h"
#include "iceberg/updates.h"
#include "plan/iceberg_access.h"
#include "plan/names.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"

namespace tarn {
namespace {

using iceberg::Json;

constexpr std::array kWritePrivileges{Privilege::Select, Privilege::Insert, Privilege::Update, Privilege::Delete,
                                      Privilege::Truncate};

SqlError bad_request(const std::string& message) { return {iceberg::kBadChange, message}; }

// The role of the token counts alone.
SessionValues values_for(Lake& lake, const SessionStart& asker) {
  SessionValues values = first_values(asker, lake.catalog().snapshot());
  values.principal.secondary_roles.emplace();
  return values;
}

bool is_managed_table(const CatalogObject& object) {
  return object.iceberg() != nullptr && object.iceberg()->source == IcebergLink::Source::Managed;
}

// Other external tables are not listed, but whoever asks for one is told why.
bool is_served(const CatalogObject& object, const CatalogSnapshot& snapshot) {
  const auto* external = std::get_if<ExternalTableDefinition>(&object.definition);
  if (external == nullptr) return is_managed_table(object) || lies_over_files(object);
  return !plan::invalid_reason(*external, snapshot) && plan::format_of(object, snapshot).type == FileType::Parquet;
}

Json load_answer(const iceberg::Table& table) {
  Json answer = {{"metadata", *table.metadata->document}, {"config", Json::object()}};
  if (!table.metadata_key.empty()) answer["metadata-location"] = table.files.path_of(table.metadata_key);
  return answer;
}

Identifier new_name(const std::string& name) {
  constexpr std::size_t kLongestName = 255;
  if (name.empty() || name.size() > kLongestName || name.contains('\0') || name.contains('\x1F'))
    throw bad_request("A name has from 1 to 255 characters.");
  return Identifier::quoted(name);
}

std::string only_level(const Json& holder) {
  const std::vector<std::string> levels = iceberg::texts_in(holder, "namespace");
  if (levels.size() != 1) throw bad_request("A namespace has one level: it is a schema.");
  return levels[0];
}

SqlError not_kept(const std::string& name) {
  return {kPropertyNotKept,
          fmt::format("The namespace property '{}' is not supported: a schema keeps only 'comment'.", name)};
}

// A schema keeps only this property.
Option comment_option(const iceberg::Properties& properties) {
  for (const auto& [name, value] : properties) {
    if (name != "comment" && name != "owner") throw not_kept(name);
  }
  return {"COMMENT", {.text = properties.contains("comment") ? properties.at("comment") : ""}};
}

bool only_changes_rows(const Json& update) {
  const std::string action = iceberg::text_in(update, "action");
  return action == "add-snapshot" ||
         (action == "set-snapshot-ref" && iceberg::member(update, "ref-name") == iceberg::kMainBranch);
}

}  // namespace

ServedCatalog::ServedCatalog(Lake& lake, const SessionStart& asker, const std::string& database, Wishes wishes,
                             const std::stop_token& stop)
    : session_(lake, values_for(lake, asker), stop), command_(session_.command()), wishes_(wishes) {
  const plan::Names names(command_.environment);
  database_ = names.child(kAccountId, ObjectKind::Database, Identifier::quoted(database));
  if (!database_) database_ = names.child(kAccountId, ObjectKind::Database, Identifier::unquoted(database));
  if (!database_ || database_->as<DatabaseDefinition>().link || database_->as<DatabaseDefinition>().mount)
    throw NotServed(ObjectKind::Database, database);
}

ObjectPtr ServedCatalog::find_child(ObjectId parent, ObjectKind kind, const std::string& name) const {
  ObjectPtr child = command_.snapshot().find(parent, kind, Identifier::quoted(name), std::nullopt);
  if (!child && wishes_.folds_names)
    child = command_.snapshot().find(parent, kind, Identifier::unquoted(name), std::nullopt);
  return child && command_.rights().can_see(*child) ? child : nullptr;
}

ObjectPtr ServedCatalog::require_schema(const std::string& name) const {
  ObjectPtr schema = find_child(database_->id, ObjectKind::Schema, name);
  if (!schema) throw NotServed(ObjectKind::Schema, name);
  return schema;
}

ObjectPtr ServedCatalog::require_table(const std::string& space, const std::string& name) const {
  const ObjectPtr schema = find_child(database_->id, ObjectKind::Schema, space);
  ObjectPtr table = schema ? find_child(schema->id, ObjectKind::Table, name) : nullptr;
  if (!table || (!is_managed_table(*table) && !lies_over_files(*table)))
    throw NotServed(ObjectKind::Table, space + "." + name);
  return table;
}

ObjectPtr ServedCatalog::require_managed_table(const std::string& space, const std::string& name) const {
  ObjectPtr table = require_table(space, name);
  if (is_managed_table(*table)) return table;
  throw SqlError(errors::kNotAllowed,
                 fmt::format("{}.{} is served read-only: its files are not Tarn's to change.", space, name));
}

ast::Target ServedCatalog::target_of(const CatalogObject& object) const {
  return {object.kind(), command_.snapshot().full_name(object)};
}

Json ServedCatalog::list_namespaces(const std::string& parent) {
  if (!parent.empty()) require_schema(parent);
  Json names = Json::array();
  for (const ObjectPtr& child : command_.snapshot().children(database_->id)) {
    if (parent.empty() && child->kind() == ObjectKind::Schema && command_.rights().can_see(*child))
      names.push_back(Json::array({child->name.text()}));
  }
  return {{"namespaces", std::move(names)}};
}

Json ServedCatalog::load_namespace(const std::string& name) {
  const ObjectPtr schema = require_schema(name);
  Json properties = Json::object();
  if (!schema->comment.empty()) properties["comment"] = schema->comment;
  return {{"namespace", Json::array({name})}, {"properties", std::move(properties)}};
}

Json ServedCatalog::create_namespace(const Json& request) {
  const std::string name = only_level(request);
  ast::CreateObject creation{{ObjectKind::Schema}};
  creation.head.name.parts = {database_->name, new_name(name)};
  creation.options.push_back(comment_option(iceberg::properties_in(request, "properties")));
  run(command_, creation);
  const Command after = session_.command();
  command_.environment.snapshot = after.environment.snapshot;
  command_.environment.rights = after.environment.rights;
  return load_namespace(name);
}

Json ServedCatalog::update_namespace(const std::string& name, const Json& request) {
  const ObjectPtr schema = require_schema(name);
  const iceberg::Properties updates = iceberg::properties_in(request, "updates");
  const std::vector<std::string> removals = iceberg::texts_in(request, "removals");
  if (std::ranges::any_of(removals, [&](const std::string& key) { return updates.contains(key); }))
    throw SqlError(kSetAndRemoved, "A property cannot be both set and removed.");
  if (updates.contains("owner")) throw not_kept("owner");
  const Option comment = comment_option(updates);
  Json answer = {{"updated", Json::array()}, {"removed", Json::array()}, {"missing", Json::array()}};
  if (!updates.empty()) answer["updated"].push_back("comment");
  for (const std::string& key : removals) {
    answer[key == "comment" && !schema->comment.empty() ? "removed" : "missing"].push_back(key);
  }
  if (!updates.empty() || !answer["removed"].empty()) run(command_, ast::SetOptions{target_of(*schema), {comment}});
  return answer;
}

void ServedCatalog::drop_namespace(const std::string& name) {
  const ObjectPtr schema = require_schema(name);
  CatalogTransaction transaction(command_.catalog());
  command_.rights().require(Privilege::Ownership, *schema);
  if (!transaction.snapshot().children(schema->id).empty())
    throw SqlError({2002, "2BP01"}, fmt::format("The namespace {} is not empty.", name));
  drop(command_, *schema, transaction);
  transaction.commit();
}

Json ServedCatalog::list_tables(const std::string& space) {
  Json names = Json::array();
  for (const ObjectPtr& child : command_.snapshot().children(require_schema(space)->id)) {
    if (is_served(*child, command_.snapshot()) && command_.rights().can_see(*child))
      names.push_back({{"namespace", Json::array({space})}, {"name", child->name.text()}});
  }
  return {{"identifiers", std::move(names)}};
}

Json ServedCatalog::answer_with(const CatalogObject& object, const iceberg::Table& table) const {
  Json answer = load_answer(table);
  const IcebergLink& link = *object.iceberg();
  if (!wishes_.wants_credentials || !link.volume) return answer;
  const auto volume = command_.snapshot().get(*link.volume)->as<VolumeDefinition>();
  const auto is_held = [&](Privilege privilege) { return command_.rights().has(privilege, object); };
  const iceberg::Properties config = vend_credentials(
      volume.active_location(), {volume.active_location().url + link.folder},
      volume.allows_writes && std::ranges::all_of(kWritePrivileges, is_held), command_.catalog().stores());
  answer["config"] = config;
  if (config.contains("s3.access-key-id"))
    answer["storage-credentials"].push_back({{"prefix", table.metadata->location}, {"config", config}});
  return answer;
}

// Keys for a folder reach more than the table, so they are only for those who may read its stage anyway.
Json ServedCatalog::load_mirror(const CatalogObject& object) {
  const auto [table, place] = current_mirror(command_, object);
  Json answer = load_answer(table);
  if (!wishes_.wants_credentials || !place.volume) return answer;
  const VolumeLocation location = command_.snapshot().get(*place.volume)->as<VolumeDefinition>().active_location();
  const StageStores& stores = command_.catalog().stores();
  std::vector<std::string> folders;
  if (const auto* external = std::get_if<ExternalTableDefinition>(&object.definition)) {
    const ObjectPtr stage = command_.snapshot().get(external->stage);
    const bool may_read =
        command_.rights().has(Privilege::Usage, *stage) || command_.rights().has(Privilege::Read, *stage);
    if (may_read && stage->kind() == ObjectKind::Stage &&
        stores.have_same_login(stage->as<StageDefinition>(), location, command_.snapshot()))
      folders = {location.url + place.folder, BucketUrl::parse(external->stage_url)->text() + external->path};
  } else if (object.iceberg()->volume == place.volume && !object.iceberg()->folder.empty()) {
    folders = {location.url + place.folder, location.url + object.iceberg()->folder};
  }
  answer["config"] = vend_credentials(location, folders, false, stores);
  return answer;
}

Json ServedCatalog::load_table(const std::string& space, const std::string& name) {
  const ObjectPtr table = require_table(space, name);
  command_.rights().require(Privilege::Select, *table);
  if (lies_over_files(*table)) return load_mirror(*table);
  return answer_with(*table, plan::open_iceberg_table(*table, command_.environment));
}

ast::CreateHead ServedCatalog::head_for(const std::string& space, const std::string& name) const {
  const ObjectPtr schema = require_schema(space);
  const Identifier own = new_name(name);
  return {ObjectKind::IcebergTable, {{database_->name, schema->name, own}}};
}

CatalogObject ServedCatalog::draft_for(const ast::CreateHead& head) const {
  CatalogObject draft = draft_of(command_, head, TableDefinition{.iceberg = IcebergLink()});
  skip_creation(command_.snapshot(), head, draft);
  return draft;
}

Json ServedCatalog::finish_creation(const ast::CreateHead& head, const CatalogObject& draft,
                                    const iceberg::Table& table) {
  CatalogObject commented = draft;
  commented.comment = table.metadata->property("comment");
  publish_managed_table(command_, head, commented, table, nullptr, {});
  const SnapshotPtr snapshot = command_.catalog().snapshot();
  const ObjectPtr created = snapshot->find(draft.parent, ObjectKind::Table, draft.name, std::nullopt);
  if (!created || created->iceberg() == nullptr || created->iceberg()->folder != draft.iceberg()->folder)
    throw iceberg::Conflict("The table was dropped meanwhile.");
  return answer_with(*created,
                     command_.catalog().iceberg().open(*created->iceberg(), *snapshot, command_.session.activity));
}

Json ServedCatalog::create_table(const std::string& space, const Json& request) {
  const ast::CreateHead head = head_for(space, iceberg::text_in(request, "name"));
  CatalogObject draft = draft_for(head);
  if (!iceberg::text_in(request, "location", "").empty()) throw errors::unsupported("choosing a table's location");
  const std::string location = place_managed_table(command_, draft, choose_volume(command_, draft, {}), {});
  Json versioned = request;
  iceberg::Properties properties = iceberg::properties_in(request, "properties");
  properties.emplace("format-version", inherited_value(draft, "ICEBERG_VERSION_DEFAULT", command_.snapshot()));
  versioned["properties"] = properties;
  const iceberg::MetadataPtr metadata =
      iceberg::apply_commit(nullptr, "", iceberg::creation_of(versioned, location), current_ms());
  const iceberg::Table table =
      command_.catalog().iceberg().with_metadata(*draft.iceberg(), metadata, "", command_.snapshot());
  iceberg::check_foreign_commit(nullptr, table, command_.session.activity);
  return iceberg::member(request, "stage-create") == true ? answer_with(draft, table)
                                                          : finish_creation(head, draft, table);
}

// Nothing is kept of a staged table: its location must be one that could have been given to it.
Json ServedCatalog::commit_creation(const std::string& space, const std::string& name, const iceberg::Commit& commit) {
  const ast::CreateHead head = head_for(space, name);
  if (command_.snapshot().find(require_schema(space)->id, ObjectKind::Table, head.name.last(), std::nullopt))
    throw iceberg::Conflict("The table exists already.");
  CatalogObject draft = draft_for(head);
  const iceberg::MetadataPtr metadata = iceberg::apply_commit(nullptr, "", commit, current_ms());
  const std::string suffix = metadata->location.substr(metadata->location.rfind('.') + 1);
  if (place_managed_table(command_, draft, choose_volume(command_, draft, {}), {}, suffix) != metadata->location)
    throw errors::unsupported("choosing a table's location");
  const iceberg::Table table =
      command_.catalog().iceberg().with_metadata(*draft.iceberg(), metadata, "", command_.snapshot());
  iceberg::check_foreign_commit(nullptr, table, command_.session.activity);
  return finish_creation(head, draft, table);
}

Json ServedCatalog::commit(const std::string& space, const std::string& name, const Json& request) {
  if (!request.contains("updates") || !request.contains("requirements"))
    throw bad_request("A commit has requirements and updates.");
  iceberg::Commit commit;
  commit.requirements = iceberg::list_in(request, "requirements");
  commit.updates = iceberg::list_in(request, "updates");
  const auto creates = [](const Json& requirement) { return iceberg::member(requirement, "type") == "assert-create"; };
  if (std::ranges::any_of(commit.requirements, creates)) return commit_creation(space, name, commit);
  const ObjectPtr object = require_managed_table(space, name);
  for (const Privilege privilege : kWritePrivileges) command_.rights().require(privilege, *object);
  if (!std::ranges::all_of(commit.updates, only_changes_rows)) command_.rights().require(Privilege::Ownership, *object);
  require_writable(*object, command_.environment.snapshot);
  const OpenedTable after =
      commit_to_table(command_.session, object->id, [&](const OpenedTable& before, iceberg::NewFiles&) {
        iceberg::Table proposed = before.table;
        proposed.metadata = iceberg::apply_commit(before.table.metadata.get(), "", commit, current_ms());
        iceberg::check_foreign_commit(&before.table, proposed, command_.session.activity);
        return commit;
      });
  wishes_.wants_credentials = false;
  return answer_with(*after.object, after.table);
}

void ServedCatalog::rename_table(const Json& request) {
  const Json& source = iceberg::member(request, "source");
  const Json& destination = iceberg::member(request, "destination");
  const ObjectPtr table = require_managed_table(only_level(source), iceberg::text_in(source, "name"));
  const ast::CreateHead head = head_for(only_level(destination), iceberg::text_in(destination, "name"));
  run(command_, ast::Rename{target_of(*table), head.name});
}

void ServedCatalog::drop_table(const std::string& space, const std::string& name) {
  const ObjectPtr table = require_managed_table(space, name);
  run(command_, ast::Drop{target_of(*table)});
}

}  // namespace tarn
