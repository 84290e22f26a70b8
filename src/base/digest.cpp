// The part of binary_text.h that OpenSSL provides: digests and random identifiers.
#include "base/digest.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>

#include "base/binary_text.h"
#include "base/error.h"

namespace tarn {
namespace {

void check(int openssl_status) {
  if (openssl_status != 1) throw errors::internal("a call to OpenSSL failed");
}

// Fetched once: OpenSSL would otherwise search its providers, under a lock, for every value.
const EVP_MD* algorithm_of(DigestKind kind) {
  const auto fetch = [](const char* name) { return EVP_MD_fetch(nullptr, name, nullptr); };
  static const std::array algorithms = {fetch("MD5"),    fetch("SHA1"),   fetch("SHA224"),
                                        fetch("SHA256"), fetch("SHA384"), fetch("SHA512")};
  return algorithms.at(static_cast<std::size_t>(kind));
}

}  // namespace

struct Digest::State {
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), &EVP_MD_CTX_free};
};

Digest::Digest(DigestKind kind) : state_(std::make_unique<State>()) {
  if (!state_->context) throw std::bad_alloc();
  check(EVP_DigestInit_ex(state_->context.get(), algorithm_of(kind), nullptr));
}

Digest::~Digest() = default;

void Digest::update(std::string_view bytes) {
  check(EVP_DigestUpdate(state_->context.get(), bytes.data(), bytes.size()));
}

std::string Digest::finish() {
  unsigned char bytes[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  check(EVP_DigestFinal_ex(state_->context.get(), bytes, &size));
  return {bytes, bytes + size};
}

std::string digest_of(std::string_view bytes, DigestKind kind) {
  Digest digest(kind);
  digest.update(bytes);
  return digest.finish();
}

std::string random_uuid() {
  unsigned char bytes[16];
  check(RAND_bytes(bytes, sizeof bytes));
  bytes[6] = (bytes[6] & 0x0F) | 0x40;  // the version
  bytes[8] = (bytes[8] & 0x3F) | 0x80;  // the variant
  return uuid_text({reinterpret_cast<const char*>(bytes), sizeof bytes});
}

std::string uuid_text(std::string_view bytes) {
  std::string text = to_hex(bytes);
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

}  // namespace tarn
