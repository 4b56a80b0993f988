#include "core/backends/process.h"
#include "core/backends/scripts/command_template.h"
#include "core/backends/scripts/task_shell.h"
#include "core/model/errors.h"
#include "core/model/random.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

class TemplatesTest : public QObject {
    Q_OBJECT

    static std::string filled(std::string_view command, const std::string& value, bool bourne = true) {
        return expandCommand(
            command,
            [&](std::string_view name) { return name == "v" ? std::optional(std::vector{value}) : std::nullopt; },
            bourne);
    }

    static std::string printedBy(const std::string& command, std::string_view shell = "") {
        const Scratch folder;
        // As ssh does, it hands its words to a shell, joined by spaces.
        std::filesystem::permissions(folder.write("ssh", "#!/bin/sh\nshift 3; exec env -i sh -c \"$*\"\n"),
                                     std::filesystem::perms::owner_all);
        const ProcessResult result =
            runProcess({.argv = {"/bin/sh", "-c", "cd \"$0\"\n" + scriptFor(shell, "", command), folder.path()}});
        return result.out + result.err;
    }

private Q_SLOTS:
    void aValueArrivesIntact_data() {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* command, const char* expected = "<@>") {
            QTest::newRow(QByteArray(command).replace('\n', ' ').constData()) << command << expected;
        };
        row("bash -c 'printf \"<%s>\" {v}'");
        row("sh -c \"printf '<%s>' '{v}'\"");
        row("timeout 60 bash -o pipefail -ec 'printf %s \"<{v}>\"' name");
        row("echo x | xargs -n1 sh -c 'printf \"<%s>\" \"$(printf %s. {v})\"'", "<@.>");
        row("eval printf \"'<%s>'\" {v}");
        row("trap 'printf \"<%s>\" {v}' EXIT");
        row(R"(./ssh -p 22 host "sh -c 'printf \"<%s>\" {v}'")");
        row("flock lock -c 'printf \"<%s>\" {v}'");
        row("sh -c 'printf \"<%s>\" \"$1\"' sh {v}");
        row("sh -c 'v=own; printf \"<%s>\" ${v} {v}'", "<own><@>");
        row("cat <<EOF\n# it's \"{v}\" $((1 + 1))\nEOF", "# it's \"@\" 2\n");
        row("cat <<-'EOF'; cat <<B\n\t$HOME `x` \\ ${v} {v}\\\n\tEOF\n{v}\nB", "$HOME `x` \\ ${v} @\\\n@\n");
        row("cat >/dev/null <<EOF\nit's\nEOF\nprintf '<%s>' {v}");
        row("bash <<EOF\nprintf '<%s>' {v}\nEOF");
        row("cat <<'EOF' | sh\nprintf %s \"<{v}>\"\nEOF");
        row("cat >job.sh <<EOF\nprintf '<%s>' {v}\nEOF\nsh job.sh");
        row("printf %s \"$(case a in a) printf '<%s>' {v};; esac)\"");
        row("printf %s \"`printf '<%s>' {v}`\"");
        row("printf '<%s>' \"${unset:-{v}}\" ${unset:-{v}}", "<@><@>");
        row("x=1; printf '<%s>' $x{v} \"$x{v}\"", "<1@><1@>");
        row("printf '<%s>' {v}>out; cat out");
        row("bash: printf %s $'<{v}\\t>'", "<@\t>");
        row("bash: printf '<%s>' {{v}}", "<{@}>");
        row("bash: sh <<< 'printf \"<%s>\" {v}'");
    }

    void aValueArrivesIntact() {
        QFETCH(QString, command);
        QFETCH(QString, expected);
        const bool needsBash = command.startsWith("bash: ");
        command.remove(0, needsBash ? 6 : 0);
        std::vector<std::string> values{"plain",
                                        "2",
                                        "a,b",
                                        "EOF",
                                        "",
                                        "My run",
                                        "a; echo ran",
                                        "scan (1).txt",
                                        "'; echo ran; '",
                                        "x\nEOF\necho ran",
                                        "$(echo ran) `echo ran` \" \\ * é"};
        constexpr std::string_view alphabet = "a '\"\\$()`{}*\n;#~=!<";
        Random random(qHash(command, 0), Purpose::Workload);
        for (int count = 0; count < 4; ++count) {
            std::ranges::generate(values.emplace_back(12, ' '),
                                  [&] { return alphabet[random.below(alphabet.size())]; });
        }
        // One shell runs them all.
        std::string script;
        std::string wanted;
        for (const std::string& value : values) {
            script += fmt::format("(\n{}\n)\n", filled(command.toStdString(), value));
            wanted += QString(expected).replace('@', QString::fromStdString(value)).toStdString();
        }
        QCOMPARE(printedBy(script).c_str(), wanted.c_str());
        QCOMPARE(printedBy(script, needsBash ? "bash" : "/bin/sh").c_str(), wanted.c_str());
    }

    void refusesWhatCannotArriveIntact() {
        for (const char* command :
             {"sh -c {v}", "bash -c '{v} >log'", "eval {v}", "echo echo {v} | sh", "eval \"$(echo echo {v})\"",
              "source <(echo echo {v})", "echo $(({v} + 1))", "((x = {v}))", "sh -c 'echo `echo {v}`'",
              "sh -c 'cat <<E\n{v}\nE'", "tcsh -c 'echo {v}'", "bash -c \"$(cat <<E\necho {v}\nE\n)\""}) {
            QVERIFY2(!takesAnyValues(command), command);
            QVERIFY_THROWS_EXCEPTION(InputError, filled(command, "1; touch mark"));
            QCOMPARE(filled(command, "7").c_str(), QByteArray(command).replace("{v}", "7").constData());
        }
        for (const char* command : {"n={v}; echo $((n))", "[[ {v} -eq 1 ]]", "x=abc n={v}; echo ${x:n}"}) {
            QVERIFY2(!takesAnyValues(command), command);
            QVERIFY_THROWS_EXCEPTION(InputError, filled(command, "a[$(touch mark)]"));
        }
        QCOMPARE(filled("print({v})", "7", false), "print(7)");
        QVERIFY_THROWS_EXCEPTION(InputError, filled("print({v})", "a b", false));
    }

    void takesNoMereWordForAShell() {
        QCOMPARE(printedBy(filled("printf '<%s>' ssh host {v} sh {v}", "a b")), "<ssh><host><a b><sh><a b>");
        QCOMPARE(printedBy(filled("echo 'printf \"<%s>\" \"$2\"' >s; sh s -c {v}", "a b")), "<a b>");
        QCOMPARE(printedBy(filled("code={v}; sh -c \"$code\"", "echo meant")), "meant\n");
        QCOMPARE(printedBy(filled("echo a b | awk '{print ${v}}'; echo {1..{v}} \\{v} # {v}", "2")), "b\n1 2 {v}\n");
    }
};

SIGNALBOX_SUITE(TemplatesTest)
#include "templates_test.moc"
