// The options that say where the events for a directory table or external table come from.
#pragma once

#include "commands/command.h"

namespace tarn {

// `option` is AWS_SNS_TOPIC, or names a notification integration. Throws SqlError unless the roles may use it.
void set_event_option(const Command& command, EventChannel& events, const Option& option);
// Throws SqlError unless it is empty, or belongs to the cloud that the stage's URL is in.
void check_event_channel(const EventChannel& events, const std::string& stage_url, const CatalogSnapshot& snapshot);

}  // namespace tarn
