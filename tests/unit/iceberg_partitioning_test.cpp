// The expected values are those of the Iceberg specification: its examples of transforms, and Appendices B and D.
#include <gtest/gtest.h>

#include <random>

#include "iceberg/partitioning.h"
#include "iceberg/table_files.h"
#include "iceberg/urls.h"
#include "iceberg/values.h"

namespace tarn::iceberg {
namespace {

Value transformed(std::string_view transform, std::string_view type, const Value& stored) {
  return Transform::parse(transform).apply(stored, Field::of_type(type));
}

std::int64_t transformed(std::string_view transform, std::string_view type, std::int64_t stored) {
  return static_cast<std::int64_t>(transformed(transform, type, Value::of_integer(stored)).as_integer());
}

TEST(IcebergTransforms, hash_as_the_specification_does) {
  constexpr std::int64_t kMicros = 1'510'871'468'000'000;  // 2017-11-16T22:31:08
  const std::vector<std::tuple<std::string, Value, std::int32_t>> cases = {
      {"int", Value::of_integer(34), 2017239379},
      {"long", Value::of_integer(34), 2017239379},
      {"decimal(9, 2)", Value::of_integer(1420), -500754589},
      {"date", Value::of_integer(17486), -653330422},
      {"time", Value::of_integer(81'068'000'000), -662762989},
      {"timestamp", Value::of_integer(kMicros), -2047944441},
      {"timestamptz", Value::of_integer(kMicros + 1), -1207196810},
      {"timestamp_ns", Value::of_integer(kMicros * 1000 + 1001), -1207196810},
      {"string", Value::of_bytes("iceberg"), 1210000089},
      {"uuid", Value::of_bytes(uuid_bytes("f79c3e09-677c-4bbd-a479-3f349cb785e7").value_or("")), 1488055340},
      {"binary", Value::of_bytes(std::string("\0\1\2\3", 4)), -188683207},
  };
  for (const auto& [type, value, hash] : cases)
    EXPECT_EQ(transformed("bucket[2147483647]", type, value), Value::of_integer(hash & INT32_MAX)) << type;
}

TEST(IcebergTransforms, round_down) {
  EXPECT_EQ(transformed("truncate[10]", "int", 1), 0);
  EXPECT_EQ(transformed("truncate[10]", "long", -1), -10);
  EXPECT_EQ(transformed("truncate[50]", "decimal(9, 2)", 1065), 1050);
  EXPECT_EQ(transformed("truncate[3]", "string", Value::of_bytes("ïceberg")), Value::of_bytes("ïce"));
  for (const char* period : {"year", "month", "day", "hour"}) {
    EXPECT_EQ(transformed(period, "timestamp", -1), -1) << period;
    EXPECT_EQ(transformed(period, "timestamp", 0), 0) << period;
  }
  EXPECT_EQ(transformed("month", "date", 17486), 47 * 12 + 10);
}

TEST(IcebergBounds, are_laid_out_as_the_specification_says) {
  EXPECT_EQ(encode_bound(Value::of_integer(-2), Field::of_type("int")), "\xFE\xFF\xFF\xFF");
  EXPECT_EQ(encode_bound(Value::of_integer(128), Field::of_type("decimal(9, 2)")), std::string("\0\x80", 2));
  EXPECT_EQ(encode_bound(Value::of_integer(-128), Field::of_type("decimal(9, 2)")), "\x80");
  // As written before a promotion.
  EXPECT_EQ(decode_bound("\xFE\xFF\xFF\xFF", Field::of_type("long")), Value::of_integer(-2));
  EXPECT_EQ(decode_bound(std::string("\0\0\xC0\x3F", 4), Field::of_type("double")), Value::of_double(1.5));
  EXPECT_TRUE(decode_bound("abc", Field::of_type("long")).is_null());
}

Value random_stored(const Field& field, std::mt19937_64& random) {
  if (field.sql_type.physical() == Physical::Bytes) {
    constexpr std::array kLetters = {"a", "b", "é", "\xF4\x8F\xBF\xBF"};
    std::string text;
    for (std::uint64_t count = random() % 5; count > 0; --count) text += kLetters[random() % kLetters.size()];
    return Value::of_bytes(text);
  }
  const int bits = field.kind == Kind::Date ? 20 : field.kind == Kind::Int ? 32 : field.is_timestamp() ? 56 : 64;
  const std::int64_t number = static_cast<std::int64_t>(random()) >> (64 - bits);
  const std::int64_t edge = (number < 0 ? INT64_MIN : INT64_MAX) >> (64 - bits);
  return Value::of_integer(random() % 4 == 0 ? edge : number >> (random() % bits));
}

TEST(IcebergPruning, never_rules_out_the_partition_that_holds_a_value) {
  using enum RangeFilter::Kind;
  std::mt19937_64 random(7);
  for (const char* type : {"int", "long", "decimal(20, 2)", "date", "timestamp", "timestamp_ns", "string", "binary"}) {
    for (const char* name : {"identity", "bucket[5]", "truncate[1]", "truncate[3]", "year", "month", "day", "hour"}) {
      const Field field = Field::of_type(type, 1, "c");
      const Transform transform = Transform::parse(name);
      for (int round = 0; round < 300 && transform.accepts(field); ++round) {
        const Value stored = random_stored(field, random);
        const Value result = transform.apply(stored, field);
        for (const RangeFilter::Kind kind : {Equal, LessOrEqual, GreaterOrEqual}) {
          const RangeFilter test{kind, {}, "c", field.sql_type, {to_sql(stored, field)}};
          ASSERT_TRUE(test.may_match(transform.source_range(result, result, field), field.sql_type))
              << type << " " << name << ", round " << round;
        }
      }
    }
  }
}

TEST(IcebergPaths, have_one_spelling_for_each_place) {
  EXPECT_EQ(standard_url("s3a://b/t"), "s3://b/t");
  EXPECT_EQ(standard_url("file:/a//b"), "file:///a/b");
  EXPECT_EQ(standard_url("wasbs://c@acme.blob.core.windows.net/t"), "abfss://c@acme.dfs.core.windows.net/t");
  EXPECT_EQ(stage_url("abfss://c@acme.dfs.core.windows.net/t"), "azure://acme.blob.core.windows.net/c/t");
}

}  // namespace
}  // namespace tarn::iceberg
