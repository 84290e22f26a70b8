#include "iceberg/update_rules.h"

#include <algorithm>
#include <set>

#include "iceberg/json.h"

namespace tarn::iceberg {

void require_sense(bool holds, std::string_view fault) {
  if (!holds) throw SqlError(kBadChange, fmt::format("The table cannot be changed so: {}.", fault));
}

void check_spec(const PartitionSpec& spec, const Schema& schema) {
  std::set<std::string> names;
  for (const PartitionField& field : spec.fields) {
    const std::vector<const Field*> source = path_to(schema.fields, field.source_id);
    require_sense(names.insert(field.name).second, fmt::format("it would be partitioned by '{}' twice", field.name));
    if (field.transform.name == Transform::Name::Void) continue;
    require_sense(!source.empty(), fmt::format("the partition field '{}' would have no column", field.name));
    require_sense(field.transform.accepts(*source.back()),
                  fmt::format("the transform {} does not take the column '{}' of type {}", field.transform.text,
                              source.back()->name, source.back()->type));
  }
}

void check_layouts(const Metadata& metadata, const Schema& schema) {
  for (const PartitionSpec& spec : metadata.specs) {
    for (const PartitionField& field : spec.fields) {
      const Field* column = field_named(schema.fields, field.name);
      require_sense(column == nullptr || column->id == field.source_id,
                    fmt::format("the column '{}' would have the name of another column's partition field", field.name));
    }
  }
  for (const Json& order : list_in(*metadata.document, "sort-orders")) {
    if (member(order, "order-id") != member(*metadata.document, "default-sort-order-id")) continue;
    for (const Json& field : list_in(order, "fields"))
      require_sense(!path_to(schema.fields, id_in(field, "source-id")).empty(), "its sort order would lack a column");
  }
}

void check_evolution(const Fields& before, const Fields& after) {
  for (const Field& field : after) {
    const auto old = std::ranges::find(before, field.id, &Field::id);
    if (old == before.end() || old->kind == Kind::Unknown) continue;
    const bool becomes_timestamp =
        old->kind == Kind::Date && (field.kind == Kind::Timestamp || field.kind == Kind::TimestampNs);
    require_sense((field.is_nested() && field.kind == old->kind) || can_promote(*old, field) || becomes_timestamp,
                  fmt::format("the column '{}' cannot go from {} to {}", field.name, old->type, field.type));
    check_evolution(old->children, field.children);
  }
}

}  // namespace tarn::iceberg
