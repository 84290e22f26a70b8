// What CREATE and ALTER have in common, for every kind of object.
#pragma once

#include <functional>

#include "commands/options.h"

namespace tarn {

// The object that `head` names, with no id yet. Throws SqlError if its database or schema is missing, or the
// primary role may not create it.
CatalogObject draft_of(const Command& command, const ast::CreateHead& head, CatalogObject::Definition definition);
// One in which the draft seems to be stored. The draft gets the id that it has there.
plan::Environment with_draft(plan::Environment environment, CatalogObject& draft);
void require_right_to_create(const Command& command, const CatalogObject& draft, const CatalogSnapshot& snapshot);
// The result for a CREATE that IF NOT EXISTS makes needless, or null. Throws SqlError if the name is taken.
RowSourcePtr skip_creation(const CatalogSnapshot& snapshot, const ast::CreateHead& head, const CatalogObject& draft);

// Runs in the same transaction, once the object has its id.
using AfterCreation = std::function<void(CatalogTransaction&, const CatalogObject&)>;
RowSourcePtr create(Command& command, const ast::CreateHead& head, CatalogObject draft,
                    const AfterCreation& after = {});

// Null if it is missing and the statement says IF EXISTS.
ObjectPtr find_target(const Command& command, const ast::Target& target, const CatalogSnapshot& snapshot);
// Stores what `change` makes of the target, which takes its ownership or `enough`. A user may alter themself.
RowSourcePtr alter(Command& command, const ast::Target& target,
                   const std::function<void(CatalogObject&, CatalogTransaction&)>& change,
                   Privilege enough = Privilege::Ownership);
// Throws SqlError unless the roles own it, and the lake can do without it.
void drop(const Command& command, const CatalogObject& object, CatalogTransaction& transaction);
// At the end of a session. What it fails to drop, the next start removes.
void drop_temporary_objects(Catalog& catalog, SessionId session);

// Applies options other than COMMENT to a definition, for CREATE and ALTER ... SET. Each is in its kind's file.
void apply_options(WarehouseDefinition& warehouse, const Options& options, bool creating);
void apply_options(const Command& command, CatalogObject& stage, const Options& options, bool creating);
// Of a database or a schema.
void apply_container_options(Properties& properties, const Options& options, ObjectKind kind);
RowSourcePtr create_stage(Command& command, const ast::CreateObject& statement);
// A directory table is emptied when it is disabled, or when its stage moves.
void forget_stale_directory(CatalogTransaction& transaction, const CatalogObject& before, const CatalogObject& after);
// Moves COMMENT to the object, and returns the other options.
Options take_comment(CatalogObject& object, Options options);
// With its default, if it was never set.
std::string warehouse_property(const WarehouseDefinition& warehouse, const std::string& name);
bool is_warehouse_property(const std::string& name);

// FILE_FORMAT = name, (FORMAT_NAME = name) or (TYPE = ... options). `named` is null for the last.
struct FormatChoice {
  ObjectPtr named;
  FormatSpec spec;
};
// A name is looked for in the schema of `owner`, then in the current one.
FormatChoice choose_format(const Command& command, const CatalogObject& owner, const Option& option);

}  // namespace tarn
