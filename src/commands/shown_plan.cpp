#include "commands/shown_plan.h"

#include <fmt/format.h>

#include "base/json_text.h"
#include "commands/results.h"

namespace tarn {
namespace {

const std::vector<ColumnInfo>& plan_columns() {
  constexpr SqlType kNumber = SqlType::number();
  constexpr SqlType kText = SqlType::text();
  static const std::vector<ColumnInfo> columns = {{"step", kNumber},
                                                  {"id", kNumber},
                                                  {"parentOperators", kText},
                                                  {"operation", kText},
                                                  {"objects", kText},
                                                  {"alias", kText},
                                                  {"expressions", kText},
                                                  {"partitionsTotal", kNumber},
                                                  {"partitionsAssigned", kNumber},
                                                  {"bytesAssigned", kNumber}};
  return columns;
}

PlanStep::Files totals(const std::vector<PlanStep>& steps) {
  PlanStep::Files sum;
  for (const PlanStep& step : steps) {
    if (!step.files) continue;
    sum.total += step.files->total;
    sum.assigned += step.files->assigned;
    sum.bytes_assigned += step.files->bytes_assigned;
  }
  return sum;
}

std::vector<Row> plan_rows(const std::vector<PlanStep>& steps) {
  const PlanStep::Files all = totals(steps);
  std::vector<Row> rows = {{{},
                            {},
                            {},
                            text("GlobalStats"),
                            {},
                            {},
                            {},
                            integer(all.total),
                            integer(all.assigned),
                            integer(all.bytes_assigned)}};
  for (const PlanStep& step : steps) {
    Row row = {integer(1), integer(rows.size() - 1), step.parent ? text(fmt::format("[{}]", *step.parent)) : Value(),
               text(step.operation)};
    if (const auto& files = step.files) {
      row.insert(row.end(), {text(files->object),
                             {},
                             text(fmt::format("{} of {} files", files->assigned, files->total)),
                             integer(files->total),
                             integer(files->assigned),
                             integer(files->bytes_assigned)});
    }
    row.resize(plan_columns().size());
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string plan_text(const std::vector<PlanStep>& steps) {
  const PlanStep::Files all = totals(steps);
  std::string lines = fmt::format(
      "GlobalStats:\n    partitionsTotal={}\n    partitionsAssigned={}\n    bytesAssigned={}\nOperations:", all.total,
      all.assigned, all.bytes_assigned);
  std::vector<std::size_t> depths;
  for (const PlanStep& step : steps) {
    depths.push_back(step.parent ? depths[*step.parent] + 1 : 0);
    lines += fmt::format("\n1:{:<4}{:{}}->{}", depths.size() - 1, "", 5 * depths.back(), step.operation);
    if (const auto& files = step.files) {
      lines += fmt::format("  {}  {{partitionsTotal={}, partitionsAssigned={}, bytesAssigned={}}}", files->object,
                           files->total, files->assigned, files->bytes_assigned);
    }
  }
  return lines;
}

std::string plan_json(const std::vector<PlanStep>& steps, const Settings& settings) {
  VariantBuilder json;
  const auto add_number = [&](std::string_view key, std::uint64_t number) {
    json.key(key);
    json.add_decimal({number, 0});
  };
  const auto add_files = [&](const PlanStep::Files& files) {
    add_number("partitionsTotal", files.total);
    add_number("partitionsAssigned", files.assigned);
    add_number("bytesAssigned", files.bytes_assigned);
  };
  json.begin_object();
  json.key("GlobalStats");
  json.begin_object();
  add_files(totals(steps));
  json.end_object();
  json.key("Operations");
  json.begin_array();
  json.begin_array();
  for (std::size_t id = 0; id < steps.size(); ++id) {
    const PlanStep& step = steps[id];
    json.begin_object();
    add_number("id", id);
    json.key("operation");
    json.add_string(step.operation);
    if (step.parent) {
      json.key("parentOperators");
      json.begin_array();
      json.add_decimal({*step.parent, 0});
      json.end_array();
    }
    if (step.files) {
      add_files(*step.files);
      json.key("objects");
      json.begin_array();
      json.add_string(step.files->object);
      json.end_array();
    }
    json.end_object();
  }
  json.end_array();
  json.end_array();
  json.end_object();
  return format_json(json.view(), JsonStyle::Standard, settings);
}

// Trino makes a plan of its own, so only the scans say anything about it.
void put_under(const Placement& placement, std::vector<PlanStep>& steps) {
  if (placement.is_on_trino) std::erase_if(steps, [](const PlanStep& step) { return !step.files; });
  for (PlanStep& step : steps) step.parent = step.parent && !placement.is_on_trino ? *step.parent + 1 : 0;
  steps.insert(steps.begin(), {.operation = placement.is_on_trino ? fmt::format("RunOnTrino ({})", placement.warehouse)
                                                                  : fmt::format("RunInTarn ({})", placement.reason)});
}

}  // namespace

RowSourcePtr show_plan(std::vector<PlanStep> steps, const std::optional<Placement>& placement,
                       ast::Explain::Format format, const Settings& settings) {
  if (placement) put_under(*placement, steps);
  if (format == ast::Explain::Format::Tabular) return fixed_rows(plan_columns(), plan_rows(steps));
  const bool as_text = format == ast::Explain::Format::Text;
  return fixed_rows(text_columns({"content"}), {{text(as_text ? plan_text(steps) : plan_json(steps, settings))}});
}

}  // namespace tarn
