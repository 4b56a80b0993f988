#pragma once

// Every parser of the project behind one signature, for libFuzzer (./check fuzz) and for the seeded tests alike.

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace signalbox::fuzz {

struct Target {
    std::string name;
    /// False if the parser refused the input in its proper way. It throws only if the parser is at fault.
    std::function<bool(std::string_view input)> run;
    std::vector<std::string> seeds; ///< Each is accepted.
};

/// Those of core/formats, of protocols and sessions, of what other programs print, and of what Slurm tells a watch.
std::vector<Target> formatTargets();
std::vector<Target> protocolTargets();
std::vector<Target> replyTargets();
std::vector<Target> watchTargets();
/// What the kernel says of swap and cgroups.
std::vector<Target> kernelTargets();
/// That of the setting `rank`.
Target rankTarget();

inline std::vector<Target> allTargets() {
    std::vector<Target> targets = formatTargets();
    std::ranges::move(protocolTargets(), std::back_inserter(targets));
    std::ranges::move(replyTargets(), std::back_inserter(targets));
    std::ranges::move(watchTargets(), std::back_inserter(targets));
    targets.push_back(rankTarget());
    std::ranges::move(kernelTargets(), std::back_inserter(targets));
    return targets;
}

/// Throws std::logic_error unless the property holds.
void require(bool property, std::string_view what);

/// False if it throws InputError, which must then be fit to show.
bool accepts(const std::function<void()>& parse);
/// For a parser that refuses an input by throwing InputError.
Target parserTarget(std::string name, const std::function<void(std::string_view)>& parse,
                    std::vector<std::string> seeds);

/// A folder of this process's own, removed at exit.
const std::filesystem::path& scratchFolder();
std::filesystem::path writeScratch(std::string_view name, std::string_view content);

/// True if the text could make a reader look at files outside the scratch folder, which targets then leave alone.
bool reachesOut(std::string_view text);

} // namespace signalbox::fuzz
