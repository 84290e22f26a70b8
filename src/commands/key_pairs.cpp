#include "commands/key_pairs.h"

#include <fmt/format.h>
#include <jwt-cpp/traits/nlohmann-json/defaults.h>
#include <openssl/err.h>
#include <openssl/x509.h>

#include <algorithm>

#include "base/binary_text.h"
#include "base/calendar.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"

namespace tarn {
namespace {

constexpr std::string_view kPemStart = "-----BEGIN PUBLIC KEY-----";
constexpr std::string_view kPemEnd = "-----END PUBLIC KEY-----";
constexpr int kLeastKeyBits = 2048;
// The Node.js driver counts milliseconds. As those, this is in 1973; as seconds, in the year 5138.
constexpr double kLeastMilliseconds = 1e11;
constexpr std::size_t kMostTokenBytes = 8192;
constexpr double kLongestLifeSeconds = 3600;
constexpr double kClockSkewSeconds = 60;

SqlError invalid_key(std::string_view reason) {
  return {{3065, "42601"}, fmt::format("Invalid public key: {}.", reason)};
}

SqlError invalid_web_token(std::string_view reason) {
  return {{390144, "08004"}, fmt::format("JWT token is invalid: {}.", reason)};
}

struct WebToken {
  std::string algorithm;
  std::string issuer;
  std::string subject;
  double issued_at = 0;  // these three in seconds since 1970
  double not_before = 0;
  double expires_at = 0;
  std::string signed_text;
  std::string signature;
};

WebToken decode(std::string_view text) {
  if (text.size() > kMostTokenBytes) throw invalid_web_token("it is too long");
  try {
    const auto token = jwt::decode(std::string(text));
    const auto seconds = [&](const char* claim) {
      const auto count = token.get_payload_claim(claim).to_json().get<double>();
      return count < kLeastMilliseconds ? count : count / 1000;
    };
    return {token.get_algorithm(),
            token.get_issuer(),
            token.get_subject(),
            seconds("iat"),
            token.has_not_before() ? seconds("nbf") : 0,
            seconds("exp"),
            token.get_header_base64() + "." + token.get_payload_base64(),
            token.get_signature()};
  } catch (const std::exception&) {
    throw invalid_web_token("it is malformed, or lacks one of iss, sub, iat and exp");
  }
}

void require_current(const WebToken& token, std::int64_t now_nanos) {
  const double now = static_cast<double>(now_nanos) / kNanosPerSecond;
  if (std::max(token.issued_at, token.not_before) > now + kClockSkewSeconds) {
    throw invalid_web_token("it is not valid yet; check the client's clock");
  }
  if (std::min(token.expires_at, token.issued_at + kLongestLifeSeconds) <= now)
    throw invalid_web_token("it has expired");
}

bool is_signed_with(const WebToken& token, const std::string& key) {
  std::error_code error;
  jwt::algorithm::rs256(fmt::format("{}\n{}\n{}\n", kPemStart, key, kPemEnd))
      .verify(token.signed_text, token.signature, error);
  ERR_clear_error();  // or this thread's next TLS call would take the failure for its own
  return !error;
}

}  // namespace

std::string read_public_key(std::string_view text) {
  text = trim_spaces(text);
  if (text.starts_with(kPemStart)) text.remove_prefix(kPemStart.size());
  if (text.ends_with(kPemEnd)) text.remove_suffix(kPemEnd.size());
  std::string base64(text);
  std::erase_if(base64, is_space);
  const std::string der = from_base64(base64).value_or("");
  const auto* start = reinterpret_cast<const unsigned char*>(der.data());
  const unsigned char* end = start;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      d2i_PUBKEY(nullptr, &end, static_cast<long>(der.size())), EVP_PKEY_free);
  ERR_clear_error();
  if (!key || end != start + der.size()) throw invalid_key("expected what `openssl rsa -pubout` writes");
  if (EVP_PKEY_get_base_id(key.get()) != EVP_PKEY_RSA) throw invalid_key("it is not an RSA key");
  if (EVP_PKEY_get_bits(key.get()) < kLeastKeyBits) {
    throw invalid_key(fmt::format("it has fewer than {} bits", kLeastKeyBits));
  }
  return to_base64(der);
}

std::string fingerprint_of(const std::string& key) {
  return "SHA256:" + to_base64(digest_of(from_base64(key).value_or(""), DigestKind::Sha256));
}

void verify_web_token(std::string_view text, std::int64_t now_nanos,
                      const std::function<std::vector<std::string>(std::string_view login_name)>& keys_of) {
  const WebToken token = decode(text);
  if (token.algorithm != "RS256") throw invalid_web_token("its algorithm must be RS256");
  const std::size_t end_of_account = token.subject.find('.');
  if (end_of_account == std::string::npos || !token.issuer.starts_with(token.subject + ".SHA256:")) {
    throw invalid_web_token("sub must be ACCOUNT.USER, and iss must be ACCOUNT.USER.SHA256:fingerprint");
  }
  require_current(token, now_nanos);
  for (const std::string& key : keys_of(token.subject.substr(end_of_account + 1))) {
    if (token.issuer == token.subject + "." + fingerprint_of(key) && is_signed_with(token, key)) return;
  }
  throw invalid_web_token("it was not signed with a key of that user");
}

}  // namespace tarn
