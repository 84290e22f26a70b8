// Azurite loads its telemetry library even with --disableTelemetry. That library is slow to load and has code that asks
// a metadata address, so an empty module takes its place.
require.cache[require.resolve("applicationinsights")] = { exports: {}, loaded: true };
require("azurite/dist/src/azurite.js");
