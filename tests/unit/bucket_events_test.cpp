// The messages have the shapes that the manuals of S3, SNS, EventBridge, Event Grid and Cloud Storage give.
#include "services/bucket_events.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/binary_text.h"
#include "base/json_text.h"
#include "base/text.h"
#include "support/dice.h"

namespace tarn::services {
namespace {

constexpr std::int64_t kSentNanos = 42;
constexpr std::int64_t kEventNanos = 1'714'557'600'250'000'000;  // date -u -d 2024-05-01T10:00:00.250Z +%s%N

std::string as_json(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

std::string s3_message(std::string_view escaped_key) {
  return fmt::format(R"({{"Records":[{{"eventTime":"2024-05-01T10:00:00.250Z","eventName":"ObjectCreated:Put",)"
                     R"("s3":{{"bucket":{{"name":"lake"}},"object":{{"key":{},"size":3}}}}}}]}})",
                     as_json(escaped_key));
}

std::string in_sns_envelope(std::string_view message) {
  return fmt::format(R"({{"Type":"Notification","TopicArn":"arn:aws:sns:x:1:t","Message":{}}})", as_json(message));
}

std::string grid_message(std::string_view type, const std::string& key, std::string_view data = "{}",
                         bool is_cloud_event = false) {
  return fmt::format(R"({{"subject":{},"{}":"Microsoft.Storage.{}","{}":"2024-05-01T10:00:00.2500000Z","data":{}}})",
                     as_json("/blobServices/default/containers/lake/blobs/" + key),
                     is_cloud_event ? "type" : "eventType", type, is_cloud_event ? "time" : "eventTime", data);
}

BucketEvents events_in(Cloud cloud, std::string body, std::map<std::string, std::string> attributes = {}) {
  return read_bucket_events(cloud, {std::move(body), std::move(attributes), kSentNanos});
}

std::vector<Hint> hints_at(const std::vector<std::string>& keys, bool is_prefix = false) {
  std::vector<Hint> hints;
  hints.reserve(keys.size());
  for (const std::string& key : keys) hints.push_back({"lake", key, is_prefix, kEventNanos});
  return hints;
}

TEST(BucketEvents, s3_keys_are_escaped_as_in_a_form) {
  EXPECT_EQ(events_in(Cloud::Aws, s3_message("in/red+flower%2B%25.jpg")).hints, hints_at({"in/red flower+%.jpg"}));
  EXPECT_EQ(events_in(Cloud::Aws, in_sns_envelope(s3_message("in%2F%C3%A9"))).hints, hints_at({"in/é"}));
}

TEST(BucketEvents, a_key_from_event_bridge_is_read_both_ways) {
  const std::string message = R"({"source":"aws.s3","detail-type":"Object Created","time":"2024-05-01T10:00:00.250Z",
      "detail":{"bucket":{"name":"lake"},"object":{"key":"a+b"}}})";
  EXPECT_EQ(events_in(Cloud::Aws, message).hints, hints_at({"a+b", "a b"}));
}

TEST(BucketEvents, messages_about_no_file_are_not_malformed) {
  const std::string test = R"({"Service":"Amazon S3","Event":"s3:TestEvent","Bucket":"lake"})";
  for (const BucketEvents& events :
       {events_in(Cloud::Aws, test), events_in(Cloud::Aws, in_sns_envelope(test)),
        events_in(Cloud::Aws, R"({"Type":"SubscriptionConfirmation","Message":"You have chosen"})"),
        events_in(Cloud::Azure, R"({"eventType":"Microsoft.Storage.LifecyclePolicyCompleted","subject":"x"})")}) {
    EXPECT_TRUE(events.hints.empty());
    EXPECT_EQ(events.fault, std::nullopt);
  }
}

TEST(BucketEvents, a_rename_names_both_places_and_a_directory_is_a_prefix) {
  const std::string data = R"({"sourceUrl":"https://acme.dfs.core.windows.net/lake/old"})";
  EXPECT_EQ(events_in(Cloud::Azure, grid_message("BlobRenamed", "new", data)).hints, hints_at({"new", "old"}));
  EXPECT_EQ(events_in(Cloud::Azure, grid_message("DirectoryRenamed", "new", data)).hints,
            hints_at({"new/", "old/"}, true));
  EXPECT_EQ(events_in(Cloud::Azure, grid_message("DirectoryDeleted", "a/b")).hints, hints_at({"a/b/"}, true));
}

TEST(BucketEvents, a_payload_of_pub_sub_does_without_attributes) {
  EXPECT_EQ(events_in(Cloud::Google, R"({"kind":"storage#object","bucket":"lake","name":"a+b"})").hints,
            (std::vector<Hint>{{"lake", "a+b", false, kSentNanos}}));
}

TEST(BucketEvents, a_bad_record_does_not_hide_a_good_one) {
  std::string message = s3_message("good");
  message.insert(message.find('[') + 1, R"({"s3":{"bucket":{"name":"lake"},"object":{"key":"%FF"}}},)");
  const BucketEvents events = events_in(Cloud::Aws, message);
  EXPECT_EQ(events.hints, hints_at({"good"}));
  EXPECT_EQ(events.fault, "it does not name a bucket and a valid key");
}

TEST(BucketEvents, what_is_no_event_is_malformed) {
  for (const Cloud cloud : {Cloud::Aws, Cloud::Azure, Cloud::Google}) {
    for (const std::string& body : std::vector<std::string>{"", "hello", "{}", "7", "\xff", R"({"Records":3})",
                                                            std::string(5000, '['), s3_message("a%00b")}) {
      const BucketEvents events = events_in(cloud, body);
      EXPECT_TRUE(events.fault && events.hints.empty()) << body;
    }
  }
}

// As the S3 manual describes it.
std::string form_escaped(std::string_view key) {
  std::string escaped;
  for (const unsigned char c : key) {
    escaped += c == ' ' ? "+" : std::isalnum(c) != 0 || c == '/' ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return escaped;
}

std::string awkward_key(test::Dice& dice) {
  std::string key;
  for (std::size_t count = dice.between(1, 8); count > 0; --count)
    key += dice.one_of({"a", " ", "+", "%", "%41", "/", "é", "日", "\"", "\\", "?", "#", "/blobs/", "/containers/"});
  return key;
}

TEST(BucketEvents, any_key_survives_every_form) {
  test::Dice dice(1);
  for (int round = 0; round < 500; ++round) {
    const std::string key = awkward_key(dice);
    const std::string grid = grid_message("BlobCreated", key, "{}", dice.one_in(2));
    for (const BucketEvents& events :
         {events_in(Cloud::Aws, s3_message(form_escaped(key))),
          events_in(Cloud::Aws, in_sns_envelope(s3_message(form_escaped(key)))), events_in(Cloud::Azure, grid),
          events_in(Cloud::Azure, to_base64(grid)), events_in(Cloud::Azure, "[" + grid + "]"),
          events_in(Cloud::Google, "",
                    {{"bucketId", "lake"}, {"objectId", key}, {"eventTime", "2024-05-01T10:00:00.250000Z"}})}) {
      ASSERT_EQ(events.hints, hints_at({key})) << key;
      ASSERT_EQ(events.fault, std::nullopt) << key;
    }
  }
}

TEST(BucketEvents, a_damaged_message_gives_only_usable_hints) {
  test::Dice dice(2);
  for (int round = 0; round < 5000; ++round) {
    const std::string key = awkward_key(dice);
    std::string body = dice.among({s3_message(form_escaped(key)), in_sns_envelope(s3_message(form_escaped(key))),
                                   grid_message("BlobRenamed", key, R"({"sourceUrl":"https://a/lake/%41"})")});
    for (std::size_t count = dice.between(1, 3); count > 0; --count)
      body.replace(dice.below(body.size()), dice.below(4),
                   dice.one_in(2) ? dice.bytes(1) : dice.one_of({"%", "9", "\""}));
    for (const Cloud cloud : {Cloud::Aws, Cloud::Azure, Cloud::Google}) {
      for (const Hint& hint : events_in(cloud, body).hints) {
        ASSERT_FALSE(hint.bucket.empty() || hint.key.empty() || hint.key.contains('\0') ||
                     find_invalid_utf8(hint.key) || hint.nanos <= 0)
            << body;
      }
    }
  }
}

}  // namespace
}  // namespace tarn::services
