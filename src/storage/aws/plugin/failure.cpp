#include "storage/aws/plugin/failure.h"

#include <map>

namespace tarn::aws {
namespace {

Cause cause_of(const SdkError& error) {
  using enum CloudFailure::Cause;
  static const auto& by_code = *new std::map<std::string_view, Cause>{
      {"NoSuchKey", NoSuchObject},
      {"NoSuchBucket", NoSuchPlace},
      {"QueueDoesNotExist", NoSuchPlace},
      {"AWS.SimpleQueueService.NonExistentQueue", NoSuchPlace},
      {"PreconditionFailed", ConditionFailed},
      {"InvalidRange", ConditionFailed},  // the version that was asked for has that range
      {"AuthorizationHeaderMalformed", WrongCredentials},
      {"ExpiredToken", WrongCredentials},
      {"ExpiredTokenException", WrongCredentials},
      {"IncompleteSignature", WrongCredentials},
      {"InvalidAccessKeyId", WrongCredentials},
      {"InvalidClientTokenId", WrongCredentials},
      {"InvalidIdentityToken", WrongCredentials},
      {"InvalidSecurity", WrongCredentials},
      {"InvalidSignatureException", WrongCredentials},
      {"InvalidToken", WrongCredentials},
      {"InvalidTokenId", WrongCredentials},
      {"SignatureDoesNotMatch", WrongCredentials},
      {"TokenRefreshRequired", WrongCredentials},
      {"UnrecognizedClientException", WrongCredentials},
      {"AccessDenied", Denied},
      {"AccessDeniedException", Denied},
      {"BadDigest", Passing},
      {"IDPCommunicationError", Passing},
      {"IncompleteBody", Passing},
      {"OperationAborted", Passing},
      {"RequestThrottled", Passing},
      {"RequestTimeout", Passing},
      {"RequestTimeTooSkewed", Passing},  // the SDK now signs with the service's time
      {"Throttling", Passing},
      {"ThrottlingException", Passing},
      {"XAmzContentSHA256Mismatch", Passing},
      {"Xml Parse Error", Passing},
      {"Json Parser Error", Passing},
  };
  if (const auto known = by_code.find(error.GetExceptionName()); known != by_code.end()) return known->second;
  const int status = status_of(error);
  // No status is left of a broken transfer, nor of an error that S3 reports after it has sent a 200.
  if (status <= 0 && (error.ShouldRetry() || error.GetErrorType() == Aws::Client::CoreErrors::INTERNAL_FAILURE))
    return Passing;
  if (error.GetErrorType() == Aws::Client::CoreErrors::NETWORK_CONNECTION ||
      error.GetErrorType() == Aws::Client::CoreErrors::USER_CANCELLED)
    return Passing;
  if (status == 401) return WrongCredentials;
  if (status == 403) return Denied;
  if (status == 404 && error.GetExceptionName().empty()) return Passing;  // it was cut before saying what is missing
  if (status == 412) return ConditionFailed;
  return status == 200 || is_passing_http_status(status) ? Passing : Other;
}

std::string message_of(const SdkError& error, const Aws::Auth::AWSCredentials& used) {
  std::string message = error.GetMessage();
  const std::string sdk_preamble = "Unable to parse ExceptionName: " + error.GetExceptionName() + " Message: ";
  if (message.starts_with(sdk_preamble)) message.erase(0, sdk_preamble.size());
  for (const std::string& secret : {used.GetSessionToken(), used.GetAWSSecretKey()}) {
    if (!secret.empty()) Aws::Utils::StringUtils::Replace(message, secret.c_str(), "***");
  }
  // What follows may be the request's headers.
  message.resize(std::min({message.size(), message.find('\n'), message.find("Signature="), std::size_t{500}}));
  return message;
}

}  // namespace

CloudFailure failure_of(const SdkError& error, const Aws::Auth::AWSCredentials& used) {
  std::string code = error.GetExceptionName();
  if (code.empty() && status_of(error) > 0) code = "HTTP " + std::to_string(status_of(error));
  const std::string message = message_of(error, used);
  return {cause_of(error), code + (code.empty() || message.empty() ? "" : ": ") + message};
}

}  // namespace tarn::aws
