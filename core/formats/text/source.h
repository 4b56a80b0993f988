#pragma once

#include "core/formats/notes.h"
#include "core/formats/text/encoding.h"
#include "core/posix/posix.h"

#include <filesystem>
#include <optional>

namespace signalbox::formats {

/// The whole text of an input: decompressed, in UTF-8, with \n for every line end.
class Source {
public:
    /// "-" is standard input. Throws InputError if the file cannot be read, is past a limit or is not text.
    static Source fromFile(const std::filesystem::path& path, LoadProgress progress = {});
    /// The whole lines within about the first `bytes` of text.
    static Source headOf(const std::filesystem::path& path, std::size_t bytes);
    /// `name` is what messages call it, and its folder anchors relative paths.
    static Source fromBytes(std::string bytes, std::string name, LoadProgress progress = {});

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::filesystem::path folder() const { return std::filesystem::path(name_).parent_path(); }
    /// In lower case, with its dot, and passing over ".gz".
    [[nodiscard]] std::string extension() const;
    /// False if headOf() left something out.
    [[nodiscard]] bool whole() const { return whole_; }
    /// The lines that were not valid UTF-8, and so were read as Windows-1252.
    [[nodiscard]] const Recoding& recoding() const { return recoding_; }
    [[nodiscard]] bool hasQuotes() const { return hasQuotes_; }
    [[nodiscard]] Location at(std::size_t line = 0) const { return {name_, line}; }

    /// Brings back the control characters that were dropped. If it returns true, views of the text are invalid.
    bool restoreControls();

    /// Reports that this share of the text has been parsed. Throws LoadCancelled.
    void reportParsed(double fraction) const;

private:
    Source(std::string name, LoadProgress progress) : name_(std::move(name)), progress_(std::move(progress)) {}

    void report(double fraction) const;
    void read(posix::Fd input, std::size_t most);
    void decode();

    std::string name_;
    LoadProgress progress_;
    std::string text_;
    std::string untidied_; ///< The text with its control characters; empty if it has none.
    Recoding recoding_;
    bool whole_ = true;
    bool hasQuotes_ = false;
};

/// Walks over the lines of a source, reporting progress.
class Lines {
public:
    explicit Lines(const Source& source) : source_(&source) {}

    /// Throws InputError for a line past the limit.
    std::optional<std::string_view> next();
    /// The line that next() would give, or none.
    [[nodiscard]] std::optional<std::string_view> peek() const;
    /// Of the last line given, from 1.
    [[nodiscard]] std::size_t number() const { return number_; }
    [[nodiscard]] const Source& source() const { return *source_; }
    /// Stops reporting progress. Use it on a copy that looks ahead, or progress would run backwards.
    void silence() { silent_ = true; }

private:
    const Source* source_;
    std::size_t offset_ = 0;
    std::size_t number_ = 0;
    bool silent_ = false;
};

/// The first lines that are not blank and begin with none of `commentMarks`, untrimmed, for telling formats apart.
std::vector<std::string_view> firstLines(const Source& source, std::size_t count, std::string_view commentMarks = "#");

/// An absolute path, with a relative one taken from `folder` and "~/" from the user's home.
std::filesystem::path anchored(const std::filesystem::path& folder, std::string_view path);

} // namespace signalbox::formats
