#pragma once

#include "core/formats/overrides.h"
#include "core/formats/reading.h"

namespace signalbox::formats {

/// A list of entries, or a map of them by name. Relative paths are taken from `folder`.
std::vector<EndpointEntry> endpointsFrom(const Node& node, const std::filesystem::path& folder);
std::vector<FunctionEntry> functionsFrom(const Node& node, const std::filesystem::path& folder);
std::vector<Link> linksFrom(const Node& node);

/// The fields that differ from their defaults.
Node nodeOf(const EndpointEntry& endpoint);
Node nodeOf(const FunctionEntry& function);
Node nodeOf(const Link& link);

/// Whether a table or a list holds tasks (Trace), endpoints or functions, by the names of its columns or keys. Unknown
/// for any other input.
FileKind kindOfList(Input& input, FileKind expected);
bool isEndpointList(Input& input, FileKind expected);
bool isFunctionList(Input& input, FileKind expected);

/// A table, a list, or a document with the key `endpoints` or `functions`.
Contents readEndpoints(const Reading& reading);
Contents readFunctions(const Reading& reading);

/// Throws InputError past the limit on nodes.
void checkNodeCount(std::span<const EndpointEntry> endpoints);

/// True for three or four stages, not all 0, and a positive iteration.
bool isValid(const StageProfile& profile);

} // namespace signalbox::formats
