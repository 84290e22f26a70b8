#include "formats/delta/replay.h"

#include <algorithm>
#include <array>

#include "base/json_text.h"
#include "base/text.h"
#include "formats/delta/members.h"
#include "formats/delta/paths.h"

namespace tarn::delta {
namespace {

constexpr std::uint64_t kLatestReaderVersion = 3;
constexpr auto kReaderFeatures = std::to_array<std::string_view>(
    {"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview", "v2Checkpoint",
     "vacuumProtocolCheck", "variantType", "variantType-preview"});

// They only save work, so malformed ones are left out.
std::string statistics_of(VariantView add) {
  VariantBuilder parsed;
  const bool is_malformed = parse_json(text_or_empty(add.get("stats")), {}, parsed).has_value();
  const VariantView statistics = is_malformed || parsed.bytes().empty() ? add.get("stats_parsed") : parsed.view();
  return statistics.tag() == VariantTag::Object ? std::string(statistics.bytes()) : "";
}

Metadata metadata_of(VariantView action) {
  const std::string_view format = text_or_empty(action.get("format").get("provider"));
  if (!format.empty() && !equals_ignoring_case(format, "parquet"))
    throw errors::unsupported(fmt::format("a Delta table of '{}' files", abbreviate(format)));
  Metadata metadata{.schema = std::string(text_or_empty(action.get("schemaString")))};
  for (const VariantView name : member_of_kind(action, "partitionColumns", VariantTag::Array).elements())
    metadata.partition_columns.emplace_back(text_or_empty(name));
  const VariantView configuration = member_of_kind(action, "configuration", VariantTag::Object);
  const std::string mode =
      ascii_lower(text_or_empty(member_of_kind(configuration, "delta.columnMapping.mode", VariantTag::String)));
  if (mode != "none") metadata.column_mapping = mode;
  return metadata;
}

}  // namespace

bool FileFate::ends(const std::string& vector_id) const {
  return was_added || std::ranges::contains(removed_vectors, vector_id);
}

void Replay::apply(std::string_view kind, VariantView action) {
  if (kind == "metaData") metadata = metadata_of(action);
  if (kind == "protocol") protocol = action.bytes();
  if (kind != "add" && kind != "remove") return;
  const std::string path = required_text(action, "path");
  const std::optional<std::string> key = key_of_path(path, root, store);
  FileFate& fate = files[key.value_or(path)];
  const VariantView descriptor = member_of_kind(action, "deletionVector", VariantTag::Object);
  std::string vector_id = DeletionVector::id_of(descriptor);
  if (kind == "add") {
    AddedFile file{.statistics = statistics_of(action), .is_outside = !key};
    const VariantView values = member_of_kind(action, "partitionValues", VariantTag::Object);
    if (!is_absent(values)) file.partition_values = values.bytes();
    if (!vector_id.empty()) file.vector = DeletionVector::of_action(descriptor, root, store);
    fate = {.live = std::move(file), .was_added = true};
  } else if (!fate.was_added) {
    fate.removed_vectors.push_back(std::move(vector_id));
  } else if (fate.live && (fate.live->vector ? fate.live->vector->id : "") == vector_id) {
    fate.live.reset();
  }
}

void Replay::require_known_protocol() const {
  if (protocol.empty()) return;
  const VariantView action(protocol);
  const std::uint64_t version = required_count(action, "minReaderVersion");
  if (version > kLatestReaderVersion) throw errors::unsupported(fmt::format("Delta reader version {}", version));
  for (const VariantView feature : member_of_kind(action, "readerFeatures", VariantTag::Array).elements()) {
    if (!std::ranges::contains(kReaderFeatures, text_or_empty(feature)))
      throw errors::unsupported(fmt::format("the Delta reader feature '{}'", abbreviate(text_or_empty(feature))));
  }
}

}  // namespace tarn::delta
