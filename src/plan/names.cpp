#include "plan/names.h"

#include <fmt/format.h>

#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/sharing/provider_client.h"
#include "sql/parser.h"

namespace tarn::plan {
namespace {

const Identifier kPublic = Identifier::quoted("PUBLIC");

}  // namespace

std::optional<ObjectKind> parent_kind(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::Account:
    case ObjectKind::Database:
    case ObjectKind::Warehouse:
    case ObjectKind::Integration:
    case ObjectKind::CatalogIntegration:
    case ObjectKind::ExternalVolume:
    case ObjectKind::DroppedTable:
    case ObjectKind::Share:
    case ObjectKind::Recipient:
    case ObjectKind::Provider:
    case ObjectKind::User:
    case ObjectKind::Role: return std::nullopt;
    case ObjectKind::Schema:
    case ObjectKind::DatabaseRole: return ObjectKind::Database;
    default: return ObjectKind::Schema;
  }
}

namespace {

// Empty if the name does not say.
ObjectName parent_name(ObjectKind kind, const ObjectName& name) {
  ObjectName parent{{name.parts.begin(), name.parts.end() - 1}};
  if (!parent.empty() && !parent_kind(kind)) {
    throw SqlError(errors::kSyntax, fmt::format("The name '{}' has too many parts.", name.sql()));
  }
  if (!parent.empty() && parent.last().empty()) parent.parts.back() = kPublic;
  return parent;
}

}  // namespace

// Temporary objects must not stand in for what another role's view reads.
Names::Names(const Environment& environment, const CatalogSnapshot& snapshot)
    : snapshot_(snapshot),
      location_(environment.location),
      rights_(environment.rights),
      session_(environment.session_rights->includes(rights_->role()) ? std::optional(environment.session)
                                                                     : std::nullopt),
      is_in_owners_procedure_(environment.principal.caller.has_value()),
      missed_in_(environment.missed_in) {}

// A name in upper case may have had no quotes, and then matches any case.
ObjectPtr Names::child_in_linked_database(ObjectId parent, ObjectKind kind, const Identifier& name) const {
  const bool is_remote_kind = kind == ObjectKind::Schema || name_space_of(kind) == ObjectKind::Table;
  const ObjectPtr database = is_remote_kind ? linked_database_of(parent, snapshot_) : nullptr;
  if (!database) return nullptr;
  std::vector<ObjectPtr> matches = snapshot_.children(parent);
  std::erase_if(matches, [&](const ObjectPtr& child) {
    return database->as<DatabaseDefinition>().link->is_case_sensitive ||
           name_space_of(child->kind()) != name_space_of(kind) || ascii_upper(child->name.text()) != name.text() ||
           !rights_->can_see(*child);
  });
  if (matches.size() > 1) {
    throw SqlError({2028, "42601"},
                   fmt::format("The name {} is ambiguous: the catalog has {} and {}. Put it in double quotes.",
                               name.sql(), matches[0]->name.sql(), matches[1]->name.sql()));
  }
  if (matches.empty()) missed_in_->insert(database->id);
  return matches.empty() ? nullptr : matches[0];
}

ObjectPtr Names::child(ObjectId parent, ObjectKind kind, const Identifier& name, const std::string& signature) const {
  ObjectPtr object = snapshot_.find(parent, kind, name, session_, signature);
  if (!object) object = child_in_linked_database(parent, kind, name);
  if (const ObjectPtr mounted = object ? nullptr : mounted_database_of(parent, snapshot_))
    missed_in_->insert(mounted->id);
  if (object && object->session) {
    ObjectPtr permanent = snapshot_.find(parent, kind, name, std::nullopt, signature);
    if (!rights_->can_see(*object) || !is_trusted(*object, permanent != nullptr)) object = std::move(permanent);
  }
  return object && rights_->can_see(*object) ? object : nullptr;
}

// A procedure and its caller share a session, and neither may slip the other a temporary object in place of a real one.
bool Names::is_trusted(const CatalogObject& temporary, bool hides_another) const {
  if (!is_in_owners_procedure_ && !temporary.is_made_by_procedure) return true;
  const bool has_our_rights = is_granted_role(*temporary.owner, rights_->role(), snapshot_);
  if (is_in_owners_procedure_) return has_our_rights;
  // A routine could be run with the session's secondary roles too.
  return !is_routine(temporary.kind()) && (has_our_rights || !hides_another);
}

const FormatSpec& Names::format(const ObjectName& name) const {
  const ObjectPtr format = require(ObjectKind::FileFormat, name);
  rights_->require(Privilege::Usage, *format);
  return format->as<FileFormatDefinition>().spec;
}

