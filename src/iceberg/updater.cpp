// Applies a commit's updates to a table's metadata, as a catalog does.
#include <algorithm>
#include <set>

#include "base/text.h"
#include "iceberg/update_rules.h"
#include "iceberg/updates.h"
#include "iceberg/values.h"

namespace tarn::iceberg {
namespace {

constexpr std::size_t kLoggedMetadataFiles = 100;

bool requirement_holds(const Json& requirement, const Metadata* base) {
  const std::string type = text_in(requirement, "type");
  if (type == "assert-create" || base == nullptr) return (type == "assert-create") == (base == nullptr);
  if (type == "assert-table-uuid") return equals_ignoring_case(text_in(requirement, "uuid"), base->uuid);
  if (type == "assert-ref-snapshot-id") {
    const auto found = base->references.find(text_in(requirement, "ref"));
    return optional_integer(requirement, "snapshot-id") ==
           (found != base->references.end() ? std::optional(found->second.snapshot_id) : std::nullopt);
  }
  const std::map<std::string, int> numbers = {
      {"assert-last-assigned-field-id", base->last_column_id},
      {"assert-current-schema-id", base->schema().id},
      {"assert-last-assigned-partition-id", base->last_partition_id},
      {"assert-default-spec-id", base->default_spec_id},
      {"assert-default-sort-order-id", id_in(*base->document, "default-sort-order-id", 0)}};
  require_sense(numbers.contains(type), fmt::format("the requirement '{}' is unknown", abbreviate(type)));
  return id_in(requirement, type.substr(type.find('-') + 1)) == numbers.at(type);
}

// Schemas, specs and sort orders are kept alike.
struct Series {
  std::string list;
  std::string id;
  std::string current;
  std::optional<int> last_added;
};

class Updater {
 public:
  Updater(const Metadata* base, std::int64_t now_ms) : is_new_(base == nullptr), now_ms_(now_ms) {
    if (base != nullptr) json_ = *base->document;
  }

  void apply(const Json& update) {
    using Step = void (Updater::*)(const Json&);
    static const std::map<std::string, Step> steps = {
        {"assign-uuid", &Updater::assign_uuid},        {"upgrade-format-version", &Updater::upgrade},
        {"add-schema", &Updater::add_schema},          {"add-spec", &Updater::add_spec},
        {"add-sort-order", &Updater::add_sort_order},  {"add-snapshot", &Updater::add_snapshot},
        {"set-snapshot-ref", &Updater::set_reference}, {"remove-snapshots", &Updater::remove_snapshots},
        {"set-properties", &Updater::set_properties},
    };
    const std::string action = text_in(update, "action");
    if (const auto step = steps.find(action); step != steps.end()) return (this->*step->second)(update);
    if (action == "set-current-schema") return choose(schemas_, id_in(update, "schema-id"));
    if (action == "set-default-spec") return choose(specs_, id_in(update, "spec-id"));
    if (action == "set-default-sort-order") return choose(orders_, id_in(update, "sort-order-id"));
    if (action == "remove-schemas") return remove(schemas_, integers_in(update, "schema-ids"));
    if (action == "remove-partition-specs") return remove(specs_, integers_in(update, "spec-ids"));
    if (action == "remove-snapshot-ref") return remove_reference(text_in(update, "ref-name"));
    if (action == "set-location") return void(json_["location"] = text_in(update, "location"));
    if (action == "remove-properties") {
      for (const std::string& name : texts_in(update, "removals")) json_["properties"].erase(name);
      return;
    }
    for (const std::string list : {"statistics", "partition-statistics"}) {
      if (action == "remove-" + list) return erase_by(list, "snapshot-id", {integer_in(update, "snapshot-id")});
      if (action != "set-" + list) continue;
      erase_by(list, "snapshot-id", {integer_in(member(update, list), "snapshot-id")});
      return json_[list].push_back(member(update, list));
    }
    require_sense(false, fmt::format("the update '{}' is unknown", abbreviate(action)));
  }

  MetadataPtr finish(const std::string& base_path) {
    if (!base_path.empty()) {
      Json& log = json_["metadata-log"];
      log.push_back({{"timestamp-ms", json_["last-updated-ms"]}, {"metadata-file", base_path}});
      if (log.size() > kLoggedMetadataFiles) log.erase(log.begin());
    }
    json_["last-updated-ms"] = time_ms();
    return std::make_shared<const Metadata>(std::move(json_));
  }

 private:
  // Other engines refuse logs whose times go back.
  std::int64_t time_ms() const { return std::max(now_ms_, integer_in(json_, "last-updated-ms")); }
  int format_version() const { return id_in(json_, "format-version"); }

