#include "commands/iceberg/managed_tables.h"

#include <algorithm>

#include "base/percent_encoding.h"
#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/iceberg/volume_probe.h"
#include "commands/ddl.h"
#include "commands/iceberg/options.h"
#include "commands/iceberg/refresh.h"
#include "commands/iceberg/volumes.h"
#include "commands/passwords.h"
#include "commands/registration.h"
#include "commands/table_stage.h"
#include "iceberg/new_files.h"
#include "iceberg/updates.h"
#include "iceberg/urls.h"
#include "plan/iceberg_access.h"
#include "plan/names.h"
#include "sql/parser.h"

namespace tarn {
namespace {

constexpr std::size_t kFolderSuffixLength = 8;

// Other engines take a path for a URL, or for a pattern.
std::string folder_name(const Identifier& name) {
  constexpr std::size_t kLongestName = 100;
  std::string safe = percent_encoded(name.text()).substr(0, kLongestName);
  std::ranges::replace(safe, '%', '_');
  return safe;
}

std::string folder_stem(const CatalogObject& draft, const std::optional<std::string>& base_location,
                        const CatalogSnapshot& snapshot) {
  if (base_location) {
    std::string stem = as_folder(path_in_volume(*base_location, "BASE_LOCATION"));
    if (!stem.empty()) stem.back() = '.';
    return stem;
  }
  const std::vector<Identifier> names = snapshot.full_name(draft).parts;
  const std::string prefix =
      path_in_volume(inherited_value(draft, "BASE_LOCATION_PREFIX", snapshot), "BASE_LOCATION_PREFIX");
  return (prefix.empty() ? folder_name(names[0]) + "/" + folder_name(names[1]) + "/" : as_folder(prefix)) +
         folder_name(names[2]) + ".";
}

// Whatever lies in a table's folder that the table does not need is deleted one day.
void require_own_folder(const CatalogObject& table, const CatalogSnapshot& snapshot) {
  const auto url_of = [&](const IcebergLink& link) {
    const ObjectPtr volume = link.volume ? snapshot.get(*link.volume) : nullptr;
    return (volume ? iceberg::standard_url(volume->as<VolumeDefinition>().active_location().url) : "") + link.folder;
  };
  const std::string url = url_of(*table.iceberg());
  for (const auto& [id, object] : snapshot.objects()) {
    const auto* dropped = std::get_if<DroppedTableDefinition>(&object->definition);
    const IcebergLink* other = dropped != nullptr ? &*dropped->table.iceberg : object->iceberg();
    if (id == table.id || other == nullptr || other->source != IcebergLink::Source::Managed) continue;
    if (const std::string taken = url_of(*other); url.starts_with(taken) || taken.starts_with(url))
      throw SqlError(iceberg::kBadChange,
                     fmt::format("The folder '{}' overlaps that of another table.", table.iceberg()->folder));
  }
}

}  // namespace

std::optional<ObjectId> choose_volume(const Command& command, const CatalogObject& draft,
                                      const std::optional<Option>& named) {
  const std::string name =
      named ? plan::name_in(*named).sql() : inherited_value(draft, "EXTERNAL_VOLUME", command.snapshot());
  if (name.empty() || name == "SNOWFLAKE_MANAGED") return std::nullopt;
  try {
    return usable_object(command, ObjectKind::ExternalVolume, parse_object_name(name))->id;
  } catch (const SqlError& error) {
    throw named ? error.at(named->span) : error;
  }
}

std::optional<ObjectId> take_volume_for(const CatalogIntegrationDefinition& integration, const Command& command,
                                        const CatalogObject& draft, Options& options) {
  const std::optional<Option> named = take_option(options, "EXTERNAL_VOLUME");
  if (!named && integration.vends_credentials) return std::nullopt;
  const std::optional<ObjectId> volume = choose_volume(command, draft, named);
  if (!volume && !integration.vends_credentials) throw missing_option("EXTERNAL_VOLUME");
  return volume;
}

std::string place_managed_table(Command& command, CatalogObject& draft, std::optional<ObjectId> volume_id,
                                const std::optional<std::string>& base_location, std::string suffix) {
  const auto is_drawn = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  if (suffix.size() != kFolderSuffixLength || !std::ranges::all_of(suffix, is_drawn))
    suffix = random_secret(kFolderSuffixLength);
  IcebergLink& link = *draft.as<TableDefinition>().iceberg;
  link.volume = volume_id;
  link.folder = folder_stem(draft, base_location, command.snapshot()) + suffix + "/";
  require_writable(draft, command.environment.snapshot);
  require_own_folder(draft, command.snapshot());
  const ObjectPtr volume = volume_id ? command.snapshot().get(*volume_id) : nullptr;
  if (volume && volume->as<VolumeDefinition>().active.empty()) {
    for (const ProbeStep& step :
         probe_volume(volume->as<VolumeDefinition>(), command.catalog().stores(), command.session.activity)) {
      if (!step.error) continue;
      throw SqlError(step.error->kind(), fmt::format("External volume {} failed a trial {}: {}", volume->name.sql(),
                                                     step.name, step.error->what()));
    }
  }
  return command.catalog()
      .iceberg()
      .volume_files(volume_id, command.snapshot())
      .path_of(link.folder.substr(0, link.folder.size() - 1));
}

RowSourcePtr publish_managed_table(Command& command, const ast::CreateHead& head, CatalogObject draft,
                                   const iceberg::Table& table, const iceberg::Change* first_rows,
                                   const Options& stage_options) {
  iceberg::NewFiles files(table.files);
  iceberg::MetadataPtr metadata = table.metadata;
  if (first_rows != nullptr && !first_rows->is_empty()) {
    const iceberg::Commit commit =
        iceberg::prepare_snapshot(table, *first_rows, files, current_ms(), command.session.activity);
    metadata = iceberg::apply_commit(metadata.get(), "", commit, current_ms());
  }
  point_at(draft, write_metadata(table, *draft.iceberg(), metadata, files), command.snapshot());
  return create(command, head, draft, [&](CatalogTransaction& transaction, const CatalogObject& created) {
    require_own_folder(created, transaction.snapshot());
    activate_volume(transaction, command.snapshot(), created.iceberg()->volume);
    set_table_stage(command, transaction, created, created.id, stage_options);
    files.keep_all();
    if (first_rows != nullptr) first_rows->keep_files();
  });
}

}  // namespace tarn
