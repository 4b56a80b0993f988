// One libFuzzer program for all targets. SIGNALBOX_FUZZ names the one to run, and its seeds are written to the folder
// that is the first argument. Without that variable the program lists the targets.

#include "tests/fuzz/targets.h"

#include <cstdint>
#include <fstream>
#include <iostream>

namespace {

signalbox::fuzz::Target chosenTarget;

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    const char* name = std::getenv("SIGNALBOX_FUZZ");
    for (signalbox::fuzz::Target& target : signalbox::fuzz::allTargets()) {
        if (name == nullptr) {
            std::cout << target.name << '\n';
        } else if (target.name == name) {
            chosenTarget = std::move(target);
        }
    }
    if (!chosenTarget.run) {
        std::cerr << (name == nullptr ? "" : "There is no such target.\n");
        std::exit(name == nullptr ? 0 : 2);
    }
    if (*argc > 1 && std::filesystem::is_directory((*argv)[1])) {
        for (std::size_t i = 0; i < chosenTarget.seeds.size(); ++i) {
            std::ofstream(std::filesystem::path((*argv)[1]) / ("seed-" + std::to_string(i))) << chosenTarget.seeds[i];
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosenTarget.run({reinterpret_cast<const char*>(data), size});
    return 0;
}

/// Abseil's hash tables mark their empty slots as out of bounds. The parts of the core that are not instrumented fill
/// slots without clearing the mark, which would be reported as an error.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __asan_default_options() {
    return "allow_user_poisoning=0";
}
