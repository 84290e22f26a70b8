#include "storage/azure/plugin/attempt.h"

#include <azure/core/credentials/credentials.hpp>
#include <azure/storage/common/storage_exception.hpp>

#include <algorithm>
#include <array>

namespace tarn::azure {
namespace {

using Cause = CloudFailure::Cause;

const Azure::Core::Context::Key kAttemptKey;

constexpr auto kCauseOfCode = std::to_array<std::pair<std::string_view, Cause>>({
    {"BlobNotFound", Cause::NoSuchObject},
    {"MessageNotFound", Cause::NoSuchObject},
    {"PopReceiptMismatch", Cause::NoSuchObject},
    {"ContainerNotFound", Cause::NoSuchPlace},
    {"ContainerBeingDeleted", Cause::NoSuchPlace},
    {"QueueNotFound", Cause::NoSuchPlace},
    {"QueueBeingDeleted", Cause::NoSuchPlace},
    {"ConditionNotMet", Cause::ConditionFailed},
    {"BlobAlreadyExists", Cause::ConditionFailed},
    {"InvalidRange", Cause::ConditionFailed},  // a shorter version is there
    {"AuthenticationFailed", Cause::WrongCredentials},
    {"InvalidAuthenticationInfo", Cause::WrongCredentials},
    {"PublicAccessNotPermitted", Cause::Denied},
    {"ResourceNotFound", Cause::Denied},  // what a private container says to a stranger
});

Cause cause_of(int status, std::string_view code) {
  // The SDK also refuses a success that has the wrong number.
  if (status < 300 || is_passing_http_status(status)) return Cause::Passing;
  const auto* known = std::ranges::find(kCauseOfCode, code, &decltype(kCauseOfCode)::value_type::first);
  if (known != kCauseOfCode.end()) return known->second;
  return status == 401 || status == 403 ? Cause::Denied : Cause::Other;
}

CloudFailure service_failure(const Azure::Storage::StorageException& error) {
  const int status = static_cast<int>(error.StatusCode);
  std::string text = "HTTP " + std::to_string(status);
  // Without a code it is some proxy's page, which may repeat the URL and its token.
  if (!error.ErrorCode.empty()) {
    text += " " + error.ErrorCode;
    if (!error.Message.empty()) text += ": " + error.Message.substr(0, error.Message.find('\n'));
  }
  return {cause_of(status, error.ErrorCode), text};
}

CloudFailure login_failure(std::string text, std::optional<int> status) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  Cause cause = Cause::Other;
  if (status) cause = *status < 300 || is_passing_http_status(*status) ? Cause::Passing : Cause::WrongCredentials;
  return {cause, "no token from Microsoft Entra ID: " + text.substr(0, 600)};
}

}  // namespace

void Attempt::run(const std::function<void(const Azure::Core::Context&)>& call) {
  try {
    call(Azure::Core::Context().WithValue(kAttemptKey, this));
  } catch (const CloudFailure&) {
    throw;
  } catch (const Azure::Storage::StorageException& error) {
    throw service_failure(error);
  } catch (const Azure::Core::Credentials::AuthenticationException& error) {
    throw login_failure(error.what(), status);
  } catch (const std::exception& error) {
    throw status ? garbled(error.what()) : CloudFailure(Cause::Other, error.what());
  }
}

Attempt& Attempt::of(const Azure::Core::Context& context) {
  Attempt* attempt = nullptr;
  if (!context.TryGetValue(kAttemptKey, attempt)) throw CloudFailure(Cause::Other, "a request outside an attempt");
  return *attempt;
}

CloudFailure garbled(const std::string& what) { return {Cause::Passing, "a garbled reply: " + what}; }

}  // namespace tarn::azure
