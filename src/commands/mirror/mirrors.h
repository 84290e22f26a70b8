// Iceberg metadata over the files of a Parquet or Delta table. It is written when it is asked for and out of date, in
// the table's EXTERNAL_VOLUME or else in the data directory. No data file is written, and none is copied.
#pragma once

#include "commands/command.h"
#include "iceberg/table.h"

namespace tarn {

struct Mirror {
  iceberg::Table table;  // whose `files` reach only the metadata
  MirrorDefinition place;
};

// As of the command's snapshot. It checks no right to read the table. Throws SqlError: kNotIceberg, with the statement
// that would make an Iceberg table of it, if Iceberg cannot express it.
Mirror current_mirror(Command& command, const CatalogObject& table);

}  // namespace tarn
