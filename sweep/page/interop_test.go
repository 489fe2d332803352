//go:build interop

package page_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/sweep"
	"sweeper/sweep/page"
	"sweeper/sweep/sim"
)

// TestChromium keeps its screenshots in $SWEEPER_SCREENSHOTS, if that is set.
func TestChromium(t *testing.T) {
	const light, dark = 0xf5, 0x0f // The red in each scheme's background.
	folder := cmp.Or(os.Getenv("SWEEPER_SCREENSHOTS"), t.TempDir())
	swept, deletions := demo(t, func(r *sim.Region) { r.VPC(markup) })
	result, activity := estate(100, 17)
	large := daemonPage(t, result, activity, status)
	for _, shot := range []struct {
		name, html    string
		width, height int
		background    uint32
	}{
		{"empty", daemonPage(t, &sweep.Result{}, page.Activity{}, page.Status{Now: now, Next: status.Next, Schedule: status.Schedule}), 1280, 850, light},
		{"demo", onePass(t, swept, deletions), 1280, 1500, light},
		{"large", large, 1280, 1700, dark},
		{"narrow", large, 500, 2600, light},
	} {
		t.Run(shot.name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				assert.Contains(t, []string{"/", "/favicon.ico"}, request.URL.Path, "the page loads nothing")
				_, _ = io.WriteString(w, shot.html)
			}))
			defer server.Close()
			path := filepath.Join(folder, shot.name+".png")
			flags := []string{"--dump-dom", "--screenshot=" + path, fmt.Sprintf("--window-size=%d,%d", shot.width, shot.height)}
			if shot.background == dark {
				flags = append(flags, "--blink-settings=preferredColorScheme=0")
			}
			dom, console := chromium(t, append(flags, server.URL)...)
			assert.Contains(t, dom, "<title>Sweeper</title>")
			assert.NotRegexp(t, "<script|<img", dom)
			assert.NotContains(t, console, ":CONSOLE")

			data, err := os.ReadFile(path)
			require.NoError(t, err)
			picture, err := png.Decode(bytes.NewReader(data))
			require.NoError(t, err)
			red, _, _, _ := picture.At(1, 1).RGBA()
			assert.Equal(t, shot.background, red>>8, "the policy lets the style sheet apply")
		})
	}
}

func chromium(t *testing.T, arguments ...string) (dom, console string) {
	t.Helper()
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--hide-scrollbars", "--enable-logging=stderr", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var logged bytes.Buffer
	command := exec.CommandContext(ctx, "chromium", append(flags, arguments...)...)
	command.Stderr = &logged
	out, err := command.Output()
	require.NoError(t, err, logged.String())
	return string(out), logged.String()
}
