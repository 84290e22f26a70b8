// One call of the SDK, and what its failure means.
#pragma once

#include <azure/core/context.hpp>

#include <functional>
#include <optional>
#include <span>
#include <stop_token>

#include "storage/cloud_access.h"

namespace tarn::azure {

// It travels in the SDK's Context, from the caller to the transport and back.
struct Attempt {
  // Throws nothing but CloudFailure.
  void run(const std::function<void(const Azure::Core::Context&)>& call);
  static Attempt& of(const Azure::Core::Context& context);

  std::stop_token stop;
  // A download's bytes go straight here.
  std::span<char> download;
  std::size_t downloaded = 0;
  // Of the latest request, which may have been for a token: 0 if it had no answer, and empty if none was made.
  std::optional<int> status;
};

// For a reply that is not what was asked for.
CloudFailure garbled(const std::string& what);

}  // namespace tarn::azure
