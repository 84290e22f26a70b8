// The bytes are written by hand from Parquet's VariantEncoding.md.
#include "formats/parquet_variant.h"

#include <gtest/gtest.h>

#include "base/binary_text.h"
#include "base/json_text.h"
#include "support/dice.h"

namespace tarn::test {
namespace {

constexpr std::string_view kKeysAB = "01020001026162";
// {"b": [true, "hi"], "a": -2}, with the values in another order than the keys.
constexpr std::string_view kNestedValue =
    "0202000109000b"
    "0302000104"
    "04"
    "096869"
    "0cfe";

std::string variant_as_json(std::string_view metadata, std::string_view value) {
  VariantBuilder out;
  append_parquet_variant(metadata, value, out);
  return format_json(out.view(), JsonStyle::Standard, {});
}

std::string variant_of_hex(std::string_view value) { return variant_as_json(*from_hex(kKeysAB), *from_hex(value)); }

TEST(ParquetVariant, reads_each_kind_of_value) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"00", "null"},
      {"08", "false"},
      {"10feff", "-2"},
      {"180000000000000080", "-9223372036854775808"},
      {"2002d2040000", "12.34"},
      {"2801ffffffffffffffffffffffffffffffff", "-0.1"},
      {"2c01000000", R"("1970-01-02")"},
      {"4002000000c3a9", R"("é")"},
      {"50000102030405060708090a0b0c0d0e0f", R"("00010203-0405-0607-0809-0a0b0c0d0e0f")"},
      {kNestedValue, R"({"a":-2,"b":[true,"hi"]})"},
  };
  for (const auto& [bytes, json] : cases) EXPECT_EQ(variant_of_hex(bytes), json) << bytes;
}

TEST(ParquetVariant, refuses_what_is_cut_short_or_unknown) {
  for (std::size_t size = 0; size < kNestedValue.size(); size += 2)
    EXPECT_THROW(variant_of_hex(kNestedValue.substr(0, size)), SqlError) << size;
  for (const std::string_view bytes : {"fc", "05ff", "020102000100", "2cffffff7f"})
    EXPECT_THROW(variant_of_hex(bytes), SqlError) << bytes;
}

TEST(ParquetVariant, gives_valid_json_or_an_error_for_any_bytes) {
  Dice dice(6);
  for (int round = 0; round < 20'000; ++round) {
    std::string metadata = *from_hex(kKeysAB);
    std::string value = *from_hex(kNestedValue) + dice.bytes(dice.below(12));
    std::string& spoiled = dice.one_in(4) ? metadata : value;
    spoiled[dice.below(spoiled.size())] = dice.bytes(1)[0];
    try {
      VariantBuilder again;
      ASSERT_FALSE(parse_json(variant_as_json(metadata, value), {}, again)) << to_hex(value);
    } catch (const SqlError& error) {
      ASSERT_NE(error.kind(), errors::kInternal);
    }
  }
}

}  // namespace
}  // namespace tarn::test
