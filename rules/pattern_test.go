package rules

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, text   string
		rule, protected bool
	}{
		{"tf-acc-*", "tf-acc-", true, true},
		{"tf-acc-*", "my-tf-acc-1", false, false},
		{"tf-acc-*", "TF-Acc-1", false, true},
		{"tf-acc", "tf-acc-1", false, false},
		{"a*z", "a/b.c\nz", true, true},
		{"a*a", "a", false, false},
		{"a?c", "aéc", true, true},
		{"a?c", "ac", false, false},
		{"[Do not delete] Network*", "[Do not delete] Network Interface", true, true},
		{"[ab]", "a", false, false},
		{"{a,b}", "{a,b}", true, true},
		{`a\*`, `a\b`, true, true},
		{`a\`, `a\`, true, true},
		{"ÄRGER*", "ärger", false, true},
		{"/aws/lambda/*", "/aws/lambda/f", true, true},
		{"/", "/", true, true},
		{"/acc/", "tf-acc-1", true, true},
		{"/^acc/", "tf-acc-1", false, false},
		{`/^tf-\d+$/`, "TF-12", false, true},
		{"/(?i)^tf/", "TF", true, true},
		{"/^[^a-z]+$/", "PROD", true, true},
		{"/^$/", "", true, true},
		{strings.Repeat("*a", 40) + "*b*", strings.Repeat("a", 255), false, false},
	} {
		for letters, want := range map[letterCase]bool{asWritten: c.rule, anyCase: c.protected} {
			compiled, err := compilePattern(c.pattern, letters)
			require.NoError(t, err)
			assert.Equal(t, want, compiled.matches(c.text), "%q on %q, any case: %v", c.pattern, c.text, letters)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", " ": "empty", "//": "empty", "/prod/i": "(?i)", "/(\x1b/": `"/(\x1b/": missing closing )`,
	} {
		assert.ErrorContains(t, CheckPattern(text), want)
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("tf-*-?x", "tf-a-éx")
	f.Add(`[a]{b,c}\*`, `[A]{b,c}\`)
	f.Add("/^ab?c|d$/", "ac")
	f.Fuzz(func(t *testing.T, source, text string) {
		if len(source) > 200 || !utf8.ValidString(source) || !utf8.ValidString(text) || CheckPattern(source) != nil {
			return
		}
		for _, letters := range []letterCase{asWritten, anyCase} {
			compiled, err := compilePattern(source, letters)
			require.NoError(t, err)
			matched := compiled.matches(text)
			require.Equal(t, naivePattern(source, text, letters == anyCase), matched)
			require.True(t, !matched || strings.HasPrefix(letters.normalize(text), compiled.prefix), "the index would miss it")
		}
	})
}