  const Json* find(const std::string& list, std::string_view key, std::int64_t id) const {
    const Json& items = list_in(json_, list);
    const auto found = std::ranges::find_if(items, [&](const Json& item) { return member(item, key) == id; });
    return found != items.end() ? &*found : nullptr;
  }

  void erase_by(const std::string& list, std::string_view key, const std::vector<std::int64_t>& ids) {
    const std::set<std::int64_t> gone(ids.begin(), ids.end());
    std::erase_if(json_[list].get_ref<Json::array_t&>(),
                  [&](const Json& item) { return gone.contains(integer_in(item, key)); });
  }

  // One that is there already keeps its id.
  void add(Series& series, Json item, int first_id = 0) {
    int free_id = first_id;
    for (const Json& known : list_in(json_, series.list)) {
      series.last_added = item[series.id] = id_in(known, series.id);
      if (known == item) return;
      free_id = std::max(free_id, *series.last_added + 1);
    }
    series.last_added = item[series.id] = free_id;
    json_[series.list].push_back(std::move(item));
  }

  void choose(const Series& series, int id) {
    if (id == kLastAdded) id = series.last_added.value_or(id);
    require_sense(find(series.list, series.id, id) != nullptr, fmt::format("it has no {} {}", series.id, id));
    json_[series.current] = id;
  }

  void remove(const Series& series, const std::vector<std::int64_t>& ids) {
    require_sense(!std::ranges::contains(ids, integer_in(json_, series.current)), "the current one cannot be removed");
    erase_by(series.list, series.id, ids);
  }

  void raise(const std::string& counter, int least) { json_[counter] = std::max(id_in(json_, counter), least); }

  void assign_uuid(const Json& update) {
    require_sense(uuid_bytes(text_in(update, "uuid")) && (is_new_ || member(update, "uuid") == json_["table-uuid"]),
                  "its UUID is fixed");
    json_["table-uuid"] = text_in(update, "uuid");
  }

  void upgrade(const Json& update) {
    const int version = id_in(update, "format-version");
    require_sense(version >= format_version() && version <= 3,
                  "Tarn keeps tables of versions 2 and 3, and cannot go back");
    json_["format-version"] = version;
    if (version == 3 && !json_.contains("next-row-id")) json_["next-row-id"] = 0;
  }

  void add_schema(const Json& update) {
    const Schema schema = Schema::parse(member(update, "schema"));
    raise("last-column-id", std::max(highest_id(schema.fields), id_in(update, "last-column-id", 0)));
    add(schemas_, schema.json());
  }

  void add_spec(const Json& update) {
    const PartitionSpec spec = PartitionSpec::parse(member(update, "spec"));
    for (const PartitionField& field : spec.fields) raise("last-partition-id", field.id);
    add(specs_, spec.json());
  }

  void add_sort_order(const Json& update) {
    const Json& fields = list_in(member(update, "sort-order"), "fields");
    if (!fields.empty()) return add(orders_, {{"fields", fields}}, 1);
    if (find(orders_.list, orders_.id, 0) == nullptr)
      json_[orders_.list].push_back({{"order-id", 0}, {"fields", fields}});
    orders_.last_added = 0;
  }

  void add_snapshot(const Json& update) {
    const Json& json = member(update, "snapshot");
    const Snapshot snapshot = Snapshot::parse(json);
    require_sense(!snapshot.manifest_list.empty() && snapshot.id != -1, "a snapshot needs an id and a manifest list");
    require_sense(find("snapshots", "snapshot-id", snapshot.id) == nullptr, "it has that snapshot already");
    if (snapshot.sequence <= integer_in(json_, "last-sequence-number"))
      throw Conflict("The table has a later sequence number than the new snapshot.");
    require_sense(snapshot.sequence < INT64_MAX / 2, "the snapshot's sequence number is out of range");
    if (format_version() >= 3) {
      const std::int64_t first = integer_in(json, "first-row-id");
      const std::int64_t count = integer_in(json, "added-rows");
      if (first < integer_in(json_, "next-row-id")) throw Conflict("The new snapshot's row ids are taken.");
      require_sense(count >= 0 && count <= INT64_MAX - first, "the snapshot's count of rows is out of range");
      json_["next-row-id"] = first + count;
    }
    json_["last-sequence-number"] = snapshot.sequence;
    json_["snapshots"].push_back(json);
    new_times_[snapshot.id] = snapshot.timestamp_ms;
  }

