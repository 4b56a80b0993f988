// The same lines are given to `signalbox each -k` and to the real GNU parallel.

#include "tests/support/dice.h"
#include "tests/sweeps/typed.h"

using namespace signalbox::test;

class ParallelTest : public QObject {
    Q_OBJECT

    /// In the line, `each` stands for either program.
    static void compare(Typist& folder, const QString& line) {
        folder.set("HOME", folder.path().c_str());
        folder.set("PARALLEL_SHELL", "bash");
        const Finished theirs = folder.type(R"(each() { parallel --will-cite -k "$@"; }; )" + line);
        const Finished ours = folder.type(R"(each() { signalbox each -k "$@"; }; )" + line);
        QVERIFY2(!theirs.out.isEmpty(), theirs.err);
        QVERIFY2((ours.status == 0) == (theirs.status == 0), ours.err);
        QCOMPARE(ours.out, theirs.out);
    }

private Q_SLOTS:
    void initTestCase() { REQUIRE_PROGRAM("parallel"); }

    void printsTheSame_data() {
        QTest::addColumn<QString>("line");
        const auto add = [](const char* name, const char* line) { QTest::newRow(name) << QString(line); };
        add("appended", "each echo ::: a b c");
        add("spaces and quotes", "each printf '[%s]\\\\n' ::: 'a  b' \" c \" \"it's\" '\"q\"' \"'\" '' -n");
        add("shell code", R"(each printf '[%s]\\n' ::: '$(echo x)' '`id`' '$HOME' '*' '~' 'a;b' '#c' 'a=b' '!')");
        add("backslashes", R"(each echo ::: 'a\tb' 'c\\d' 'e\')");
        add("braces", "each echo {} {#} {id} {user} ::: '{}' '{1}' '{#}' '{id}' '{a,b}' '{.}'");
        add("line breaks", R"(each -0 printf '[%s]\\n' ::: $'a\nb' $'\n' $'c\r\n')");
        add("a line break separates", R"(each printf '[%s]\\n' ::: $'a\nb' $'c\n')");
        add("standard input", R"(printf 'a b\n\nit'\''s\r\nlast' | each printf '[%s]\\n')");
        add("NULs", R"(printf 'a\nb\0"c" d\0\0\xe9\xff\0' | each -0 printf '[%s]\\n')");
        add("combinations", "each echo {2}-{1} {} {-1} {#} ::: a 'b  c' ::: 1 2 3");
        add("linked", "each echo ::: a b c :::+ 1 2 ::: x y");
        add("files", R"(printf '1\n2 3\n' >f; printf 'x\ny\n' | each echo :::: f - ::::+ f; each -a f echo ::: z)");
        add("paths", R"(each printf '[%s]' {.} {/} {//} {/.} ::: a.b/c.d.e .rc a/ / a. /x '' a//b// .. 'x y/z w.t')");
        add("numbered paths", "each echo {1.} {2/} {1//} {2/.} {/} ::: a/b.c ::: d/e.f 'g/h  i.j'");
        add("only the number", "each echo {#} ::: a b");
        add("within words", "each 'echo pre{}post >{#}.txt; cat {#}.txt | wc -c' ::: 'a  b' 2");
        add("arithmetic", "each 'echo $(({} * 2)) $(echo {})' ::: 1 21");
        add("no command", R"(printf 'echo {} {id} "a  b"\n\nfor i in 1 2; do echo $i; done\n' | each)");
        add("commands as values", "each ::: echo 'echo -n' ::: a 'b   c'");
        add("a value as the program", "each {} word ::: echo 'printf %s.'");
        add("a value as a script", "each bash -c ::: 'echo a; echo b'");
        add("quoted words", R"(each -q printf '%s  %s\n' {} ::: 'a b' ::: c)");
        add("the command's options", "each -j2 printf -- -k%s%s. -j ::: --halt");
        add("order", "each -j4 'sleep 0.{}; echo {}' ::: 3 2 1 0");
        add("spellings of -j", "for j in -j1 '-j 2' -j0 -j50% -j+1 -j-1 --jobs=2 -P2; do each $j echo ::: a b; done");
        add("failures", "each 'echo {}; exit {}' ::: 0 3 0");
        add("halt", "each -j1 --halt soon,fail=2 'echo {#}; exit {}' ::: 0 1 0 1 0 0");
        add("exported functions", R"(f() { g "<$1>"; }; g() { echo "$1"; }; export -f f g; each f ::: a 'b c')");
        add("dry run", "each --dry-run gzip -k {} '>' {/.}.log ::: a 'd/b c.txt' \"it's\" \"'a'\" ''");
    }

    void printsTheSame() {
        QFETCH(QString, line);
        Typist folder;
        compare(folder, line);
    }

    void printsTheSameForSeededValues() {
        constexpr std::string_view alphabet = "ab1 \t'\"\\$`{}#*?~!&;|<>()=,-%./\xe9";
        Dice dice(17);
        std::string values;
        for (int count = 0; count < 150; ++count) {
            for (std::uint32_t length = dice.below(9); length > 0; --length) {
                values += alphabet[dice.below(alphabet.size())];
            }
            values += dice.oneIn(4) ? "\nz" : "";
            values += '\0';
        }
        Typist folder;
        folder.write("values", values);
        compare(folder, R"(each -0 printf '[%s]' {} x{}y {.} {//} :::: values)");
    }
};

SIGNALBOX_SUITE(ParallelTest)
#include "parallel_test.moc"
