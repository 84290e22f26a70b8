// Catalog-linked databases, and the DDL inside them, which reaches their catalog first.
#pragma once

#include "commands/command.h"
#include "commands/registry_turns.h"
#include "iceberg/rest_catalog.h"

namespace tarn {

// While it lives, no discovery of the database runs. The command's snapshot moves on to the latest.
class RemoteChange {
 public:
  // Throws SqlError unless the database takes writes, and its owner may use its integration.
  RemoteChange(Command& command, const CatalogObject& database);

  iceberg::RestCatalog& catalog() const { return *catalog_; }
  // Of a table or a schema. Throws SqlError unless the roles own it.
  void drop(const CatalogObject& object, bool purge) const;

 private:
  Command& command_;
  RegistryTurns::Turn turn_;
  std::shared_ptr<iceberg::RestCatalog> catalog_;
};

// Each of these is null if the statement concerns no linked database.
RowSourcePtr create_linked_database(Command& command, const ast::CreateObject& statement);
RowSourcePtr create_linked_schema(Command& command, const ast::CreateObject& statement);
RowSourcePtr rename_linked(Command& command, const ast::Rename& statement);
// The caller drops its own object while the result lives.
std::unique_ptr<RemoteChange> drop_remotely(Command& command, const ast::Drop& statement);
// Writes a COMMENT to the metadata of a managed or linked table.
void commit_comment(Command& command, const ast::Target& target, const Options& options, bool unsets);

// Throws SqlError if its parent is in a database from a share, or in a linked one that cannot hold it.
void require_fit_for_parent(const CatalogObject& object, const CatalogSnapshot& snapshot);

}  // namespace tarn
