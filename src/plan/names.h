// Finds the objects that names stand for, in the statement's snapshot or in another. One that the roles may not see is
// missing.
#pragma once

#include "plan/environment.h"

namespace tarn::plan {

class Names {
 public:
  explicit Names(const Environment& environment) : Names(environment, *environment.snapshot) {}
  Names(const Environment& environment, const CatalogSnapshot& snapshot);

  // The database or schema that is to hold an object of this name; kAccountId for those that have neither.
  // Throws SqlError if it does not exist, or if the session has no current one to complete the name.
  ObjectId parent_of(ObjectKind kind, const ObjectName& name) const;
  // Null if the object or its parent is missing. Tables and views are found by any of their kinds.
  ObjectPtr find(ObjectKind kind, const ObjectName& name) const;
  // Throws SqlError if it is missing, or is of another kind. Table and Integration stand for all of their kinds.
  ObjectPtr require(ObjectKind kind, const ObjectName& name) const;
  // The same for a name in a string, whose errors have no position in the statement.
  ObjectPtr require_spelled(ObjectKind kind, std::string_view name) const;
  // A table or view for a query, which also looks in the schema PUBLIC.
  ObjectPtr require_relation(const ObjectName& name) const;
  ObjectPtr current(ObjectKind kind) const;
  // A file format that the roles may use.
  const FormatSpec& format(const ObjectName& name) const;
  // Null unless the roles may see it.
  ObjectPtr child(ObjectId parent, ObjectKind kind, const Identifier& name, const std::string& signature = "") const;

 private:
  ObjectPtr child_in_linked_database(ObjectId parent, ObjectKind kind, const Identifier& name) const;
  bool is_trusted(const CatalogObject& temporary, bool hides_another) const;

  const CatalogSnapshot& snapshot_;
  Location location_;
  RightsPtr rights_;
  std::optional<SessionId> session_;
  bool is_in_owners_procedure_;
  std::shared_ptr<std::set<ObjectId>> missed_in_;
};

// Empty for the kinds that are in no database.
std::optional<ObjectKind> parent_kind(ObjectKind kind);

// Whether a listing shows it: not if it is hidden from the roles, or is another session's.
bool is_listed(const CatalogObject& object, const Environment& environment);
// Whether it is a secure view or function, whose text only its owner may read.
bool hides_its_text(const CatalogObject& object, const Rights& rights);
ObjectPtr without_hidden_text(const ObjectPtr& object, const Rights& rights);

// Where the names inside an object's definition are looked for.
Location location_of(const CatalogObject& object, const CatalogSnapshot& snapshot);
// An option such as FORMAT_NAME, whose value is a name or a string that holds one.
ObjectName name_in(const Option& option);

}  // namespace tarn::plan
