#include "commands/show.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/tasks.h"
#include "commands/iceberg/refresh.h"
#include "commands/integrations.h"
#include "commands/results.h"
#include "commands/sharing/mounts.h"
#include "commands/sharing/show_shares.h"
#include "commands/show_layouts.h"
#include "commands/users.h"
#include "plan/functions/function.h"
#include "plan/names.h"

namespace tarn {
namespace {

using Scope = ast::ShowFilter::Scope;

// Null for the whole account.
ObjectPtr container_of(const Command& command, ObjectKind listed, const ast::ShowFilter& filter) try {
  const plan::Names names(command.environment);
  if (!plan::parent_kind(listed)) return nullptr;
  const bool is_in_database = plan::parent_kind(listed) == ObjectKind::Database;
  if (filter.scope == Scope::Account) return nullptr;
  const ObjectKind kind = filter.scope == Scope::Schema ? ObjectKind::Schema : ObjectKind::Database;
  if (!filter.scope_name.empty()) {
    // A bare IN x may also name a schema of the current database.
    const bool is_schema = !is_in_database && !names.find(kind, filter.scope_name) &&
                           names.current(ObjectKind::Database) && names.find(ObjectKind::Schema, filter.scope_name);
    return names.require(is_schema ? ObjectKind::Schema : kind, filter.scope_name);
  }
  const bool wants_schema = filter.scope != Scope::Database && !is_in_database;
  const ObjectPtr schema = wants_schema ? names.current(ObjectKind::Schema) : nullptr;
  return schema ? schema : names.current(ObjectKind::Database);
} catch (const SqlError& error) {
  // Clients such as dbt know a missing container by this code.
  throw error.kind().code == 2003 ? SqlError({2043, "02000"}, error.what(), error.span()) : error;
}

RowSourcePtr listing(const Command& command, const ShowLayout& layout, const std::vector<ObjectPtr>& objects,
                     std::vector<Row> rows = {}) {
  for (const ObjectPtr& object : objects) {
    const Shown shown{command, *object, command.snapshot().full_name(*object)};
    Row& row = rows.emplace_back();
    for (const ShowColumn& column : layout) row.push_back(column.value(shown));
  }
  std::vector<ColumnInfo> headings;
  headings.reserve(layout.size());
  for (const ShowColumn& column : layout) headings.push_back({std::string(column.name), column.type});
  return fixed_rows(std::move(headings), std::move(rows));
}

void follow_listed_catalog(Command& command, ObjectKind listed, const ast::ShowFilter& filter) {
  const ObjectPtr container = container_of(command, listed, filter);
  if (container) follow_database_of(command, container->id);
}

Row builtin_row(const ShowLayout& layout, const std::string& name, const plan::Function& function) {
  const Value no = text("N");
  std::map<std::string_view, Value> cells = {
      {"name", text(name)},
      {"is_builtin", text("Y")},
      {"is_aggregate", yes_or_no(function.kind == plan::FunctionKind::Aggregate)},
      {"min_num_arguments", integer(function.arguments.size() - function.optional)},
      {"max_num_arguments", function.variadic ? integer(-1) : integer(function.arguments.size())},
      {"is_table_function", no},
      {"is_secure", no},
      {"is_external_function", no},
      {"language", text("SQL")},
      {"is_memoizable", no},
      {"is_data_metric", no}};
  Row row;
  for (const ShowColumn& column : layout) row.push_back(cells[column.name]);
  return row;
}

RowSourcePtr show_functions(const Command& command, ast::ShowFilter filter) {
  const ShowLayout layout = columns_of(ObjectKind::Function);
  const plan::FunctionRegistry& registry = plan::FunctionRegistry::builtin();
  std::vector<Row> builtin;
  for (const std::string& name : registry.names()) {
    if (filter.terse || filter.limit == builtin.size()) break;
    if (name_passes(filter, name)) builtin.push_back(builtin_row(layout, name, *registry.find(name)));
  }
  if (filter.limit) *filter.limit -= builtin.size();
  return listing(command, layout, listed_objects(command, {ObjectKind::Function}, filter), std::move(builtin));
}

}  // namespace

void follow_database_of(Command& command, ObjectId object) {
  const ObjectPtr database = command.snapshot().database_of(object);
  const auto& definition = database->as<DatabaseDefinition>();
  if (definition.link) follow_catalog(command, database->id);
  if (definition.mount) follow_share(command, database->id);
  if (!definition.link && !definition.mount) return;
  const SnapshotPtr latest = command.catalog().snapshot();
  const auto rights = std::make_shared<const plan::Rights>(plan::Rights::of(command.session.principal, latest));
  command.environment.snapshot = latest;
  command.environment.rights = command.environment.session_rights = rights;
}

bool name_passes(const ast::ShowFilter& filter, const std::string& name) {
  return (!filter.like || matches_like(ascii_upper(name), ascii_upper(*filter.like), "\\")) &&
         (!filter.starts_with || name.starts_with(*filter.starts_with)) && (!filter.from || name > *filter.from);
}

std::vector<ObjectPtr> listed_objects(const Command& command, const std::vector<ObjectKind>& kinds,
                                      const ast::ShowFilter& filter) {
  const CatalogSnapshot& snapshot = command.snapshot();
  if (filter.only_roots && kinds.front() != ObjectKind::Task)
    throw errors::unsupported("ROOT ONLY other than in SHOW TASKS");
  const ObjectPtr container = container_of(command, kinds.front(), filter);
  std::multimap<std::vector<Identifier>, ObjectPtr> by_name;
  for (const auto& [id, object] : snapshot.objects()) {
    if (!std::ranges::contains(kinds, object->kind()) || !name_passes(filter, object->name.text())) continue;
    if (!plan::is_listed(*object, command.environment) || (filter.only_roots && !is_root(*object, snapshot))) continue;
    if (const ObjectPtr parent = snapshot.get(object->parent);
        parent && (holds_rows(parent->kind()) || parent->kind() == ObjectKind::DroppedTable ||
                   parent->kind() == ObjectKind::Pipe))
      continue;
    if (container && object->parent != container->id && snapshot.get(object->parent)->parent != container->id) continue;
    by_name.emplace(snapshot.full_name(*object).parts, object);
  }
  std::vector<ObjectPtr> found;
  for (const auto& [name, object] : by_name) {
    if (filter.limit == found.size()) break;
    found.push_back(plan::without_hidden_text(object, command.rights()));
  }
  return found;
}

RowSourcePtr show_one(const Command& command, const ObjectPtr& object) {
  return listing(command, columns_of(object->kind()), {object});
}

RowSourcePtr run(Command& command, const ast::ShowObjects& statement) {
  const auto& [kind, filter, category] = statement;
  if (name_space_of(kind) == ObjectKind::Integration) return show_integrations(command, statement);
  if (kind == ObjectKind::Function && category == ast::IntegrationCategory::Api) {
    std::vector<ObjectPtr> functions = listed_objects(command, {kind}, filter);
    std::erase_if(functions, [](const ObjectPtr& function) { return !function->as<FunctionDefinition>().remote; });
    return listing(command, columns_of(kind), functions);
  }
  if (kind == ObjectKind::Share) return show_shares(command, filter);
  if (kind == ObjectKind::Function) return show_functions(command, filter);
  if (kind == ObjectKind::User) return show_users(command, listed_objects(command, {kind}, filter), filter.terse);
  std::vector<ObjectKind> kinds = {kind};
  if (kind == ObjectKind::Table) kinds.insert(kinds.end(), {ObjectKind::IcebergTable, ObjectKind::ExternalTable});
  if (kind == ObjectKind::View) kinds.push_back(ObjectKind::MaterializedView);
  if (kind == ObjectKind::Schema || holds_rows(kind)) follow_listed_catalog(command, kind, filter);
  return listing(command, filter.terse ? terse_columns(kind) : columns_of(kind),
                 listed_objects(command, kinds, filter));
}

RowSourcePtr run(Command& command, const ast::ShowRelations& statement) {
  follow_listed_catalog(command, ObjectKind::Table, statement.filter);
  return listing(command, relation_columns(statement.filter.terse),
                 listed_objects(command, kRelationKinds, statement.filter));
}

}  // namespace tarn
