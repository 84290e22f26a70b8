#include "commands/mirror/mirrors.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/binary_text.h"
#include "base/digest.h"
#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/iceberg/tables.h"
#include "commands/iceberg/commits.h"
#include "commands/iceberg/managed_tables.h"
#include "commands/iceberg/volumes.h"
#include "commands/mirror/table_over_files.h"
#include "commands/passwords.h"
#include "commands/registry_turns.h"
#include "iceberg/change.h"
#include "iceberg/data_writer.h"
#include "iceberg/new_files.h"
#include "iceberg/updates.h"
#include "iceberg/urls.h"

namespace tarn {
namespace {

const Identifier kMirrorName = Identifier::quoted("mirror");
// How long a reader may go on with a version after the next was written.
constexpr std::int64_t kMirrorGraceNanos = kNanosPerHour;

std::string storable_column(const plan::FileTableColumn& column) {
  const SqlType& type = column.type;
  const std::string name = column.name.sql();
  if (type.is_semi_structured()) return fmt::format("TO_JSON({0}) AS {0}", name);
  if (type.is(TypeId::TimestampTz)) return fmt::format("{0}::TIMESTAMP_LTZ(6) AS {0}", name);
  return type.is_temporal() && type.scale > 6 ? fmt::format("{0}::{1}(6) AS {0}", name, type.name()) : name;
}

SqlError with_way_out(const SqlError& error, const ObjectName& name, const plan::FileTable& bound) {
  std::vector<std::string> columns =
      bound.columns | std::views::transform(storable_column) | std::ranges::to<std::vector>();
  if (columns.empty()) columns.emplace_back("TO_JSON(VALUE) AS VALUE");
  ObjectName copy = name;
  copy.parts.back() = Identifier::quoted(name.last().text() + "_ICEBERG");
  return {kNotIceberg,
          fmt::format(
              "{} cannot be served as Iceberg, because {}. A copy can: CREATE ICEBERG TABLE {} AS SELECT {} FROM {}",
              name.sql(), error.what(), copy.sql(), join(columns, ", "), name.sql())};
}

// A folder that --map puts in place of a bucket is where other engines find the files.
std::string url_for_engines(const ObjectStore& store, const std::string& key) {
  const std::optional<std::string> folder = store.local_folder();
  return iceberg::standard_url(folder ? *folder + key : store.url(key));
}

class MirrorWriter {
 public:
  MirrorWriter(Command& command, const CatalogObject& table, const plan::FileTable& bound)
      : command_(command),
        table_(table),
        bound_(bound),
        store_(*bound.scan.source.store),
        volume_(choose_place()),
        files_(command.catalog().iceberg().volume_files(volume_, command.snapshot())) {}

  Mirror current() {
    // Under a key of its own, so that a long refresh of the table holds up no reader.
    const RegistryTurns::Turn turn(command_.session.lake.registry_turns(), -table_.id, command_.session.activity);
    const ObjectPtr stored = command_.catalog().snapshot()->find(table_.id, ObjectKind::IcebergMirror, kMirrorName, {});
    const std::string url =
        volume_ ? command_.snapshot().get(*volume_)->as<VolumeDefinition>().active_location().url : "";
    MirrorDefinition place{volume_, url, fmt::format("tarn-mirrors/{}-{}/", table_.id, random_secret(8))};
    if (stored && stored->as<MirrorDefinition>().volume == volume_ && stored->as<MirrorDefinition>().volume_url == url)
      place = stored->as<MirrorDefinition>();
    const std::string digest = digest_of_table();
    if (place.digest == digest && files_.store()->find(place.metadata_key)) return {open(place), place};

    const TableOverFiles described = describe_over_files(command_, table_, bound_);
    iceberg::NewFiles written(files_);
    ++place.version;
    place.digest = digest;
    const iceberg::Table table = write(described, place, written);
    place.metadata_key = table.metadata_key;
    store(place);
    written.keep_all();
    remove_old_versions(place);
    return {table, place};
  }

 private:
  std::optional<ObjectId> choose_place() {
    const plan::Inside as_owner(command_.environment, table_);
    std::optional<ObjectId> volume = choose_volume(command_, table_, {});
    if (!volume && table_.iceberg() != nullptr) volume = table_.iceberg()->volume;
    const auto refuse = [&](std::string_view reason) {
      return SqlError(iceberg::kBadChange,
                      fmt::format("There is no place for the Iceberg metadata of {}: {}.", table_.name.sql(), reason));
    };
    if (!volume && !store_.local_folder())
      throw refuse("its files are in a bucket, so set EXTERNAL_VOLUME on its schema, its database or the account");
    if (!volume) return volume;
    const auto definition = command_.snapshot().get(*volume)->as<VolumeDefinition>();
    if (!definition.allows_writes) throw refuse("its EXTERNAL_VOLUME has ALLOW_WRITES = FALSE");
    const auto* external = std::get_if<ExternalTableDefinition>(&table_.definition);
    if (external != nullptr && !external->delta &&
        iceberg::standard_url(definition.active_location().url)
            .starts_with(iceberg::standard_url(store_.url(external->path))))
      throw refuse("its EXTERNAL_VOLUME lies within its own LOCATION");
    return volume;
  }

