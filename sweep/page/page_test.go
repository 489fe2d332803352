package page_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/sweep"
	"sweeper/sweep/page"
	"sweeper/sweep/resource"
	"sweeper/sweep/sim"
	"sweeper/sweep/state"
)

func TestEmpty(t *testing.T) {
	assert.Contains(t, onePass(t, &sweep.Result{}, page.Activity{}), "Nothing to delete.")
	assert.NotContains(t, onePass(t, &sweep.Result{}, page.Activity{}), "Next run")
	text := daemonPage(t, &sweep.Result{}, page.Activity{}, page.Status{Now: now, Next: now.Add(3 * time.Hour)})
	for _, want := range []string{"No scan has finished yet", "None yet", "in 3 hours", "report only"} {
		assert.Contains(t, text, want)
	}
}

func TestSweepOfTheDemo(t *testing.T) {
	result, activity := demo(t, func(r *sim.Region) { r.VPC(markup) })
	text := onePass(t, result, activity)
	for _, want := range []string{"tf-acc-search", "tf-acc-baseline", "kubernetes-enis", " / 10<", "and 39 like it", "&lt;script&gt;"} {
		assert.Contains(t, text, want)
	}
	assert.Equal(t, 40, activity.Rules["kubernetes-enis"])
	assert.NotRegexp(t, `<script|<img|<link|href=| style=|ZgotmplZ|\x1b|\x{202e}`, text)

	sum := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(text)[1]))
	assert.Contains(t, html.UnescapeString(text), "style-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:]))
}

func TestLargeEstateMakesASmallPage(t *testing.T) {
	result, activity := estate(100, 17)
	failed := &result.Regions[1699].Rows[29]
	failed.Outcome, failed.Reason = resource.Failed, "ec2:DeleteSubnet denied"
	text := daemonPage(t, result, activity, status)
	assert.Less(t, len(text), 128<<10)
	for _, want := range []string{"100 accounts, 1,700 regions", failed.ID, "with 9 parts", "team-99-tests", "more, which"} {
		assert.Contains(t, text, want)
	}
	assert.Equal(t, text, daemonPage(t, result, activity, status))
}

func TestActivityCountsEachDeletionOnce(t *testing.T) {
	folder := t.TempDir()
	store := state.OpenFolder(folder)
	event := func(id string, ago time.Duration, op resource.Op, phase resource.Phase) resource.Event {
		return resource.Event{
			Time: now.Add(-ago), Op: op, Phase: phase, Rule: "tests",
			Resource: &resource.Resource{Key: resource.Key{Ref: resource.Ref{Kind: resource.VPC, ID: id}}},
		}
	}
	require.NoError(t, store.Record(t.Context(),
		event("too-old", 30*24*time.Hour, resource.Delete, resource.Succeeded),
		event("yesterday", 24*time.Hour, resource.Delete, resource.Succeeded),
		event("resent", 2*time.Minute, resource.Delete, resource.Succeeded),
		event("came-back", 2*time.Minute, resource.Delete, resource.Succeeded),
		event("resent", time.Minute, resource.Delete, resource.Succeeded),
		event("came-back", time.Minute, resource.Delete, resource.Refused),
		event("cut-short", 0, resource.Delete, resource.Started),
		event("detached", 0, resource.Detach, resource.Succeeded),
	))
	activity, err := page.ReadActivity(t.Context(), store, now)
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"tests": 2}, activity.Rules)
	assert.Equal(t, []int{0, 1, 1}, []int{activity.Days[27].Deleted, activity.Days[28].Deleted, activity.Days[29].Deleted})

	files, err := filepath.Glob(filepath.Join(folder, "history", "*03-13*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	require.NoError(t, os.WriteFile(files[0], []byte("damaged\n"), 0o600))
	activity, err = page.ReadActivity(t.Context(), store, now)
	require.ErrorIs(t, err, state.ErrDamaged)
	assert.Equal(t, 1, activity.Rules["tests"])
	assert.Contains(t, onePass(t, &sweep.Result{}, activity), "could not be read")
}

func BenchmarkWrite(b *testing.B) {
	for _, size := range []struct{ accounts, regions int }{{1, 1}, {100, 17}} {
		b.Run(fmt.Sprintf("rows=%d", size.accounts*size.regions*30), func(b *testing.B) {
			result, activity := estate(size.accounts, size.regions)
			var out bytes.Buffer
			b.ReportAllocs()
			for b.Loop() {
				out.Reset()
				require.NoError(b, page.Write(&out, result, activity))
			}
			b.ReportMetric(float64(out.Len()), "page-bytes")
		})
	}
}
