package report_test

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"sweeper/sweep/report"
)

// marker stands on both sides of hostile text, so that a test can find where that went.
const marker = "TAINT"

var hostile = []string{
	"\x1b[2J\x1b]0;title\a", "\u009b2J", "\r\nerror: forged", "\u202egpj.exe", "\u2028\x00\x7f\b\t", "\xff\xfe", "\U000e0041",
	"<img src=x onerror=alert(1)>", "` [link](x) `` @here #1 ``` | \\| \\", "$(echo x) `echo y` '\"; * ~", "日本語 é",
}

func obeyed(r rune) bool {
	return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

func FuzzForeignTextStaysText(f *testing.F) {
	for _, text := range hostile {
		f.Add(text, false)
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, verbose bool) {
		options := report.Options{Verbose: verbose}
		harmless := everyOutput(marker, options)
		for name, write := range everyOutput(marker+text+marker, options) {
			out := write.text(t)
			require.Contains(t, out, marker, name)
			require.True(t, utf8.ValidString(out), name)
			require.False(t, strings.ContainsFunc(out, obeyed), "%s: %q", name, out)
			if strings.HasSuffix(name, "json") {
				require.True(t, json.Valid([]byte(out)), out)
			}
			// In the text report a long reason moves to a line of its own.
			if name != "text" {
				require.Equal(t, strings.Count(harmless[name].text(t), "\n"), strings.Count(out, "\n"), "%s has a forged line", name)
			}
		}
	})
}

func TestNoReportLineIsForged(t *testing.T) {
	for _, width := range []int{0, 80} {
		out := everyOutput("a\nforged", report.Options{Width: width})["text"].text(t)
		require.Contains(t, out, `a\nforged`)
		require.NotRegexp(t, `(?m)^\s*forged`, out)
	}
}

func TestJSONKeepsTheExactText(t *testing.T) {
	for _, text := range hostile {
		var document struct{ Resources []struct{ Name string } }
		require.NoError(t, json.Unmarshal([]byte(everyOutput(text, report.Options{})["report json"].text(t)), &document))
		require.Equal(t, string([]rune(text)), document.Resources[0].Name)
	}
}

var backtickRun = regexp.MustCompile("`+")

// outsideCode drops code spans as CommonMark finds them: from a run of backticks to the next of the same length.
func outsideCode(inline string) string {
	runs := backtickRun.FindAllStringIndex(inline, -1)
	for i, opening := range runs {
		for _, closing := range runs[i+1:] {
			if closing[1]-closing[0] == opening[1]-opening[0] {
				return inline[:opening[0]] + outsideCode(inline[closing[1]:])
			}
		}
	}
	return inline
}

func TestMarkdownKeepsForeignTextInCodeSpans(t *testing.T) {
	for _, text := range hostile {
		for line := range strings.Lines(everyOutput(marker+text+marker, report.Options{})["markdown"].text(t)) {
			inlines := []string{line}
			if strings.HasPrefix(line, "|") {
				inlines = strings.Split(line, "|")
			}
			for _, inline := range inlines {
				require.NotContains(t, outsideCode(inline), marker, line)
			}
		}
	}
}

func TestAShellReadsACommandBackAsItsWords(t *testing.T) {
	words := []string{"a b", "$(echo x)", "`echo y`", `'"\`, "; echo z", "*", "~", "", "#", "k=v", "日本語"}
	out, err := exec.Command("sh", "-c", report.Command(append([]string{"printf", "[%s]"}, words...))).Output()
	require.NoError(t, err)
	require.Equal(t, "["+strings.Join(words, "][")+"]", string(out))
}