ObjectPtr Names::current(ObjectKind kind) const {
  const std::optional<ObjectId> id = kind == ObjectKind::Database ? location_.database : location_.schema;
  const ObjectPtr holder = id ? snapshot_.get(*id) : nullptr;
  return holder && rights_->can_see(*holder) ? holder : nullptr;
}

ObjectId Names::parent_of(ObjectKind kind, const ObjectName& name) const {
  const ObjectName parent = parent_name(kind, name);
  const std::optional<ObjectKind> container = parent_kind(kind);
  if (!container) return kAccountId;
  if (!parent.empty()) return require(*container, parent)->id;
  if (const ObjectPtr holder = current(*container)) return holder->id;
  const bool has_database = current(ObjectKind::Database) != nullptr;
  const std::string_view missing = has_database ? "schema" : "database";
  throw SqlError({has_database ? 90106 : 90105, "22000"},
                 fmt::format("Cannot resolve '{}'. This session does not have a current {}. Call 'USE {}', or use a "
                             "qualified name.",
                             name.sql(), missing, ascii_upper(missing)));
}

ObjectPtr Names::find(ObjectKind kind, const ObjectName& name) const {
  const ObjectName parent = parent_name(kind, name);
  if (!parent.empty() && !find(*parent_kind(kind), parent)) return nullptr;
  return child(parent_of(kind, name), kind, name.last());
}

ObjectPtr Names::require(ObjectKind kind, const ObjectName& name) const {
  const ObjectId parent = parent_of(kind, name);
  ObjectPtr object = child(parent, kind, name.last());
  const std::string full_name = snapshot_.full_name({.parent = parent, .name = name.last()}).sql();
  if (!object) throw errors::does_not_exist(kind_name(kind), full_name);
  if (object->kind() != kind &&
      (name_space_of(object->kind()) != kind || is_view(object->kind()) || object->kind() == ObjectKind::Stream)) {
    throw SqlError({2203, "42809"}, fmt::format("Object '{}' is of type '{}', not the specified type '{}'.", full_name,
                                                ascii_upper(kind_name(object->kind())), ascii_upper(kind_name(kind))));
  }
  return object;
}

ObjectPtr Names::require_spelled(ObjectKind kind, std::string_view name) const {
  try {
    return require(kind, parse_object_name(name));
  } catch (const SqlError& error) {
    throw error.without_span();
  }
}

ObjectPtr Names::require_relation(const ObjectName& name) const {
  const ObjectId parent = parent_of(ObjectKind::Table, name);
  ObjectPtr object = child(parent, ObjectKind::Table, name.last());
  if (!object && name.parts.size() == 1) object = find(ObjectKind::Table, {{kPublic, name.last()}});
  if (object) return object;
  throw errors::does_not_exist("Object", snapshot_.full_name({.parent = parent, .name = name.last()}).sql());
}

bool is_listed(const CatalogObject& object, const Environment& environment) {
  return (!object.session || object.session == environment.session) && environment.rights->can_see(object);
}

bool hides_its_text(const CatalogObject& object, const Rights& rights) {
  const auto* view = std::get_if<ViewDefinition>(&object.definition);
  const auto* function = std::get_if<FunctionDefinition>(&object.definition);
  const bool is_private = function != nullptr
                              ? function->secure || (function->is_procedure && !function->runs_as_caller)
                              : view != nullptr && view->secure;
  return is_private && !rights.owns(object);
}

ObjectPtr without_hidden_text(const ObjectPtr& object, const Rights& rights) {
  if (!hides_its_text(*object, rights)) return object;
  const auto shown = std::make_shared<CatalogObject>(*object);
  if (auto* function = std::get_if<FunctionDefinition>(&shown->definition)) {
    if (function->python) function->python = PythonHandler();
    if (function->remote) function->remote = RemoteService{function->remote->integration};
  }
  if (shown->kind() == ObjectKind::MaterializedView) {
    Materialization& materialized = *shown->as<ViewDefinition>().materialized;
    materialized.table = {};
    materialized.cluster_by.clear();
  }
  (is_view(shown->kind()) ? shown->as<ViewDefinition>().statement : shown->as<FunctionDefinition>().body).clear();
  return shown;
}

Location location_of(const CatalogObject& object, const CatalogSnapshot& snapshot) {
  return {snapshot.get(object.parent)->parent, object.parent};
}

ObjectName name_in(const Option& option) {
  if (option.value.kind == OptionValue::Kind::Name) return option.value.name;
  const std::string& text = option.as_string();
  try {
    return parse_object_name(text);
  } catch (const SqlError&) {
    throw option.invalid("the name of an object");
  }
}

}  // namespace tarn::plan
