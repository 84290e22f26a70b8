#include "plan/column_origins.h"

#include <algorithm>

#include "plan/bind.h"
#include "plan/binder/binder.h"

namespace tarn::plan {
namespace {

using Origin = FileTableColumn::Origin;

bool is_scanned_as(const Expr& expr, ScanColumn::Kind kind, const ScanRelation& relation) {
  return std::ranges::any_of(relation.columns, [&](const auto& column) {
    return column.second.kind == kind && expr.op == Expr::Op(ColumnRef{column.first});
  });
}

bool is_decided_by_path(const Expr& expr, const ScanRelation& relation) {
  return expr.has_column && !any_node(expr, [&](const Expr& node) {
           if (const auto* call = node.as<KernelCall>()) return call->kernel->is_volatile;
           return node.as<ColumnRef>() != nullptr && !is_scanned_as(node, ScanColumn::Kind::FileName, relation);
         });
}

void find_origin(const Expr& expr, const ScanRelation& relation, FileTableColumn& column) {
  if (is_decided_by_path(expr, relation)) column.origin = Origin::Path;
  const Expr* read = &expr;
  // A cast through another type could change the value.
  while (read->as<Cast>() != nullptr && read->type.id == expr.type.id && read->type.scale >= expr.type.scale)
    read = read->args[0].get();
  if (read->args.empty() || !is_scanned_as(*read->args[0], ScanColumn::Kind::Field, relation)) return;
  const auto* path = read->as<Path>();
  const auto* call = read->as<KernelCall>();
  if (path != nullptr && std::holds_alternative<std::string>(path->step)) {
    column.field = std::get<std::string>(path->step);
  } else if (call != nullptr && call->function == "GET_IGNORE_CASE" && call->constants[1] &&
             !constant_value(*call->constants[1])->is_null()) {
    column.field = constant_value(*call->constants[1])->as_bytes();
    column.ignores_case = true;
  } else {
    return;
  }
  column.origin = Origin::Field;
}

}  // namespace

FileTable bind_file_table(const CatalogObject& table, const Environment& environment) {
  Binder binder(environment);
  const Sources sources = bind_table_or_view(binder, table);
  const auto& relation = std::get<ScanRelation>(sources.relation->node);
  FileTable bound{relation.scan};
  for (const ColumnId id : relation.table_columns) {
    const NamedColumn& named = *std::ranges::find(sources.columns, id, id_of);
    FileTableColumn& column = bound.columns.emplace_back(named.name, named.expr->type);
    const auto computed = std::ranges::find(relation.computed, id, &std::pair<ColumnId, ExprPtr>::first);
    if (computed == relation.computed.end()) {
      column.origin = Origin::Path;
    } else if (!binder.unrepeatable_columns.contains(id)) {
      find_origin(*computed->second, relation, column);
    }
  }
  return bound;
}

QueryPtr bind_path_values(const CatalogObject& table, const FileTable& bound, const FileList& files,
                          const Environment& environment) {
  const auto& declared = table.as<ExternalTableDefinition>();
  ExternalTableDefinition wanted;
  for (std::size_t i = 0; i < bound.columns.size(); ++i) {
    if (bound.columns[i].origin != Origin::Path) continue;
    ExternalColumn column = declared.columns[i];
    // These were computed at the refresh, perhaps under other settings.
    if (column.partition_index && !declared.delta)
      column.expression = "STORED[" + std::to_string(*column.partition_index) + "]::" + column.type.sql();
    column.partition_index = wanted.columns.size();
    wanted.columns.push_back(std::move(column));
  }
  const auto name = [&files, &bound](std::size_t row) {
    return Value::of_bytes(bound.scan.file_name_prefix + files[row].object.key);
  };
  const auto stored = [&files](std::size_t row) {
    return files[row].partition.empty() ? Value() : Value::of_bytes(files[row].partition);
  };
  Environment as_owner = environment;
  const Inside within(as_owner, table);
  return bind_partition_values(
      wanted,
      computed_rows(files.size(), {{"METADATA$FILENAME", SqlType::text(), name}, {"STORED", SqlType::array(), stored}}),
      OnFailure::Throw, as_owner);
}

}  // namespace tarn::plan
