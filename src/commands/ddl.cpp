#include "commands/ddl.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/iceberg/parameters.h"
#include "catalog/sharing/provider_client.h"
#include "commands/iceberg/dropped_tables.h"
#include "commands/iceberg/linked_databases.h"
#include "commands/iceberg/volumes.h"
#include "commands/integrations.h"
#include "commands/new_grants.h"
#include "commands/pipelines/stream_commits.h"
#include "commands/pipelines/task_definitions.h"
#include "commands/results.h"
#include "commands/transactions.h"
#include "plan/names.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"
#include "plan/user_functions.h"

namespace tarn {
namespace {

using OnConflict = ast::CreateHead::OnConflict;

// A temporary object does not clash with the permanent one that it hides.
ObjectPtr holder_of_name(const CatalogSnapshot& snapshot, const CatalogObject& draft) {
  ObjectPtr holder = snapshot.find(draft.parent, draft.kind(), draft.name, draft.session, draft.signature());
  return holder && holder->session == draft.session ? holder : nullptr;
}

std::string_view created_kind(ObjectKind kind) {
  if (kind == ObjectKind::Stage) return "Stage area";
  if (kind == ObjectKind::Procedure) return "Function";
  return kind_name(is_view(kind) || kind == ObjectKind::Stream ? kind : name_space_of(kind));
}

}  // namespace

CatalogObject draft_of(const Command& command, const ast::CreateHead& head, CatalogObject::Definition definition) {
  try {
    CatalogObject draft{.parent = plan::Names(command.environment).parent_of(head.kind, head.name),
                        .name = head.name.last(),
                        .definition = std::move(definition)};
    draft.owner = command.rights().role();
    if (head.temporary) {
      require_fit_for_parent(draft, command.snapshot());
      draft.session = command.session.id;
      draft.is_made_by_procedure = command.session.principal.caller.has_value();
      command.rights().primary().require_reach(*command.snapshot().get(draft.parent));
    } else {
      require_right_to_create(command, draft, command.snapshot());
    }
    return draft;
  } catch (const SqlError& error) {
    throw error.at(head.span);
  }
}

plan::Environment with_draft(plan::Environment environment, CatalogObject& draft) {
  const auto proposed = std::make_shared<CatalogSnapshot>(*environment.snapshot);
  const ObjectPtr replaced = proposed->find(draft.parent, draft.kind(), draft.name, draft.session, draft.signature());
  draft.id = replaced && replaced->session == draft.session ? replaced->id : proposed->next_id;
  proposed->put(std::make_shared<CatalogObject>(draft));
  environment.snapshot = proposed;
  return environment;
}

void require_right_to_create(const Command& command, const CatalogObject& draft, const CatalogSnapshot& snapshot) {
  const ObjectPtr container = snapshot.get(draft.parent == kAccountId ? kAccountObjectId : draft.parent);
  require_fit_for_parent(draft, snapshot);
  command.rights().primary().require(privilege_to_create(draft.kind()), *container);
}

RowSourcePtr skip_creation(const CatalogSnapshot& snapshot, const ast::CreateHead& head, const CatalogObject& draft) {
  const ObjectPtr holder = holder_of_name(snapshot, draft);
  if (!holder) return nullptr;
  if (head.on_conflict == OnConflict::Fail || holder->kind() != draft.kind()) {
    throw errors::already_exists(snapshot.full_name(*holder).sql()).at(head.span);
  }
  if (head.on_conflict != OnConflict::Keep) return nullptr;
  return status(fmt::format("{} already exists, statement succeeded.", draft.name.text()));
}

namespace {

RowSourcePtr store_new(Command& command, const ast::CreateHead& head, CatalogObject draft, const AfterCreation& after) {
  CatalogTransaction transaction(command.catalog());
  const CatalogSnapshot& snapshot = transaction.snapshot();
  if (draft.parent != kAccountId && !snapshot.get(draft.parent)) {
    throw errors::does_not_exist("The container of", head.name.sql());
  }
  if (!snapshot.get(*draft.owner)) throw errors::does_not_exist("The role that was creating", head.name.sql());
  if (RowSourcePtr skipped = skip_creation(snapshot, head, draft)) return skipped;
  const ObjectPtr previous = holder_of_name(snapshot, draft);
  if (previous && head.on_conflict == OnConflict::Alter) {
    if (previous->kind() == ObjectKind::User) throw errors::unsupported("CREATE OR ALTER USER");
    if (previous->kind() != ObjectKind::DatabaseRole && linked_database_of(previous->id, snapshot))
      throw errors::unsupported("CREATE OR ALTER of a linked database");
    if (mounted_database_of(previous->id, snapshot))
      throw errors::unsupported("CREATE OR ALTER of a database from a share");
    command.rights().require(Privilege::Ownership, *previous);
    draft.owner = previous->owner;
    draft.grants = previous->grants;
    draft.future_grants = previous->future_grants;
    draft.id = previous->id;
    draft.created_nanos = previous->created_nanos;
    forget_stale_directory(transaction, *previous, draft);
    transaction.update(std::move(draft));
    transaction.commit();
    return executed();
  }
  if (previous) drop(command, *previous, transaction);
  if (previous && head.copy_grants) {
    copy_grants(*previous, draft);
  } else {
    apply_future_grants(draft, snapshot);
    check_new_owner(draft, *draft.owner, command.rights(), snapshot);
  }
  const ObjectPtr created = transaction.create(std::move(draft));
  if (after) after(transaction, *created);
  // In a linked database, the rows are yet to be written.
  if (!linked_database_of(created->parent, snapshot)) {
    for (CatalogObject& stream : advanced_streams(command.session.reading, snapshot))
      transaction.update(std::move(stream));
  }
  transaction.commit();
  return status(fmt::format("{} {} successfully created.", created_kind(created->kind()), created->name.text()));
}

}  // namespace

RowSourcePtr create(Command& command, const ast::CreateHead& head, CatalogObject draft, const AfterCreation& after) {
  const ObjectKind kind = draft.kind();
  if (!command.session.reading.empty() && command.session.transaction != SessionState::Transaction::None &&
      defines_aside(command.session))
    throw errors::unsupported("a temporary table of Snowpark's that consumes a stream within a transaction");
  RowSourcePtr result = store_new(command, head, std::move(draft), after);
  if (head.on_conflict == OnConflict::Replace) purge_after_drop(command, kind);
  if (head.on_conflict == OnConflict::Replace || !command.session.reading.empty()) trim_change_logs(command.catalog());
  return result;
}

ObjectPtr find_target(const Command& command, const ast::Target& target, const CatalogSnapshot& snapshot) {
  const plan::Names names(command.environment, snapshot);
  try {
    if (target.kind == ObjectKind::Account) return snapshot.get(kAccountObjectId);
    if (target.kind == ObjectKind::User && target.name.empty())
      return snapshot.get(plan::own_user(command.session.principal, "The current user"));
    if (is_routine(target.kind)) return plan::find_function(target, command.environment, snapshot);
    if (target.if_exists && !names.find(target.kind, target.name)) return nullptr;
    ObjectPtr object = names.require(target.kind, target.name);
    require_category(*object, target.category);
    return object;
  } catch (const SqlError& error) {
    throw error.at(target.span);
  }
}

RowSourcePtr alter(Command& command, const ast::Target& target,
                   const std::function<void(CatalogObject&, CatalogTransaction&)>& change, Privilege enough) {
  CatalogTransaction transaction(command.catalog());
  if (const ObjectPtr found = find_target(command, target, transaction.snapshot())) {
    try {
      if (found->kind() != ObjectKind::User || found->id != command.session.principal.user)
        command.rights().require(enough, *found);
    } catch (const SqlError& error) {
      throw error.at(target.span);
    }
    CatalogObject object = *found;
    change(object, transaction);
    transaction.update(std::move(object));
    transaction.commit();
  }
  return executed();
}

void drop(const Command& command, const CatalogObject& object, CatalogTransaction& transaction) {
  command.rights().require(Privilege::Ownership, object);
  require_unused(object, transaction.snapshot());
  if (object.kind() == ObjectKind::Task) return drop_task(object, transaction);
  const plan::Principal& principal = command.session.principal;
  if (object.id == kAdminUserId || object.id == principal.person() || object.id == principal.role) {
    throw SqlError(
        {3002, "42501"},
        fmt::format("{} '{}' cannot be dropped, because {}.", kind_name(object.kind()), object.name.sql(),
                    object.id == kAdminUserId ? "`tarn sql` runs as that user" : "this session is using it"));
  }
  // Never to a primary role, such as PUBLIC, that had no part in the right to drop it.
  const ObjectId heir = command.rights().primary().owns(object) ? command.rights().role() : *object.owner;
  transaction.drop(object.id, heir != object.id && transaction.snapshot().get(heir) ? heir : kAccountAdminId);
}

void drop_temporary_objects(Catalog& catalog, SessionId session) try {
  const SnapshotPtr snapshot = catalog.snapshot();
  for (const auto& [id, object] : snapshot->objects()) {
    if (object->session != session) continue;
    CatalogTransaction transaction(catalog);
    transaction.drop(id);
    transaction.commit();
  }
} catch (const SqlError&) {  // NOLINT(bugprone-empty-catch)
}

Options take_comment(CatalogObject& object, Options options) {
  const auto comment = std::ranges::find(options, "COMMENT", &Option::name);
  if (comment == options.end()) return options;
  object.comment = comment->as_string();
  options.erase(comment);
  return options;
}

FormatChoice choose_format(const Command& command, const CatalogObject& owner, const Option& option) {
  const Option* name = format_name_in(option);
  if (name == nullptr) {
    FormatSpec spec = make_format_spec(option.as_group());
    plan::require_snowflakes_options(spec, command.settings());
    return {nullptr, std::move(spec)};
  }
  const ObjectName format_name = plan::name_in(*name);
  plan::Environment beside_owner = command.environment;
  beside_owner.location = plan::location_of(owner, command.snapshot());
  const bool is_beside = plan::Names(beside_owner).find(ObjectKind::FileFormat, format_name) != nullptr;
  const ObjectPtr format = find_target(is_beside ? Command{command.session, beside_owner} : command,
                                       {ObjectKind::FileFormat, format_name, false, name->span}, command.snapshot());
  command.rights().require(Privilege::Usage, *format);
  return {format, format->as<FileFormatDefinition>().spec};
}

}  // namespace tarn
