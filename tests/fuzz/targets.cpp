#include "tests/fuzz/targets.h"

#include "core/formats/text/strings.h"
#include "core/model/errors.h"

#include <fstream>

namespace signalbox::fuzz {

void require(bool property, std::string_view what) {
    if (!property) {
        throw std::logic_error("it does not hold that " + std::string(what));
    }
}

bool accepts(const std::function<void()>& parse) {
    try {
        parse();
        return true;
    } catch (const InputError& error) {
        require(!error.cause().empty() && !error.remedy().empty(), "an error has a cause and a remedy");
        return false;
    }
}

Target parserTarget(std::string name, const std::function<void(std::string_view)>& parse,
                    std::vector<std::string> seeds) {
    return {std::move(name), [parse](std::string_view input) { return accepts([&] { parse(input); }); },
            std::move(seeds)};
}

const std::filesystem::path& scratchFolder() {
    struct Folder {
        std::filesystem::path path;

        Folder() {
            std::string name = std::filesystem::temp_directory_path() / "signalbox-fuzz-XXXXXX";
            require(::mkdtemp(name.data()) != nullptr, "a scratch folder can be made");
            path = name;
        }
        ~Folder() {
            std::error_code ignored;
            std::filesystem::remove_all(path, ignored);
        }
    };
    static const Folder folder;
    return folder.path;
}

std::filesystem::path writeScratch(std::string_view name, std::string_view content) {
    const std::filesystem::path path = scratchFolder() / name;
    std::ofstream(path, std::ios::binary) << content;
    return path;
}

bool reachesOut(std::string_view text) {
    const std::string words = formats::keyOf(text);
    const bool namesFiles = words.contains("files") || words.contains("include") || words.contains("model");
    return namesFiles && (text.find_first_of("/~\\") != std::string_view::npos || text.contains(".."));
}

} // namespace signalbox::fuzz
