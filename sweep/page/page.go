// Package page writes the status page: one HTML file with no script, which loads nothing else.
package page

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed" // The template and its style sheet are part of the program.
	"encoding/base64"
	"html/template"
	"io"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/report"
)

// textLength bounds one piece of text from AWS.
const textLength = 400

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
)

// layout is parsed on first use, since most commands write no page.
var layout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(style) }, //nolint:gosec // It is the embedded file.
		"policy":  Policy,
		"clean":   func(text string) string { return lo.Ellipsis(report.Clean(text), textLength) },
		"comma":   comma,
		"count":   count,
		"noun":    report.Noun,
		"command": report.Command,
	}).Parse(markup))
})

// Status is what the daemon knows beyond its latest scans.
type Status struct {
	Version string
	// Now is in the time zone in which times are shown.
	Now time.Time
	// Deleting is unset while the daemon only reports.
	Deleting bool
	Schedule string
	Last     Run
	Next     time.Time
	// Running is when the scheduled run in hand began, if there is one.
	Running time.Time
	// ReloadError is why the last reload was refused, if it was.
	ReloadError string
}

// Run is how a scheduled run ended. The zero Run means that there has been none.
type Run struct {
	Finished time.Time `json:"finished,omitzero"`
	Summary  string    `json:"summary,omitempty"`
	Failed   bool      `json:"failed,omitempty"`
	// Problems are the first few errors and failed deletes.
	Problems []string `json:"problems,omitempty"`
}

// Policy is the page's Content-Security-Policy, which allows its own style sheet and nothing else.
func Policy() string {
	sum := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; base-uri 'none'; form-action 'none'"
}

// Write writes the page for one pass.
func Write(w io.Writer, result *sweep.Result, activity Activity) error {
	return render(w, newView(result, activity, nil, result.Finished.UTC()))
}

// WriteStatus writes the daemon's page, which adds the last and next run and reloads itself.
func WriteStatus(w io.Writer, result *sweep.Result, activity Activity, status Status) error {
	return render(w, newView(result, activity, &status, status.Now))
}

func render(w io.Writer, v *view) error {
	out := bufio.NewWriter(w)
	return cmp.Or(layout().Execute(out, v), out.Flush())
}

func comma(n int) string { return humanize.Comma(int64(n)) }

func count(n int, noun string) string { return comma(n) + " " + english.PluralWord(n, noun, "") }