  void set_reference(const Json& update) {
    const std::string name = text_in(update, "ref-name");
    const std::string type = text_in(update, "type");
    const std::int64_t id = integer_in(update, "snapshot-id");
    require_sense(find("snapshots", "snapshot-id", id) != nullptr, fmt::format("it has no snapshot {}", id));
    require_sense(type == "branch" || (type == "tag" && name != kMainBranch),
                  "main is a branch, and others may be tags");
    Json& reference = json_["refs"][name] = {{"snapshot-id", id}, {"type", type}};
    for (const char* limit : {"max-ref-age-ms", "max-snapshot-age-ms", "min-snapshots-to-keep"}) {
      if (const std::optional<std::int64_t> value = optional_integer(update, limit)) reference[limit] = *value;
    }
    if (name != kMainBranch || member(json_, "current-snapshot-id") == id) return;
    json_["current-snapshot-id"] = id;
    Json& log = json_["snapshot-log"];
    const std::int64_t last = log.empty() ? 0 : integer_in(log.back(), "timestamp-ms");
    const std::int64_t time = new_times_.contains(id) ? std::min(new_times_[id], time_ms()) : time_ms();
    log.push_back({{"timestamp-ms", std::max(last, time)}, {"snapshot-id", id}});
  }

  void remove_reference(const std::string& name) {
    json_["refs"].erase(name);
    if (name == kMainBranch) json_["current-snapshot-id"] = -1;
  }

  void remove_snapshots(const Json& update) {
    const std::vector<std::int64_t> ids = integers_in(update, "snapshot-ids");
    for (const auto& [name, reference] : json_["refs"].items()) {
      if (std::ranges::contains(ids, integer_in(reference, "snapshot-id")))
        throw Conflict(fmt::format("A snapshot that is to be removed is that of '{}'.", name));
    }
    for (const char* list : {"snapshots", "statistics", "partition-statistics"}) erase_by(list, "snapshot-id", ids);
    // With a gap in the log, a time within it would find the snapshot before.
    auto& log = json_["snapshot-log"].get_ref<Json::array_t&>();
    const std::set<std::int64_t> gone(ids.begin(), ids.end());
    const auto is_gone = [&](const Json& entry) { return gone.contains(integer_in(entry, "snapshot-id")); };
    log.erase(log.begin(), std::find_if(log.rbegin(), log.rend(), is_gone).base());
  }

  void set_properties(const Json& update) {
    const Json& updates = member(update, "updates");
    if (!updates.is_object() || !std::ranges::all_of(updates, &Json::is_primitive)) throw bad_member("updates");
    for (const auto& [name, value] : properties_in(update, "updates")) {
      if (name != "format-version") json_["properties"][name] = value;
    }
  }

  Json json_ = parse_document(R"({"format-version": 2, "last-sequence-number": 0, "last-updated-ms": 0,
      "last-column-id": 0, "last-partition-id": 999, "current-snapshot-id": -1, "properties": {}, "refs": {},
      "schemas": [], "partition-specs": [], "sort-orders": [], "snapshots": [], "snapshot-log": [], "metadata-log": [],
      "statistics": [], "partition-statistics": []})");
  bool is_new_;
  std::int64_t now_ms_;
  Series schemas_{"schemas", "schema-id", "current-schema-id"};
  Series specs_{"partition-specs", "spec-id", "default-spec-id"};
  Series orders_{"sort-orders", "order-id", "default-sort-order-id"};
  std::map<std::int64_t, std::int64_t> new_times_;
};

}  // namespace

MetadataPtr apply_commit(const Metadata* base, const std::string& base_path, const Commit& commit,
                         std::int64_t now_ms) {
  for (const Json& requirement : commit.requirements) {
    if (!requirement_holds(requirement, base))
      throw Conflict("The table has changed: this does not hold: " + print_document(requirement));
  }
  Updater updater(base, now_ms);
  for (const Json& update : commit.updates) updater.apply(update);
  MetadataPtr metadata = updater.finish(base_path);
  require_sense(!metadata->uuid.empty() && !metadata->schema().fields.empty(), "it needs a UUID and a column");
  for (const char* key : {"current-schema-id", "default-spec-id", "default-sort-order-id"})
    id_in(*metadata->document, key);
  metadata->schema().check(metadata->format_version);
  check_spec(metadata->spec(metadata->default_spec_id), metadata->schema());
  check_layouts(*metadata, metadata->schema());
  if (base != nullptr && base->schema().id != metadata->schema().id) {
    for (const Schema& earlier : base->schemas) check_evolution(earlier.fields, metadata->schema().fields);
  }
  return metadata;
}

}  // namespace tarn::iceberg