  std::string digest_of_table() const {
    std::vector<std::string> parts = {url_for_engines(store_, ""), files_.path_of(""), bound_.scan.way_of_reading,
                                      std::to_string(command_.snapshot().registry_version(table_.id).last_change)};
    const auto* external = std::get_if<ExternalTableDefinition>(&table_.definition);
    for (const ExternalColumn& column : external != nullptr ? external->columns : std::vector<ExternalColumn>())
      parts.insert(parts.end(), {column.name.sql(), column.type.sql(), column.expression});
    if (external == nullptr || external->delta)
      parts.push_back((external != nullptr ? external->delta->state : table_.iceberg()->delta).metadata.schema);
    return to_hex(digest_of(join(parts, std::string(1, '\0')), DigestKind::Sha256));
  }

  static IcebergLink link_to(const MirrorDefinition& place) {
    return {.source = IcebergLink::Source::Files,
            .volume = place.volume,
            .metadata_location = place.metadata_key,
            .uuid = uuid_text(digest_of(place.folder, DigestKind::Md5))};
  }

  iceberg::Table open(const MirrorDefinition& place) const {
    return command_.catalog().iceberg().open(link_to(place), command_.snapshot(), command_.session.activity);
  }

  // Each version stands alone, since its columns may have other ids than the last one's.
  iceberg::Table write(const TableOverFiles& described, const MirrorDefinition& place,
                       iceberg::NewFiles& written) const {
    IcebergLink link = link_to(place);
    link.folder = fmt::format("{}{:010}/", place.folder, place.version);
    const iceberg::Commit creation = iceberg::creation_with_ids(
        link.uuid, files_.path_of(link.folder.substr(0, link.folder.size() - 1)), described.schema, described.spec,
        {{"schema.name-mapping.default", described.name_mapping}});
    const iceberg::Table empty{iceberg::apply_commit(nullptr, "", creation, current_ms()), "", files_,
                               &command_.catalog().iceberg().cache()};
    iceberg::DataFiles content;
    for (const TableOverFiles::File& file : described.files) {
      command_.session.activity.throw_if_cancelled();
      const auto data = std::make_shared<const iceberg::DataFile>(
          iceberg::DataFile{.path = url_for_engines(store_, file.object.key),
                            .format = "PARQUET",
                            .partition = file.partition,
                            .records = file.rows,
                            .size = static_cast<std::int64_t>(file.object.size)});
      content.push_back(data);
      if (file.deleted)
        content.push_back(
            iceberg::write_deletes(empty, {{data, file.deleted->read(store_, file.object.key)}}, written)[0]);
    }
    const iceberg::Commit snapshot =
        iceberg::prepare_first_snapshot(empty, std::move(content), written, current_ms(), command_.session.activity);
    return write_metadata(empty, link, iceberg::apply_commit(empty.metadata.get(), "", snapshot, current_ms()),
                          written);
  }

  void store(const MirrorDefinition& place) const {
    CatalogTransaction transaction(command_.catalog());
    if (!transaction.snapshot().get(table_.id)) throw errors::does_not_exist("Table", table_.name.sql());
    activate_volume(transaction, command_.snapshot(), volume_);
    const ObjectPtr earlier = transaction.snapshot().find(table_.id, ObjectKind::IcebergMirror, kMirrorName, {});
    CatalogObject object{.parent = table_.id, .name = kMirrorName, .definition = place};
    if (earlier && earlier->as<MirrorDefinition>().folder == place.folder) {
      object.id = earlier->id;
      transaction.update(std::move(object));
    } else {
      if (earlier) transaction.drop(earlier->id);
      transaction.create(std::move(object));
    }
    transaction.commit();
  }

  void remove_old_versions(const MirrorDefinition& place) const try {
    const std::vector<ObjectInfo> files = files_.store()->list(place.folder, command_.session.activity);
    std::string oldest_needed;
    for (const ObjectInfo& file : files) {
      if (file.modified_nanos < current_nanos() - kMirrorGraceNanos && file.key < place.metadata_key)
        oldest_needed = file.key.substr(0, file.key.find('/', place.folder.size()));
    }
    std::vector<std::string> keys;
    for (const ObjectInfo& file : files) {
      if (file.key < oldest_needed) keys.push_back(file.key);
    }
    files_.store()->remove_all(keys, command_.session.activity);
  } catch (const SqlError&) {  // NOLINT(bugprone-empty-catch): the next version tries again
  }

  Command& command_;
  const CatalogObject& table_;
  const plan::FileTable& bound_;
  const ObjectStore& store_;
  std::optional<ObjectId> volume_;
  iceberg::TableFiles files_;
};

}  // namespace

Mirror current_mirror(Command& command, const CatalogObject& table) {
  const plan::FileTable bound = bind_over_files(command, table);
  try {
    require_parquet_columns(bound);
    return MirrorWriter(command, table, bound).current();
  } catch (const SqlError& error) {
    throw error.kind() == kNotIceberg ? with_way_out(error, command.snapshot().full_name(table), bound) : error;
  }
}

}  // namespace tarn
