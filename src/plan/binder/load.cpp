#include <fmt/format.h>

#include <algorithm>

#include "plan/bind_load.h"
#include "plan/binder/staged_scan.h"
#include "plan/binder/stored_tables.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/operators.h"

namespace tarn::plan {
namespace {

using Match = LoadRequest::Match;

constexpr SqlType kNumber = SqlType::number(18, 0);

// Each file's position travels as its partition value.
FileList numbered(const std::vector<ObjectInfo>& files) {
  FileList list;
  for (const ObjectInfo& file : files) {
    VariantBuilder position;
    position.begin_array();
    position.add_decimal({list.size(), 0});
    position.end_array();
    list.push_back({file, position.bytes()});
  }
  return list;
}

const ast::Select& plain_select(const ast::Query& query) {
  const auto& select = std::get<ast::Select>(query.body);
  if (select.where || select.having || select.qualify || select.group_by_all || !select.group_by.empty() ||
      select.distinct || !query.with.empty() || !query.order_by.empty() || query.limit || query.offset) {
    throw SqlError({2098, "0A000"}, "COPY statement only supports simple SELECT from stage statements for import.",
                   query.span);
  }
  return select;
}

class LoadBinder {
 public:
  LoadBinder(const LoadRequest& request, const Environment& environment)
      : binder_(environment), request_(request), columns_(request.table->as<TableDefinition>().columns) {}

  QueryPtr bind(const StageAccess& stage, const std::vector<ObjectInfo>& files, OnFailure on_failure) {
    source_ = scan_staged_files(binder_, stage, request_.format, numbered(files));
    if (request_.transformation) source_.tables[0].name = {{plain_select(*request_.transformation).from->alias}};
    ScanRelation scan = std::get<ScanRelation>(source_.relation->node);
    const auto add_column = [&](const ScanColumn& column) {
      NamedColumn added = binder_.new_column({}, kNumber);
      scan.columns.emplace_back(id_of(added), column);
      return added;
    };
    const NamedColumn file = add_column({ScanColumn::Kind::Partition, {.type = kNumber}});
    const NamedColumn record = add_column({ScanColumn::Kind::RowNumber, {.type = kNumber}});
    const bool has_lines = is_csv() || request_.format.type == FileType::Json;
    const NamedColumn place =
        has_lines ? add_column({ScanColumn::Kind::Field, {.type = kNumber, .is_line_number = true}}) : record;
    std::vector<NamedColumn> outputs = {file, place, record, {}, {}};
    Exprs first_bad;
    Exprs reasons;
    const Exprs given = given_values();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      ExprPtr value = given[i] ? stored_form(given[i], columns_[i]) : default_of(columns_[i]);
      if (given[i] && on_failure == OnFailure::Null) value = guarded(value, i, first_bad, reasons);
      outputs.push_back({columns_[i].name, value});
    }
    first_bad.push_back(null_of(kNumber));
    outputs[LoadColumns::kBadColumn].expr = case_of(std::move(first_bad));
    reasons.push_back(null_of(SqlType::text()));
    outputs[LoadColumns::kReason].expr = case_of(std::move(reasons));

    ScanSource& source = scan.scan.source;
    source.forgives_faults = request_.forgives_faults;
    source.exact_field_count = exact_field_count(request_);
    return std::make_shared<Query>(select_of(std::make_shared<Relation>(std::move(scan)), outputs));
  }

 private:
  ExprPtr default_of(const TableColumn& column) {
    auto for_files = std::exchange(binder_.environment.settings, request_.session_settings);
    ExprPtr value = bind_default(binder_, *request_.table, column);
    binder_.environment.settings = std::move(for_files);
    return value;
  }

  bool is_csv() const { return request_.format.type == FileType::Csv; }
  Scope scope() const { return {&source_}; }

