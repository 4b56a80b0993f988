#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace signalbox::test {

std::filesystem::path sourcePath(std::string_view relative) {
    return std::filesystem::path(SIGNALBOX_SOURCE_DIR) / relative;
}

std::filesystem::path programPath(std::string_view name) {
    return std::filesystem::path(SIGNALBOX_PROGRAM_DIR) / name;
}

std::filesystem::path sharedPath(std::string_view relative) {
    const char* chosen = std::getenv("SIGNALBOX_SHARED");
    return ((chosen != nullptr ? std::filesystem::path(chosen) : sourcePath("../shared")) / relative)
        .lexically_normal();
}

std::string readFile(const std::filesystem::path& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

std::filesystem::path Scratch::path(std::string_view name) const {
    const std::filesystem::path root = folder_.path().toStdString();
    return name.empty() ? root : root / name;
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view content) const {
    std::filesystem::path file = path(name);
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << content;
    return file;
}

} // namespace signalbox::test
