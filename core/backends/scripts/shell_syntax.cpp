#include "core/backends/scripts/shell_syntax.h"

#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/inner_shell.h"
#include "core/formats/text/strings.h"

#include <algorithm>
#include <span>
#include <utility>

namespace signalbox {
namespace {

/// A script's bytes, with two more kinds of character: unknownText, and a mark for each placeholder.
using MarkedText = std::u32string;
/// Text that is not known before the command runs. It also fills out the length of a placeholder.
constexpr char32_t unknownText = 256;
/// The first placeholder; the others follow.
constexpr char32_t firstMark = 257;

constexpr std::size_t mostInnerShells = 4;
constexpr int mostOpenConstructs = 64;

bool isAmong(char32_t c, std::string_view characters) {
    return c < unknownText && characters.contains(static_cast<char>(c));
}

bool isNameCharacter(char32_t c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

std::string narrowed(std::u32string_view text) {
    std::string bytes;
    for (const char32_t c : text) {
        bytes += c < unknownText ? static_cast<char>(c) : '?';
    }
    return bytes;
}

bool isAssignment(std::string_view word) {
    const auto end = std::ranges::find_if_not(word, [](unsigned char c) { return isNameCharacter(c); });
    const std::string_view rest(end, word.end());
    return end != word.begin() &&
           (rest.starts_with('=') || rest.starts_with("+=") || (rest.starts_with('[') && rest.contains("]=")));
}

struct ShellWord {
    MarkedText text;    ///< Without its quotes.
    MarkedText printed; ///< What the commands of its substitutions are seen to print.
};

struct PendingDocument {
    ShellWord delimiter;
    LiteralDocument place;
    bool literal = false;
    bool stripsTabs = false;
    bool isScript = false;
};

/// Commands up to a closing bracket or the end, as far as they have been read.
struct CommandList {
    std::vector<ShellWord> words;           ///< Of the simple command under way.
    std::vector<std::string> targets;       ///< Of its redirections.
    std::vector<ShellWord> hereStrings;     ///< Of the pipeline under way.
    MarkedText piped;                       ///< What that pipeline is seen to print.
    std::vector<PendingDocument> documents; ///< Those whose bodies follow this line.
    std::size_t earlierDocuments = 0;       ///< How many of them belong to earlier pipelines.
    MarkedText printed;
    int openCases = 0;
};

/// Reads one shell's script. In the task's own shell a value travels in a variable, so a mistake here can split it but
/// never run it. For an inner shell it is quoted, so there all that is not well understood is a hazard.
class ScriptReader {
public:
    ScriptReader(std::u32string_view text, std::size_t level, CommandLayout& layout)
        : text_(text), level_(level), layout_(layout) {}

    /// Returns whether the script hands its input to a shell.
    bool read() {
        readCommands(0);
        return runsInput_;
    }

private:
    [[nodiscard]] bool atEnd() const { return at_ >= text_.size(); }
    [[nodiscard]] char32_t peek(std::size_t ahead = 0) const {
        return at_ + ahead < text_.size() ? text_[at_ + ahead] : 0;
    }

    bool take(std::u32string_view expected) {
        const bool found = !atEnd() && text_.substr(at_).starts_with(expected);
        at_ += found ? expected.size() : 0;
        return found;
    }

    Placeholder* placeholderOf(char32_t c) { return c >= firstMark ? &layout_.placeholders[c - firstMark] : nullptr; }

    void markHazard(std::u32string_view text, Hazard hazard) {
        for (const char32_t c : text) {
            if (Placeholder* found = placeholderOf(c); found != nullptr && found->hazard == Hazard::None) {
                found->hazard = hazard;
            }
        }
    }

    /// Takes one character into the word.
    void takeCharacter(ShellWord& word, QuoteLevel level) {
        const std::u32string_view taken = text_.substr(at_++, 1);
        word.text += taken;
        Placeholder* found = placeholderOf(taken[0]);
        if (found == nullptr || found->asTyped) {
            return;
        }
        level.joins = level.joins || at_ - 1 == nameEnd_;
        if (inArithmetic_) {
            markHazard(taken, Hazard::Arithmetic);
        } else if (found->levels.size() != level_ || (level_ > 0 && (unclear_ || level.quoting > Quoting::Double))) {
            markHazard(taken, Hazard::Unclear);
        }
        found->levels.push_back(level);
    }

    /// Takes the character that follows a backslash or a dollar sign.
    void takeAsTyped(ShellWord& word) {
        if (Placeholder* found = placeholderOf(peek())) {
            found->asTyped = true;
        }
        if (!atEnd()) {
            word.text += text_[at_++];
        }
    }

    void readEscapes(ShellWord& word) {
        while (!atEnd() && !take(U"'")) {
            if (take(U"\\n")) {
                word.text += '\n';
            } else if (take(U"\\t")) {
                word.text += '\t';
            } else if (take(U"\\")) {
                takeAsTyped(word);
            } else {
                takeCharacter(word, {Quoting::Escapes});
            }
        }
    }

    void readSingleQuoted(ShellWord& word) {
        while (!atEnd() && !take(U"'")) {
            takeCharacter(word, {Quoting::Single});
        }
    }

    /// Within double quotes, or to the end of a here-document.
    void readExpanding(ShellWord& word, Quoting quoting) {
        const bool document = quoting == Quoting::HereDocument;
        while (!atEnd() && (document || !take(U"\""))) {
            if (take(U"\\\n")) {
                continue;
            }
            if (take(U"\\")) {
                word.text += isAmong(peek(), document ? "$`\\" : "$`\\\"") ? U"" : U"\\";
                takeAsTyped(word);
            } else if (!readExpansion(word, true)) {
                takeCharacter(word, {quoting, document});
            }
        }
    }

    /// One character, quotation or expansion, outside quotes.
    void readPiece(ShellWord& word) {
        if (take(U"\\\n")) {
            return;
        }
        if (take(U"\\")) {
            takeAsTyped(word);
        } else if (take(U"'")) {
            readSingleQuoted(word);
        } else if (take(U"\"")) {
            readExpanding(word, Quoting::Double);
        } else if (take(U"$'")) {
            readEscapes(word);
        } else if (readExpansion(word, false)) {
            return;
        } else if (const Placeholder* found = placeholderOf(peek())) {
            takeCharacter(word, {.joins = isAmong(peek(found->length), "<>"),
                                 .inBraces = std::ranges::count(word.text, '{') > std::ranges::count(word.text, '}'),
                                 .bare = openConstructs_ == 0});
        } else {
            takeCharacter(word, {});
        }
    }

    void readArithmetic(char32_t opener, char32_t closer, int open) {
        layout_.evaluates = true;
        const bool before = std::exchange(inArithmetic_, true);
        for (ShellWord ignored; !atEnd() && open > 0;) {
            open += (peek() == opener ? 1 : 0) - (peek() == closer ? 1 : 0);
            readPiece(ignored);
        }
        inArithmetic_ = before;
    }

    std::u32string_view readName() {
        const std::size_t begin = at_;
        while (isNameCharacter(peek())) {
            ++at_;
        }
        return text_.substr(begin, at_ - begin);
    }

    /// After "${". Placeholders in it come out as part of the word that it stands in.
    void readParameter(ShellWord& word, bool quoted) {
        const bool indirect = take(U"!");
        take(U"#");
        readName();
        if (indirect || peek() == '[' || (peek() == ':' && !isAmong(peek(1), "-=?+"))) {
            layout_.evaluates = true;
        }
        const bool before = std::exchange(unclear_, true);
        ShellWord inside;
        while (!atEnd() && !take(U"}")) {
            quoted&& peek() == '\'' ? takeCharacter(inside, {}) : readPiece(inside);
        }
        unclear_ = before;
        word.printed += inside.text + inside.printed;
    }

    bool readExpansion(ShellWord& word, bool quoted) {
        if (!isAmong(peek(), "$`") || !open()) {
            return atEnd();
        }
        std::u32string_view standIn(&unknownText, 1);
        if (take(U"`")) {
            const bool before = std::exchange(unclear_, true);
            word.printed += readCommands('`');
            unclear_ = before;
        } else if (take(U"$((")) {
            readArithmetic('(', ')', 2);
        } else if (take(U"$[")) {
            readArithmetic('[', ']', 1);
        } else if (take(U"$(")) {
            word.printed += readCommands(')');
        } else if (take(U"${SHELL}") || take(U"${BASH}")) {
            standIn = U"sh";
        } else if (take(U"${")) {
            readParameter(word, quoted);
        } else if (take(U"$") && (peek() >= firstMark || peek() == '#')) {
            word.text += '$';
            takeAsTyped(word);
            standIn = {};
        } else {
            const std::u32string_view name = readName();
            nameEnd_ = at_;
            standIn = name == U"SHELL" || name == U"BASH" ? U"sh" : standIn;
        }
        word.text += standIn;
        --openConstructs_;
        return true;
    }

    /// Counts one more construct within another. If there are too many, it gives up on the rest of the script.
    bool open() {
        if (openConstructs_ < mostOpenConstructs) {
            ++openConstructs_;
            return true;
        }
        markHazard(text_, Hazard::Unclear);
        at_ = text_.size();
        return false;
    }

    ShellWord readWord(char32_t closer) {
        while (isAmong(peek(), " \t")) {
            ++at_;
        }
        ShellWord word;
        while (!atEnd() && !isAmong(peek(), " \t\n;&|()<>") && (closer != '`' || peek() != '`')) {
            readPiece(word);
        }
        return word;
    }

    void readComment() {
        for (ShellWord ignored; !atEnd() && peek() != '\n';) {
            // A script that is being written may have directives in its comments, which take plain words.
            markHazard(text_.substr(at_, 1), Hazard::Unclear);
            level_ == 0 ? takeAsTyped(ignored) : takeCharacter(ignored, {});
        }
    }

    void readDelimiter(CommandList& list, char32_t closer) {
        PendingDocument document{.stripsTabs = take(U"-")};
        document.place.delimiterAt = at_;
        document.delimiter = readWord(closer);
        document.place.delimiterEnd = at_;
        document.place.delimiter = narrowed(document.delimiter.text);
        const std::u32string_view typed = text_.substr(document.place.delimiterAt, at_ - document.place.delimiterAt);
        document.literal = typed.find_first_of(U"'\"\\") != std::u32string_view::npos;
        markHazard(typed, Hazard::Unclear);
        list.documents.push_back(std::move(document));
    }

    /// Sets the place of the body, which begins here. Returns where the script goes on.
    std::size_t findBody(PendingDocument& document) const {
        document.place.bodyAt = at_;
        for (std::size_t begin = at_; begin < text_.size();) {
            const std::size_t end = std::min(text_.find('\n', begin), text_.size());
            std::u32string_view line = text_.substr(begin, end - begin);
            line.remove_prefix(document.stripsTabs ? std::min(line.find_first_not_of('\t'), line.size()) : 0);
            if (line == document.delimiter.text) {
                document.place.bodyEnd = begin;
                return std::min(end + 1, text_.size());
            }
            begin = end + 1;
        }
        return document.place.bodyEnd = text_.size();
    }

    void readLiteralBody(ShellWord& body, const LiteralDocument& place) {
        if (level_ == 0) {
            layout_.literalDocuments.push_back(place);
        }
        if (!isPlainWord(place.delimiter)) {
            markHazard(text_.substr(at_), Hazard::Unclear);
        }
        while (!atEnd()) {
            Placeholder* found = placeholderOf(peek());
            if (found != nullptr && isAmong(text_[at_ - 1], "$\\")) {
                takeAsTyped(body);
                continue;
            }
            if (found != nullptr && level_ == 0) {
                found->literalDocument = layout_.literalDocuments.size() - 1;
            }
            takeCharacter(body, {Quoting::HereDocument, true});
        }
    }

    void readDocuments(CommandList& list) {
        for (PendingDocument& document : std::exchange(list.documents, {})) {
            const std::size_t after = findBody(document);
            const std::u32string_view whole = std::exchange(text_, text_.substr(0, document.place.bodyEnd));
            ShellWord body;
            document.literal ? readLiteralBody(body, document.place) : readExpanding(body, Quoting::HereDocument);
            text_ = whole;
            at_ = after;
            const std::string head = narrowed(body.text.substr(0, body.text.find('\n'))) + ' ';
            if (document.isScript || (head.starts_with("#!") && head.contains("sh "))) {
                readAgain(body, true);
            } else {
                list.printed += body.text + body.printed;
            }
        }
        list.earlierDocuments = 0;
    }

    /// Reads a word as the script of an inner shell. Returns whether that script hands its input to yet another shell.
    bool readAgain(const ShellWord& script, bool bourne) {
        markHazard(script.printed, Hazard::PrintedCode);
        if (!bourne || level_ >= mostInnerShells) {
            markHazard(script.text, Hazard::Unclear);
            return false;
        }
        return ScriptReader(script.text, level_ + 1, layout_).read();
    }

    /// A shell runs what the pipeline has been given.
    void runInput(CommandList& list) {
        for (std::size_t index = list.earlierDocuments; index < list.documents.size(); ++index) {
            list.documents[index].isScript = true;
        }
        for (const ShellWord& script : std::exchange(list.hereStrings, {})) {
            readAgain(script, true);
        }
        markHazard(list.piped, Hazard::PrintedCode);
    }

    void followInnerShell(CommandList& list, std::span<const ShellWord> words, std::span<const std::string> texts) {
        const InnerScript inner = innerScriptOf(texts);
        ShellWord script;
        for (const ShellWord& word : words.subspan(inner.begin, inner.end - inner.begin)) {
            script.text += word.text + U' ';
            script.printed += word.printed;
        }
        script.text.erase(0, inner.skipped);
        if (inner.kind == InnerScript::Kind::File) {
            markHazard(script.printed, Hazard::PrintedCode);
        } else if (inner.kind == InnerScript::Kind::Input ||
                   (inner.kind == InnerScript::Kind::Words && readAgain(script, inner.bourne))) {
            runsInput_ = true;
            runInput(list);
        }
    }

    void interpret(CommandList& list) {
        std::span<const ShellWord> words = list.words;
        std::vector<std::string> texts;
        for (const ShellWord& word : list.words) {
            std::string text = narrowed(word.text);
            if (formats::isOneOf(text, "let [[ declare typeset local read unset -v") ||
                (isAssignment(text) && text.contains("]="))) {
                layout_.evaluates = true;
            }
            if (texts.empty() &&
                (isAssignment(text) ||
                 formats::isOneOf(text, "{ ! if then else elif do while until command builtin exec"))) {
                words = words.subspan(1);
            } else {
                texts.push_back(std::move(text));
            }
        }
        if (words.empty()) {
            return;
        }
        list.openCases += (texts[0] == "case" ? 1 : 0) - (texts[0] == "esac" && list.openCases > 0 ? 1 : 0);
        if (const Placeholder* first = placeholderOf(words[0].text[0]);
            level_ > 0 && first != nullptr && words[0].text.size() == first->length && !first->levels.empty() &&
            first->levels.back().quoting == Quoting::None) {
            markHazard(words[0].text, Hazard::InnerCommand);
        }
        const auto namesScript = [](const std::string& file) {
            return formats::isOneOf(file.substr(file.rfind('.') + 1), "sh bash sbatch slurm") && file.contains('.');
        };
        if (formats::isOneOf(texts[0], "echo printf")) {
            for (const ShellWord& word : words) {
                list.piped += word.text + word.printed;
            }
        } else if (formats::isOneOf(texts[0], "cat tee") && list.documents.size() > list.earlierDocuments) {
            list.documents.back().isScript = std::ranges::any_of(texts[0] == "cat" ? list.targets : texts, namesScript);
        } else {
            followInnerShell(list, words, texts);
        }
    }

    void endCommand(CommandList& list, bool pipes) {
        interpret(list);
        list.words.clear();
        list.targets.clear();
        if (!pipes) {
            for (const ShellWord& word : std::exchange(list.hereStrings, {})) {
                list.printed += word.text + word.printed;
            }
            list.printed += std::exchange(list.piped, {});
            list.earlierDocuments = list.documents.size();
        }
    }

    /// False if none begins here.
    bool readRedirection(CommandList& list, char32_t closer) {
        if (take(U"<(") || take(U">(")) {
            list.words.push_back({{unknownText}, readGroup()});
        } else if (take(U"<<<")) {
            list.hereStrings.push_back(readWord(closer));
        } else if (take(U"<<")) {
            readDelimiter(list, closer);
        } else if (take(U"&>") || take(U"<") || take(U">")) {
            at_ += isAmong(peek(), ">&|") ? 1 : 0;
            list.targets.push_back(narrowed(readWord(closer).text));
        } else {
            return false;
        }
        return true;
    }

    MarkedText readGroup() {
        if (!open()) {
            return {};
        }
        MarkedText printed = readCommands(')');
        --openConstructs_;
        return printed;
    }

    /// Returns what they are seen to print.
    MarkedText readCommands(char32_t closer) {
        CommandList list;
        while (!atEnd()) {
            if (take(U" ") || take(U"\t") || take(U"\\\n") || readRedirection(list, closer)) {
                continue;
            }
            if (peek() == '#') {
                readComment();
            } else if (take(U"((")) {
                readArithmetic('(', ')', 2);
            } else if (take(U"(")) {
                endCommand(list, true);
                list.piped += readGroup();
            } else if (take(U"||")) {
                endCommand(list, false);
            } else if (take(U"|&") || take(U"|")) {
                endCommand(list, true);
            } else if (const char32_t c = peek(); isAmong(c, "\n;&)") || (c == '`' && closer == c)) {
                ++at_;
                endCommand(list, c == '\n' && list.words.empty());
                if (c == '\n') {
                    readDocuments(list);
                } else if (c == closer && list.openCases == 0) {
                    break;
                }
            } else if (ShellWord word = readWord(closer);
                       !isAmong(peek(), "<>") || word.text.find_first_not_of(U"0123456789") != MarkedText::npos) {
                list.words.push_back(std::move(word));
            }
        }
        endCommand(list, false);
        return list.printed;
    }

    std::u32string_view text_;
    std::size_t level_;
    CommandLayout& layout_;
    std::size_t at_ = 0;
    std::size_t nameEnd_ = MarkedText::npos; ///< Of the last $name.
    int openConstructs_ = 0;
    bool inArithmetic_ = false;
    bool unclear_ = false;
    bool runsInput_ = false;
};

} // namespace

CommandLayout layOut(std::string_view command, std::vector<Placeholder> placeholders) {
    MarkedText text(command.size(), 0);
    std::ranges::transform(command, text.begin(), [](unsigned char c) { return c; });
    for (std::size_t index = 0; index < placeholders.size(); ++index) {
        text.replace(placeholders[index].at, placeholders[index].length, placeholders[index].length, unknownText);
        text[placeholders[index].at] = firstMark + static_cast<char32_t>(index);
    }
    CommandLayout layout{.placeholders = std::move(placeholders)};
    ScriptReader(text, 0, layout).read();
    return layout;
}

} // namespace signalbox
