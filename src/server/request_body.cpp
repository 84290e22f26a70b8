#include "server/request_body.h"

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/text.h"
#include "formats/compression.h"
#include "formats/memory_stream.h"

namespace tarn::server {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{16} << 10;

std::string gunzip(std::string_view packed, std::uint64_t most_bytes) try {
  const ByteStreamPtr stream = decompress(std::make_unique<MemoryStream>(packed), Compression::Gzip);
  std::string text;
  std::array<char, kPieceBytes> piece;
  while (const std::size_t count = stream->read_some(piece)) {
    if (text.size() + count > most_bytes) {
      throw HttpError(413, fmt::format("The request is too large once unpacked: the limit is {} bytes.", most_bytes));
    }
    text.append(piece.data(), count);
  }
  return text;
} catch (const SqlError&) {
  throw HttpError(400, "The request's body is not valid gzip.");
}

std::string read_text(HttpRequest& request, std::uint64_t most_bytes) {
  const std::string encoding = ascii_lower(request.header("Content-Encoding"));
  if (!encoding.empty() && encoding != "gzip" && encoding != "identity") {
    throw HttpError(415, fmt::format("Content-Encoding '{}' is not supported; gzip is.", abbreviate(encoding)));
  }
  const std::string text = request.whole_body(most_bytes);
  return encoding == "gzip" && !text.empty() ? gunzip(text, most_bytes) : text;
}

}  // namespace

RequestBody::RequestBody(HttpRequest& request, std::uint64_t most_bytes) {
  const std::string text = read_text(request, most_bytes);
  if (find_invalid_utf8(text)) throw HttpError(400, "The request's body is not valid UTF-8.");
  if (const std::optional<JsonFault> fault = parse_json(text, {}, value_)) {
    if (fault->error.kind() == errors::kLimitExceeded) throw HttpError(400, fault->error.what());
    // The parser's own message may quote the body, and so a password.
    throw HttpError(400, fmt::format("The request's body is not valid JSON, at byte {}.", fault->offset));
  }
  if (!is_null(value_.view()) && value_.view().tag() != VariantTag::Object) {
    throw HttpError(400, "The request's body is not a JSON object.");
  }
}

std::string text_of(VariantView value) {
  if (is_null(value)) return "";
  if (value.tag() == VariantTag::String) return std::string(value.text());
  return format_json(value, JsonStyle::Compact, Settings());
}

std::map<std::string, std::string> parameters_of(VariantView object) {
  std::map<std::string, std::string> parameters;
  for (const auto& [name, value] : object.members()) {
    if (!is_null(value)) parameters[ascii_upper(name)] = text_of(value);
  }
  return parameters;
}

}  // namespace tarn::server
