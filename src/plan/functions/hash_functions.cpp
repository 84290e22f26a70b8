// Digests, HASH and UUIDs.
#include <fmt/format.h>

#include "base/binary_text.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/functions/bit_mixing.h"
#include "plan/functions/encoding_functions.h"

namespace tarn::plan {
namespace {

enum class Spelling : std::uint8_t { Hex, Binary };

SqlType digest_type(Spelling spelling, std::uint32_t bytes) {
  return spelling == Spelling::Hex ? SqlType::text(2 * bytes) : SqlType::binary(bytes);
}

std::string spelled_digest(std::string_view message, DigestKind kind, Spelling spelling) {
  std::string digest = digest_of(message, kind);
  return spelling == Spelling::Hex ? to_hex(digest) : digest;
}

FunctionBinder digest(DigestKind kind, std::uint32_t bytes, Spelling spelling) {
  return returns(digest_type(spelling, bytes),
                 [=](std::string_view message) { return spelled_digest(message, kind, spelling); });
}

DigestKind sha2_kind(std::int64_t bits) {
  switch (bits) {
    case 224: return DigestKind::Sha224;
    case 256: return DigestKind::Sha256;
    case 384: return DigestKind::Sha384;
    case 512: return DigestKind::Sha512;
    default: throw errors::invalid_option_value("digest_size", std::to_string(bits), "224, 256, 384 or 512");
  }
}

FunctionBinder sha2(Spelling spelling) {
  return [=](FunctionCall& call) {
    call.default_to(1, number_constant({256, 0}));
    return call.per_row(digest_type(spelling, 64), [=](std::string_view message, std::int64_t bits) {
      return spelled_digest(message, sha2_kind(bits), spelling);
    });
  };
}

// Of at most eight bytes.
std::uint64_t big_endian_number(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

FunctionBinder md5_half(std::size_t offset) {
  return returns(SqlType::number(20, 0), [=](std::string_view message) {
    return big_endian_number(digest_of(message, DigestKind::Md5).substr(offset, 8));
  });
}

std::uint64_t mix_bytes(std::uint64_t state, std::string_view bytes) {
  for (std::size_t i = 0; i < bytes.size(); i += 8) state = mix_bits(state ^ big_endian_number(bytes.substr(i, 8)));
  return mix_bits(state ^ bytes.size());
}

// Hashes sort keys, because values that compare equal have the same one: 10, 10.000 and 10::FLOAT, for example.
ExprPtr bind_hash(FunctionCall& call) {
  Exprs keys;
  for (const ExprPtr& arg : call.args) keys.push_back(sort_key(cast(arg, SqlType::variant(), call.settings())));
  const auto body = [](std::span<const ColumnView> args, std::size_t rows, ColumnWriter& out) {
    for (std::size_t row = 0; row < rows; ++row) {
      std::uint64_t state = 0;
      for (const ColumnView& key : args)
        state = mix_bytes(state, key.is_null(row) ? "" : key.get<std::string_view>(row));
      out.set_integer(row, static_cast<std::int64_t>(state));
    }
  };
  return call.kernel(SqlType::number(19, 0), {.body = body, .can_fail = false}, std::move(keys));
}

// Version 5 of RFC 4122.
std::string named_uuid(std::string_view name_space, std::string_view name) {
  constexpr std::size_t kBytes = 16;
  std::string digits(name_space);
  std::erase(digits, '-');
  const std::optional<std::string> prefix = from_hex(digits);
  if (!prefix || prefix->size() != kBytes) {
    throw SqlError(errors::kInvalidArgument, fmt::format("'{}' is not a valid UUID.", abbreviate(name_space)));
  }
  Digest sha1(DigestKind::Sha1);
  sha1.update(*prefix);
  sha1.update(name);
  std::string bytes = sha1.finish().substr(0, kBytes);
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x50);  // the version
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);  // the variant
  std::string text = to_hex(bytes);
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

ExprPtr bind_uuid_string(FunctionCall& call) {
  constexpr SqlType kUuid = SqlType::text(36);
  if (call.has(1)) {
    return call.per_row(
        kUuid, [](std::string_view name_space, std::string_view name) { return named_uuid(name_space, name); });
  }
  if (call.has(0)) throw call.invalid_types();
  Kernel kernel = row_kernel([] { return random_uuid(); });
  kernel.is_volatile = true;
  return call.kernel(kUuid, std::move(kernel), {});
}

}  // namespace

void add_hash_functions(FunctionRegistry& functions) {
  using enum Arg;
  using enum DigestKind;
  functions.add({.names = {"MD5", "MD5_HEX"}, .arguments = {Bytes}, .bind = digest(Md5, 16, Spelling::Hex)});
  functions.add({.names = {"MD5_BINARY"}, .arguments = {Bytes}, .bind = digest(Md5, 16, Spelling::Binary)});
  functions.add({.names = {"MD5_NUMBER_UPPER64"}, .arguments = {Bytes}, .bind = md5_half(0)});
  functions.add({.names = {"MD5_NUMBER_LOWER64"}, .arguments = {Bytes}, .bind = md5_half(8)});
  functions.add({.names = {"SHA1", "SHA1_HEX"}, .arguments = {Bytes}, .bind = digest(Sha1, 20, Spelling::Hex)});
  functions.add({.names = {"SHA1_BINARY"}, .arguments = {Bytes}, .bind = digest(Sha1, 20, Spelling::Binary)});
  functions.add(
      {.names = {"SHA2", "SHA2_HEX"}, .arguments = {Bytes, Integer}, .optional = 1, .bind = sha2(Spelling::Hex)});
  functions.add(
      {.names = {"SHA2_BINARY"}, .arguments = {Bytes, Integer}, .optional = 1, .bind = sha2(Spelling::Binary)});
  functions.add(
      {.names = {"HASH"}, .arguments = {Any}, .variadic = true, .star = Function::Star::Columns, .bind = bind_hash});
  functions.add({.names = {"UUID_STRING"}, .arguments = {Text, Text}, .optional = 2, .bind = bind_uuid_string});
}

}  // namespace tarn::plan
