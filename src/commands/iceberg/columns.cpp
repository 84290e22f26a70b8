#include "commands/iceberg/columns.h"

#include <algorithm>

#include "base/text.h"
#include "commands/ddl.h"
#include "commands/iceberg/commits.h"
#include "commands/iceberg/fields.h"
#include "commands/results.h"
#include "commands/tables.h"
#include "iceberg/new_files.h"
#include "iceberg/row_shredder.h"
#include "iceberg/scan.h"
#include "iceberg/updates.h"
#include "plan/bind_changes.h"
#include "plan/errors.h"
#include "plan/iceberg_definition.h"

namespace tarn {
namespace {

// A table's next schema, while a statement changes it.
class SchemaEdit {
 public:
  SchemaEdit(Command& command, const OpenedTable& opened)
      : command(command),
        object(*opened.object),
        metadata(*opened.table.metadata),
        schema(metadata.schema()),
        table_(opened.table) {
    point_at(object, table_, command.snapshot());
  }

  // Null if there is none.
  iceberg::Field* find(const Identifier& name) {
    TableDefinition now = object.as<TableDefinition>();
    plan::follow_schema(now, schema);
    const TableColumn* column = now.find_column(name);
    return column != nullptr ? &schema.fields[static_cast<std::size_t>(column - now.columns.data())] : nullptr;
  }

  iceberg::Field& require(const Identifier& name) {
    if (iceberg::Field* field = find(name)) return *field;
    throw errors::invalid_identifier(name.sql());
  }

  void require_free(const Identifier& name) {
    if (find(name) != nullptr) throw errors::duplicate_column(name);
  }

  bool lowers() const { return lowers_names(object, command.snapshot()); }

  std::shared_ptr<const iceberg::Scan> scan() const {
    const iceberg::Snapshot* current = metadata.current_snapshot();
    return std::make_shared<const iceberg::Scan>(table_, current != nullptr ? std::optional(*current) : std::nullopt,
                                                 nullptr);
  }
  bool has_rows() const { return !scan()->plan({}, command.session.activity).empty(); }

  Command& command;
  CatalogObject object;
  const iceberg::Metadata& metadata;
  iceberg::Schema schema;
  int last_id = metadata.last_column_id;
  std::map<int, std::string> own_defaults;  // by field: those that Iceberg does not record
  bool depends_on_rows = false;

