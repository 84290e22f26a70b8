// `tarn serve`.
#pragma once

#include "commands/lake.h"
#include "server/http.h"
#include "server/limits.h"
#include "server/log.h"

namespace tarn::cli {

struct ServeCommand {
  LakeOptions lake{.storage = {.allowed_folders = std::vector<std::string>()}};
  server::HttpOptions http;
  server::Limits limits;
  server::Level log_level = server::Level::Info;
  std::optional<std::string> init_file;
};

// Returns the exit status once a signal has stopped the server. For the thread of a SignalCatcher.
int serve(const ServeCommand& command);

}  // namespace tarn::cli
