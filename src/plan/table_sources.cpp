#include "plan/table_sources.h"

#include <fmt/format.h>

namespace tarn::plan {

void require_valid(const CatalogObject& table, const CatalogSnapshot& snapshot) {
  if (const auto reason = invalid_reason(table.as<ExternalTableDefinition>(), snapshot)) {
    throw SqlError({91093, "55000"}, fmt::format("External table {} marked invalid. {} Create the table again.",
                                                 table.name.sql(), *reason));
  }
}

std::optional<std::string> invalid_reason(const ExternalTableDefinition& table, const CatalogSnapshot& snapshot) {
  const ObjectPtr stage = snapshot.get(table.stage);
  if (!stage) return "Its stage was dropped or replaced.";
  if (stage->kind() == ObjectKind::Stage && stage->as<StageDefinition>().url != table.stage_url) {
    return fmt::format("Stage {} location altered.", stage->name.sql());
  }
  if (table.named_format && !snapshot.get(*table.named_format)) return "Its file format was dropped or replaced.";
  return std::nullopt;
}

StageAccess stage_of(const CatalogObject& table, const CatalogSnapshot& snapshot, const StageStores& stores) {
  require_valid(table, snapshot);
  return StageAccess::unchecked(table.as<ExternalTableDefinition>().stage, snapshot, stores);
}

const FormatSpec& format_of(const CatalogObject& table, const CatalogSnapshot& snapshot) {
  require_valid(table, snapshot);
  const auto& definition = table.as<ExternalTableDefinition>();
  return definition.named_format ? snapshot.get(*definition.named_format)->as<FileFormatDefinition>().spec
                                 : definition.format;
}

void require_snowflakes_options(const FormatSpec& format, const Settings& settings) {
  if (const auto option = settings.strict ? beyond_snowflake(format) : std::nullopt)
    throw errors::unsupported(*option + ", under SNOWFLAKE_STRICT");
}

void require_readable(const FormatSpec& format, const Settings& settings) {
  require_snowflakes_options(format, settings);
  if (format.type != FileType::Xml) return;
  throw errors::unsupported(fmt::format("reading {} files", file_type_name(format.type)));
}

}  // namespace tarn::plan