 private:
  const iceberg::Table& table_;
};

RowSourcePtr edit_schema(Command& command, const ast::Target& target, const std::function<void(SchemaEdit&)>& change) {
  const ObjectPtr table = iceberg_table_to_alter(command, target);
  if (!table) return nullptr;
  std::map<int, std::string> own_defaults;
  const auto propose = [&](const OpenedTable& opened, iceberg::NewFiles&) {
    SchemaEdit edit(command, opened);
    change(edit);
    own_defaults = edit.own_defaults;
    iceberg::Commit commit;
    if (edit.schema.json() != edit.metadata.schema().json()) commit.set_schema(edit.metadata, edit.schema);
    if (edit.depends_on_rows) commit.require_reference(edit.metadata, std::string(iceberg::kMainBranch));
    return commit;
  };
  commit_to_table(command.session, table->id, propose, [&](TableDefinition& definition) {
    for (TableColumn& column : definition.columns) {
      const auto own = own_defaults.find(static_cast<int>(column.number));
      if (own != own_defaults.end() && !column.has_iceberg_default) column.default_expression = own->second;
    }
  });
  return executed();
}

void add_field(SchemaEdit& edit, const ast::ColumnDefinition& column) {
  edit.require_free(column.name);
  iceberg::Field field = field_for(column, field_of_declared_type(column.type_source), edit.lowers());
  iceberg::assign_ids({&field, 1}, edit.last_id);
  const iceberg::RowShredder can_be_written({field});
  const std::string constant = constant_default(edit.command, edit.object, field, column.default_source);
  if (edit.metadata.format_version >= 3) field.initial_default = field.write_default = constant;
  const bool has_default = !column.default_source.empty() && !equals_ignoring_case(column.default_source, "NULL");
  if (field.initial_default.empty() && (field.required || has_default)) {
    edit.depends_on_rows = true;
    if (edit.has_rows()) {
      throw SqlError(iceberg::kBadChange,
                     fmt::format("The column {} cannot be added to a table that has rows: NOT NULL or a "
                                 "DEFAULT takes a constant DEFAULT, and ICEBERG_VERSION = 3.",
                                 column.name.sql()));
    }
  }
  if (column.primary_key) edit.schema.identifier_ids.push_back(field.id);
  edit.own_defaults[field.id] = column.default_source;
  edit.schema.fields.push_back(std::move(field));
}

// The parts that stay keep their ids, by name.
void retype(iceberg::Field& field, iceberg::Field wanted, int& last_id) {
  if (field.is_nested() ? field.kind != wanted.kind : !iceberg::can_promote(field, wanted)) {
    throw SqlError({2108, "22000"},
                   fmt::format("cannot change column {} from type {} to {} because Iceberg can only widen int "
                               "to long, float to double, and a decimal's precision.",
                               field.name, iceberg::spell_type(field), iceberg::spell_type(wanted)));
  }
  for (iceberg::Field& child : wanted.children) {
    const iceberg::Field* known = iceberg::field_named(field.children, child.name);
    if (child.required && (known == nullptr || !known->required))
      throw errors::unsupported("making a part of a column NOT NULL");
    if (known == nullptr) {
      iceberg::assign_ids({&child, 1}, last_id);
      continue;
    }
    iceberg::Field kept = *known;
    kept.required = child.required;
    retype(kept, child, last_id);
    child = std::move(kept);
  }
  if (wanted.is_nested()) wanted = iceberg::nested_field(wanted.type, std::move(wanted.children));
  field.kind = wanted.kind;
  field.type = wanted.type;
  field.sql_type = wanted.sql_type;
  field.children = std::move(wanted.children);
}

void require_no_nulls(SchemaEdit& edit, const iceberg::Field& field) {
  const std::vector<TableColumn>& columns = edit.object.as<TableDefinition>().columns;
  const TableColumn& column = *std::ranges::find(columns, field.id, &TableColumn::number);
  edit.depends_on_rows = true;
  const plan::QueryPtr nulls = plan::bind_first_null(edit.object, column, edit.scan(), edit.command.environment);
  if (run_query(edit.command, *nulls)->row_count() > 0) throw null_in_column(column);
}

void change_field(SchemaEdit& edit, const ast::ColumnChange& change) {
  iceberg::Field& field = edit.require(change.column);
  if (change.not_null == true && !field.required) require_no_nulls(edit, field);
  field.required = change.not_null.value_or(field.required);
  field.doc = change.comment.value_or(field.doc);
  if (change.type) retype(field, field_of_declared_type(change.type_source), edit.last_id);
  if (!change.drop_default && change.write_default_source.empty()) return;
  const std::string constant = constant_default(edit.command, edit.object, field, change.write_default_source);
  field.write_default = edit.metadata.format_version >= 3 ? constant : "";
  edit.own_defaults[field.id] = change.write_default_source;
}

void require_not_partitioned_by(const iceberg::Field& field, const iceberg::Metadata& metadata) {
  for (const iceberg::PartitionSpec& spec : metadata.specs) {
    for (const iceberg::PartitionField& partition : spec.fields) {
      if (iceberg::path_to({field}, partition.source_id).empty()) continue;
      throw SqlError(
          iceberg::kBadChange,
          fmt::format("The column '{}' cannot be dropped: the table is, or was, partitioned by it.", field.name));
    }
  }
}

}  // namespace

ObjectPtr iceberg_table_to_alter(const Command& command, const ast::Target& target) {
  ObjectPtr table = find_target(command, target, command.snapshot());
  if (!table || table->iceberg() == nullptr) return nullptr;
  command.rights().require(Privilege::Ownership, *table);
  require_writable(*table, command.environment.snapshot);
  return table;
}

RowSourcePtr alter_iceberg_table(Command& command, const ast::AddColumns& statement) {
  return edit_schema(command, statement.target, [&](SchemaEdit& edit) {
    for (const ast::ColumnDefinition& column : statement.columns) {
      try {
        if (!statement.if_not_exists || edit.find(column.name) == nullptr) add_field(edit, column);
      } catch (const SqlError& error) {
        throw error.at(column.span);
      }
    }
  });
}

RowSourcePtr alter_iceberg_table(Command& command, const ast::RenameColumn& statement) {
  return edit_schema(command, statement.target, [&](SchemaEdit& edit) {
    iceberg::Field& field = edit.require(statement.from);
    if (edit.find(statement.to) != &field || statement.to == statement.from) edit.require_free(statement.to);
    field.name = edit.lowers() ? lowered_name(statement.to) : statement.to.text();
  });
}

RowSourcePtr alter_iceberg_table(Command& command, const ast::DropColumns& statement) {
  return edit_schema(command, statement.target, [&](SchemaEdit& edit) {
    for (const Identifier& name : statement.columns) {
      if (statement.if_exists && edit.find(name) == nullptr) continue;
      const int id = edit.require(name).id;
      require_not_partitioned_by(edit.require(name), edit.metadata);
      if (edit.schema.fields.size() == 1)
        throw SqlError(errors::kInvalidQuery, "Cannot drop the only column of a table.");
      std::erase(edit.schema.identifier_ids, id);
      std::erase_if(edit.schema.fields, [&](const iceberg::Field& field) { return field.id == id; });
    }
  });
}

RowSourcePtr alter_iceberg_table(Command& command, const ast::AlterColumns& statement) {
  return edit_schema(command, statement.target, [&](SchemaEdit& edit) {
    for (const ast::ColumnChange& change : statement.changes) {
      try {
        change_field(edit, change);
      } catch (const SqlError& error) {
        throw error.at(change.span);
      }
    }
  });
}

}  // namespace tarn
