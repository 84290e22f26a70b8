#include "base/binary_text.h"

#include <gtest/gtest.h>

#include "base/digest.h"

namespace tarn {
namespace {

TEST(BinaryText, hex) {
  EXPECT_EQ(to_hex("\x01\xAB"), "01ab");
  EXPECT_EQ(format_binary("\x01\xAB", BinaryFormat::Hex), "01AB");
  EXPECT_EQ(from_hex("01aB"), "\x01\xAB");
  for (const char* text : {"a", "0g", "0x01", "é"}) EXPECT_FALSE(from_hex(text)) << text;
}

TEST(BinaryText, base64_matches_rfc_4648) {
  const std::pair<const char*, const char*> cases[] = {{"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}};
  for (const auto& [bytes, text] : cases) {
    EXPECT_EQ(to_base64(bytes), text);
    EXPECT_EQ(from_base64(text), bytes);
  }
  EXPECT_EQ(from_base64("Zm9v\nYmFy"), "foobar");
  for (const char* text : {"Z", "Zg=*", "Zg==Zg=="}) EXPECT_FALSE(from_base64(text)) << text;
}

TEST(BinaryText, formats) {
  EXPECT_EQ(parse_binary_format("utf-8"), BinaryFormat::Utf8);
  EXPECT_FALSE(parse_binary_format("octal"));
  EXPECT_EQ(format_binary("é", BinaryFormat::Utf8), "é");
  EXPECT_FALSE(format_binary("\xFF", BinaryFormat::Utf8));
}

TEST(BinaryText, digests_match_the_published_vectors) {
  const std::tuple<DigestKind, std::size_t, const char*> cases[] = {
      {DigestKind::Md5, 16, "900150983cd24fb0"},    {DigestKind::Sha1, 20, "a9993e364706816a"},
      {DigestKind::Sha224, 28, "23097d223405d822"}, {DigestKind::Sha256, 32, "ba7816bf8f01cfea"},
      {DigestKind::Sha384, 48, "cb00753f45a35e8b"}, {DigestKind::Sha512, 64, "ddaf35a193617aba"}};
  for (const auto& [kind, size, start] : cases) {
    const std::string whole = digest_of("abc", kind);
    EXPECT_EQ(whole.size(), size);
    EXPECT_EQ(to_hex(whole.substr(0, 8)), start);
    Digest in_parts(kind);
    in_parts.update("a");
    in_parts.update("bc");
    EXPECT_EQ(in_parts.finish(), whole);
  }
}

TEST(BinaryText, uuids_are_version_4) {
  const std::string uuid = random_uuid();
  ASSERT_EQ(uuid.size(), 36U);
  EXPECT_EQ(std::string({uuid[8], uuid[13], uuid[14], uuid[18], uuid[23]}), "--4--");
  EXPECT_TRUE(std::string_view("89ab").contains(uuid[19]));
  EXPECT_NE(uuid, random_uuid());
}

}  // namespace
}  // namespace tarn
