#include "services/bucket_events.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/json_text.h"
#include "base/percent_encoding.h"
#include "base/temporal_text.h"
#include "base/text.h"

namespace tarn::services {
namespace {

constexpr std::size_t kLongestKeyBytes = 4096;  // Azure's 1,024 characters; the others allow as many bytes

std::string_view string_in(VariantView value) { return value.tag() == VariantTag::String ? value.text() : ""; }

std::string_view either_member(VariantView object, std::string_view first, std::string_view second) {
  return string_in(object.get(object.get(first).is_sql_null() ? second : first));
}

std::string form_decoded(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return percent_decoded(spaced);
}

// Both parts are empty if the separator is missing.
std::pair<std::string_view, std::string_view> split_at(std::string_view text, std::string_view separator) {
  const std::size_t place = text.find(separator);
  if (place == std::string_view::npos) return {};
  return {text.substr(0, place), text.substr(place + separator.size())};
}

class EventReader {
 public:
  explicit EventReader(std::int64_t sent_nanos) : sent_nanos_(sent_nanos) {}

  void read_s3(std::string_view text, bool may_be_wrapped) {
    VariantBuilder document;
    if (!parse(text, document)) return;
    const VariantView body = document.view();
    const std::string_view sns_type = may_be_wrapped ? string_in(body.get("Type")) : "";
    if (sns_type == "Notification") return read_s3(string_in(body.get("Message")), false);
    if (sns_type.ends_with("Confirmation") || string_in(body.get("Event")) == "s3:TestEvent") return;
    if (string_in(body.get("source")) == "aws.s3") return read_event_bridge(body);
    if (body.get("Records").tag() != VariantTag::Array) return fail("it is not an event of S3");
    for (const VariantView record : body.get("Records").elements()) {
      const VariantView s3 = record.get("s3");
      add(string_in(s3.get("bucket").get("name")), form_decoded(string_in(s3.get("object").get("key"))),
          string_in(record.get("eventTime")));
    }
  }

  void read_azure(std::string_view text) {
    const std::optional<std::string> decoded = from_base64(trim_spaces(text));
    VariantBuilder document;
    if (!parse(decoded ? *decoded : text, document)) return;
    if (document.view().tag() != VariantTag::Array) return read_blob_event(document.view());
    for (const VariantView event : document.view().elements()) read_blob_event(event);
  }

  void read_google(const QueueMessage& message) {
    const auto attribute = [&](const std::string& name) -> std::string_view {
      const auto found = message.attributes.find(name);
      return found != message.attributes.end() ? found->second : std::string_view();
    };
    if (message.attributes.contains("objectId"))
      return add(attribute("bucketId"), attribute("objectId"), attribute("eventTime"));
    VariantBuilder document;
    if (parse(message.body, document))
      add(string_in(document.view().get("bucket")), string_in(document.view().get("name")), "");
  }

  BucketEvents events;

 private:
  void fail(std::string_view fault) { events.fault = fault; }

  bool parse(std::string_view text, VariantBuilder& document) {
    if (!find_invalid_utf8(text) && !parse_json(text, {}, document)) return true;
    fail("it is not JSON");
    return false;
  }

  static bool is_key(std::string_view key) {
    return !key.empty() && key.size() <= kLongestKeyBytes && !key.contains('\0') && !find_invalid_utf8(key);
  }

  void add(std::string_view bucket, std::string_view key, std::string_view time, bool is_folder = false) {
    if (bucket.empty() || !is_key(key)) return fail("it does not name a bucket and a valid key");
    const Int128 nanos = parse_temporal(time, SqlType::timestamp_ltz(), "", Settings()).value_or(0);
    events.hints.push_back({.bucket = std::string(bucket),
                            .key = std::string(key) + (is_folder && !key.ends_with('/') ? "/" : ""),
                            .is_prefix = is_folder,
                            .nanos = nanos > 0 && fits_int64(nanos) ? static_cast<std::int64_t>(nanos) : sent_nanos_});
  }

  // Where a service does not promise to escape a key, both readings are hints: the wrong one costs a request.
  void add_both(std::string_view bucket, std::string_view key, const std::string& decoded, std::string_view time,
                bool is_folder = false) {
    add(bucket, key, time, is_folder);
    if (decoded != key && is_key(decoded)) add(bucket, decoded, time, is_folder);
  }

  void read_event_bridge(VariantView event) {
    const VariantView detail = event.get("detail");
    const std::string_view key = string_in(detail.get("object").get("key"));
    add_both(string_in(detail.get("bucket").get("name")), key, form_decoded(key), string_in(event.get("time")));
  }

  void read_blob_event(VariantView event) {
    const std::string_view type = either_member(event, "eventType", "type");
    if (!type.starts_with("Microsoft.")) return fail("it is not an event of Event Grid");
    const bool is_folder = type.starts_with("Microsoft.Storage.Directory");
    if (!is_folder && !type.starts_with("Microsoft.Storage.Blob")) return;
    if (type == "Microsoft.Storage.BlobInventoryPolicyCompleted") return;
    const std::string_view time = either_member(event, "eventTime", "time");
    const auto [container, key] = split_at(split_at(string_in(event.get("subject")), "/containers/").second, "/blobs/");
    add(container, key, time, is_folder);
    if (!type.ends_with("Renamed")) return;
    // The subject has only the new name.
    const std::string_view host_and_path = split_at(string_in(event.get("data").get("sourceUrl")), "://").second;
    const auto [old_container, old_key] = split_at(split_at(host_and_path, "/").second, "/");
    add_both(old_container, old_key, percent_decoded(old_key), time, is_folder);
  }

  std::int64_t sent_nanos_;
};

}  // namespace

BucketEvents read_bucket_events(Cloud cloud, const QueueMessage& message) {
  EventReader reader(message.sent_nanos);
  switch (cloud) {
    case Cloud::Aws: reader.read_s3(message.body, true); break;
    case Cloud::Azure: reader.read_azure(message.body); break;
    case Cloud::Google: reader.read_google(message); break;
  }
  return std::move(reader.events);
}

}  // namespace tarn::services