  // By the table's columns; null for those that the files do not give.
  Exprs given_values() {
    if (request_.match != Match::ByPosition) return values_by_name();
    const std::vector<std::size_t> positions = positions_of(*request_.table, request_.columns);
    Exprs values;
    if (request_.transformation) {
      values = transformed_values();
    } else if (is_csv() || positions.size() == 1) {
      for (std::size_t i = 1; i <= positions.size(); ++i) values.push_back(scope().position({}, i));
    } else {
      throw SqlError({2019, "0A000"},
                     fmt::format("{} file format can produce one and only one column of type variant, object, "
                                 "or array. Use MATCH_BY_COLUMN_NAME or a transformation.",
                                 file_type_name(request_.format.type)));
    }
    check_value_count(positions.size(), values.size());
    Exprs given(columns_.size());
    for (std::size_t i = 0; i < positions.size(); ++i) given[positions[i]] = values[i];
    return given;
  }

  Exprs transformed_values() {
    Exprs values;
    for (const ast::SelectItem& item : plain_select(*request_.transformation).items) {
      if (const auto* star = std::get_if<ast::Star>(&item.expr->node)) {
        for (const NamedColumn& column : expand_star(binder_, *star, scope())) values.push_back(column.expr);
      } else {
        values.push_back(bind_plain(binder_, *item.expr, scope(), "a COPY transformation"));
      }
    }
    return values;
  }

  Exprs values_by_name() {
    const ExprPtr record = is_csv() ? source_.tables[0].csv_record : scope().position({}, 1);
    Exprs given;
    for (const TableColumn& column : columns_) {
      const ExprPtr name = text_constant(column.name.text());
      ExprPtr field = request_.match == Match::CaseSensitive
                          ? subscript(record, name, binder_.settings())
                          : call_function(binder_, "GET_IGNORE_CASE", {record, name});
      if (is_csv())
        field = make_expr(SqlType::text(SqlType::kMaxTextLength), Cast{.makes_staged_field = true}, {field});
      given.push_back(column.identity ? coalesce({cast(field, column.type, binder_.settings()), default_of(column)},
                                                 binder_.settings())
                                      : field);
    }
    for (const Option& option : request_.include_metadata) {
      const std::size_t position = positions_of(*request_.table, {{Identifier::quoted(option.name), option.span}})[0];
      if (!Identifier::unquoted(option.value.text).text().starts_with("METADATA$")) {
        throw option.invalid("a METADATA$ column");
      }
      given[position] = at(option.span, [&] { return scope().column({{Identifier::unquoted(option.value.text)}}); });
    }
    return given;
  }

  ExprPtr stored_form(ExprPtr value, const TableColumn& column) {
    if (column.type.is_semi_structured() && value->type.is(TypeId::Text))
      value = call_function(binder_, "PARSE_JSON", {value});
    if (request_.truncates_text && column.type.is(TypeId::Text)) {
      value =
          call_function(binder_, "LEFT", {to_text(value, binder_.settings()), integer_constant(column.type.length)});
    }
    return assignable(value, column, binder_.settings());
  }

  // NULL where the value fails, which `first_bad` then tells from a real NULL.
  static ExprPtr guarded(const ExprPtr& value, std::size_t column, Exprs& first_bad, Exprs& reasons) {
    first_bad.insert(first_bad.end(), {fails(value), integer_constant(column)});
    reasons.insert(reasons.end(), {fails(value), failure_of(value)});
    return attempt(value);
  }

  Binder binder_;
  const LoadRequest& request_;
  const std::vector<TableColumn>& columns_;
  Sources source_;
};

}  // namespace

QueryPtr bind_load(const LoadRequest& request, const StageAccess& stage, const std::vector<ObjectInfo>& files,
                   OnFailure on_failure, const Environment& environment) {
  return LoadBinder(request, environment).bind(stage, files, on_failure);
}

std::size_t exact_field_count(const LoadRequest& request) {
  const bool is_checked = request.format.type == FileType::Csv && !request.transformation &&
                          FileFormat(request.format).error_on_column_count_mismatch;
  return is_checked ? positions_of(*request.table, request.columns).size() : 0;
}

std::vector<std::size_t> columns_of_fields(const LoadRequest& request) {
  if (request.format.type != FileType::Csv || request.transformation || request.match != Match::ByPosition) return {};
  return positions_of(*request.table, request.columns);
}

}  // namespace tarn::plan
