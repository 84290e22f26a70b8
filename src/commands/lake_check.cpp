#include "commands/lake_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/sealed_text.h"
#include "base/text.h"
#include "catalog/api_access.h"
#include "catalog/iceberg/tables.h"
#include "catalog/sharing/provider_client.h"
#include "catalog/stage_secrets.h"
#include "catalog/streams.h"
#include "commands/stored_rows.h"
#include "commands/trino/client.h"
#include "iceberg/scan.h"

namespace tarn {
namespace {

SqlError damage(const std::string& what) { return {errors::kStorage, what}; }

class LakeCheck {
 public:
  LakeCheck(Lake& lake, Activity& activity)
      : catalog_(lake.catalog()), snapshot_(catalog_.snapshot()), activity_(activity) {}

  std::vector<std::string> run() {
    for (const std::string table : {"objects", "account_parameters", "registry_versions", "registry_files",
                                    "load_history", "load_jobs", "load_errors"}) {
      if (const auto failure = failure_of([&] { read_whole(table, "*"); }))
        problems_.push_back(fmt::format("The catalog's table {}: {}", table, *failure));
    }
    for (const auto& [id, object] : snapshot_->objects()) {
      const auto failure = failure_of([&] { check(*object); });
      // What a statement has changed meanwhile may rightly have lost its rows or files.
      if (!failure || catalog_.snapshot()->get(id) != object) continue;
      const bool has_parent = object->parent == kAccountId || snapshot_->get(object->parent);
      problems_.push_back(fmt::format("{} {}: {}", kind_name(object->kind()),
                                      has_parent ? snapshot_->full_name(*object).sql() : object->name.sql(), *failure));
    }
    return std::move(problems_);
  }

 private:
  std::optional<std::string> failure_of(const std::function<void()>& step) const {
    activity_.throw_if_cancelled();
    try {
      step();
      return std::nullopt;
    } catch (const SqlError& error) {
      if (error.kind() == errors::kCancelled) throw;
      return error.what();
    }
  }

  // The engine verifies the checksum of each block that it reads.
  void read_whole(const std::string& table, const std::string& columns) const {
    catalog_.read_committed(
        fmt::format("SELECT CAST(bit_xor(hash(rows)) AS VARCHAR) FROM (SELECT {} FROM {}) AS rows", columns, table),
        {{"", SqlType::text()}});
  }

  void check(const CatalogObject& object) const {
    if (object.parent != kAccountId && !snapshot_->get(object.parent)) throw damage("What holds it does not exist.");
    if (object.owner && !snapshot_->get(*object.owner)) throw damage("Its owner does not exist.");
    check_registered_files(object.id);
    check_secrets(object);
    if (object.has_rows_in_engine()) check_rows(object);
    if (object.kind() == ObjectKind::Stream) check_offset(object.as<StreamDefinition>());
    if (object.iceberg() != nullptr && object.iceberg()->source == IcebergLink::Source::Managed)
      check_iceberg_files(*object.iceberg());
    if (object.kind() != ObjectKind::MaterializedView) return;
    for (const ViewContents& contents : object.as<ViewDefinition>().materialized->contents)
      read_whole(contents.storage_name(object.id), "*");
  }

  void check_secrets(const CatalogObject& object) const {
    const std::string& key = catalog_.directory().secret_key();
    const auto check_bucket = [&](const BucketOptions& bucket) {
      if (!bucket.sealed_secrets.empty()) unseal_secrets(bucket.sealed_secrets, key);
    };
    if (const auto* stage = std::get_if<StageDefinition>(&object.definition)) check_bucket(stage->bucket);
    if (const auto* volume = std::get_if<VolumeDefinition>(&object.definition)) {
      for (const VolumeLocation& location : volume->locations) check_bucket(location.bucket);
    }
    if (const auto* integration = std::get_if<IntegrationDefinition>(&object.definition)) {
      if (const auto* api = std::get_if<ApiIntegration>(&integration->purpose)) api_key_header(*api, key);
    }
    const auto check_sealed = [&](const std::string& sealed, std::string_view purpose, std::string_view option) {
      if (!sealed.empty() && !unseal(sealed, purpose, key))
        throw damage(fmt::format("The lake's secret key does not open its {}.", option));
    };
    if (const auto* catalog = std::get_if<CatalogIntegrationDefinition>(&object.definition))
      check_sealed(catalog->sealed_secret, kCatalogSecretPurpose, "REST_AUTHENTICATION");
    if (const auto* provider = std::get_if<ProviderDefinition>(&object.definition))
      check_sealed(provider->sealed_token, kProviderTokenPurpose, "BEARER_TOKEN");
    if (const auto* warehouse = std::get_if<WarehouseDefinition>(&object.definition);
        warehouse != nullptr && warehouse->trino)
      check_sealed(warehouse->trino->sealed_secret, kTrinoSecretPurpose, "PASSWORD or TOKEN");
  }

  void check_registered_files(ObjectId owner) const {
    const FileList files = catalog_.added_files(owner, 0, snapshot_->registry_version(owner).number);
    if (const auto twice = std::ranges::adjacent_find(files, {}, key_of_file); twice != files.end())
      throw damage(fmt::format("The file '{}' is registered twice.", twice->object.key));
  }

  void check_rows(const CatalogObject& table) const {
    read_whole(table_storage_name(table.id), join(storage_names(table), ", "));
    if (is_logged(table)) read_whole(change_log::name_of(table.id), "*");
  }

  void check_offset(const StreamDefinition& stream) const {
    const ObjectPtr source = snapshot_->get(stream.source);
    if (!source || stream.has_lost_history || source->iceberg() != nullptr) return;
    const auto* table = std::get_if<TableDefinition>(&source->definition);
    const auto* external = std::get_if<ExternalTableDefinition>(&source->definition);
    const std::int64_t end = table != nullptr ? table->changes.value_or(ChangeTracking()).version
                                              : snapshot_->registry_version(source->id).number;
    if (stream.offset > end && (external == nullptr || !external->delta))
      throw damage("It has consumed changes that its source does not have.");
  }

  void check_iceberg_files(const IcebergLink& link) const {
    iceberg::Table table = catalog_.iceberg().open(link, *snapshot_, activity_);
    iceberg::FileCache nothing_known;
    table.cache = &nothing_known;
    std::set<std::string> keys = {table.metadata_key};
    std::map<std::string, std::uint64_t> sizes;
    if (const iceberg::Snapshot* current = table.metadata->current_snapshot()) {
      for (const iceberg::Task& task : iceberg::Scan(table, *current, nullptr).plan({}, activity_)) {
        keys.insert(task.key);
        for (const iceberg::DataFilePtr& deletes : task.deletes) keys.insert(table.files.key_of(deletes->path));
        sizes[task.key] = static_cast<std::uint64_t>(task.file->size);
      }
    }
    for (const ObjectInfo& file : table.files.store()->find_all({keys.begin(), keys.end()}, activity_)) {
      keys.erase(file.key);
      if (const auto size = sizes.find(file.key); size != sizes.end() && size->second != file.size)
        throw damage(fmt::format("Its file '{}' has {} bytes, not {}.", file.key, file.size, size->second));
    }
    if (!keys.empty())
      throw damage(fmt::format("{} of its files are missing, such as '{}'.", keys.size(), *keys.begin()));
  }

  Catalog& catalog_;
  SnapshotPtr snapshot_;
  Activity& activity_;
  std::vector<std::string> problems_;
};

}  // namespace

std::vector<std::string> check_lake(Lake& lake, Activity& activity) { return LakeCheck(lake, activity).run(); }

}  // namespace tarn
