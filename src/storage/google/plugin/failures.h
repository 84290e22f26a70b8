// Keeps the SDK's ways of failing inside the plugin.
#pragma once

#include "storage/cloud_access.h"

namespace tarn::gcp {

using Cause = CloudFailure::Cause;

// The SDK throws on some malformed replies. What it says then may quote them, so it is not passed on.
template <typename Call>
auto guarded(Call call) {
  try {
    return call();
  } catch (const CloudFailure&) {
    throw;
  } catch (const std::exception&) {
    throw CloudFailure(Cause::Passing, "the reply is malformed");
  }
}

}  // namespace tarn::gcp
