#include "plan/proposal/table_proposal.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cast.h"
#include "base/json_text.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/delta/log_files.h"
#include "formats/scan.h"
#include "plan/duckdb_emitter.h"
#include "plan/proposal/table_drafts.h"
#include "sql/keywords.h"
#include "sql/printer.h"

namespace tarn::plan {
namespace {

constexpr std::size_t kShownRows = 20;

std::optional<std::string> shown_cell(const Value& value, const SqlType& type, const Settings& settings) {
  if (value.is_null()) return std::nullopt;
  if (type.is_semi_structured()) return format_json(VariantView(value.as_bytes()), JsonStyle::Compact, settings);
  return cast_value(value, type, SqlType::text(), settings).as_bytes();
}

// A line of units, or of totals, makes text of a column of numbers.
void doubt_text_among_numbers(TableProposal& proposal) {
  for (std::size_t i = 0; i < proposal.columns.size(); ++i) {
    std::size_t numbers = 0;
    std::vector<std::string> others;
    for (const std::optional<std::string>& cell :
         proposal.rows | std::views::transform([i](const auto& row) { return row[i]; })) {
      if (cell && is_number_text(*cell)) ++numbers;
      if (cell && !is_number_text(*cell)) others.push_back(*cell);
    }
    if (proposal.columns[i].type.is(TypeId::Text) && numbers > others.size() && !proposal.columns[i].is_partition) {
      proposal.doubts.push_back(fmt::format("{} is text because of {}, though it starts with numbers.",
                                            proposal.columns[i].name,
                                            others.empty() ? "a later value" : "'" + abbreviate(others[0]) + "'"));
    }
  }
}

void add_first_rows(TableDraft& draft, const Sources& scan) try {
  const Environment& environment = draft.binder.environment;
  std::vector<NamedColumn> outputs;
  for (const ColumnId id : std::get<ScanRelation>(scan.relation->node).table_columns)
    outputs.push_back(*std::ranges::find(scan.columns, id, id_of));
  Query query = select_of(scan.relation, outputs);
  std::get<Select>(query.body).limit = kShownRows;
  ScanLog log;
  const Program program = emit_for_duckdb(query, draft.binder.settings(), FieldErrors::Deferred);
  for (const Row& row : environment.connection.run(program, log, environment.activity)->rows()) {
    auto& cells = draft.proposal.rows.emplace_back();
    for (const Value& value : row)
      cells.push_back(shown_cell(value, outputs[cells.size()].expr->type, draft.binder.settings()));
  }
} catch (const SqlError& error) {
  if (error.kind() == errors::kCancelled) throw;
  draft.proposal.doubts.push_back(fmt::format("Its rows cannot be read so: {}", error.what()));
}

}  // namespace

std::string TableDraft::location_sql() const {
  ast::StageRef place = location;
  place.path = folder;
  return print_stage_ref(place);
}

std::string plain_name_for(std::string_view text) {
  std::string name;
  for (const char c : ascii_upper(text)) {
    if (is_digit(c) || is_ascii_letter(c)) {
      name += c;
    } else if (c == '_' || !(name.empty() || name.ends_with('_'))) {
      name += '_';
    }
  }
  if (name.ends_with('_') && !text.ends_with('_')) name.pop_back();
  if (name.empty()) return "UNNAMED";
  if (is_digit(name[0])) return "_" + name;
  return syntax::reservation_of(name) == syntax::Reservation::None ? name : name + "_";
}

std::string table_name_for(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  path.remove_prefix(path.rfind('/') + 1);
  return plain_name_for(path.substr(0, path.find('.')));
}

TableProposal propose_table(const ast::StageRef& location, ObjectName name, const Environment& environment) {
  const StageAccess stage = StageAccess::of(location, StageUse::Read, environment);
  const std::string& path = location.path;
  const std::optional<ObjectInfo> file = path.empty() || path.ends_with('/') ? std::nullopt : stage.store()->find(path);
  if (name.empty())
    name = {{Identifier::quoted(
        table_name_for(path.empty() && !location.name.empty() ? location.name.last().text() : path))}};
  Binder binder(environment);
  TableDraft draft{binder, stage, location, file ? path.substr(0, path.rfind('/') + 1) : as_folder(path), name};
  const ObjectPtr owner = environment.snapshot->get(stage.id());
  draft.object = {.parent = owner->parent, .name = name.last(), .owner = environment.rights->role()};

  std::vector<ObjectInfo> files = file ? std::vector{*file} : stage.list(draft.folder, {}, environment.activity);
  const auto has = [&](std::string_view start, std::string_view part) {
    return !file && std::ranges::any_of(files, [&](const ObjectInfo& other) {
      return other.key.starts_with(draft.folder + std::string(start)) && other.key.contains(part);
    });
  };
  const bool is_delta = has(delta::kLogFolder, "");
  const bool is_iceberg = has("metadata/", ".metadata.json");
  std::erase_if(files,
                [&](const ObjectInfo& other) { return other.size == 0 || (!file && is_marker_file(other.key)); });
  if (files.empty() && !is_delta)
    throw SqlError(errors::kStorage, fmt::format("There are no files with data in {}/{}.", stage.name(), path));
  add_first_rows(draft, is_delta     ? draft_over_delta(draft)
                        : is_iceberg ? draft_over_iceberg(draft)
                                     : draft_over_files(draft, files, file.has_value()));
  if (draft.proposal.kind == "CSV") doubt_text_among_numbers(draft.proposal);
  return std::move(draft.proposal);
}

}  // namespace tarn::plan
