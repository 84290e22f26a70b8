// The options of CREATE and ALTER SEQUENCE.
#pragma once

#include "commands/command.h"

namespace tarn {

void apply_options(SequenceDefinition& sequence, const Options& options, bool creating);

}  // namespace tarn
