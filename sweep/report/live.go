package report

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"sweeper/sweep"
	"sweeper/sweep/resource"
)

// Live is one line of progress on a terminal, which erases itself.
type Live struct {
	work
	started, finished atomic.Int64
	screen            *mpb.Progress
	line              *mpb.Bar
}

// NewLive starts drawing. Stop must be called before anything else is written to the terminal.
func NewLive(terminal io.Writer) *Live {
	l := &Live{screen: mpb.New(mpb.WithOutput(terminal))}
	l.line = l.screen.New(0, mpb.NopStyle(), mpb.PrependDecorators(
		decor.Spinner(nil, decor.WCSyncSpaceR), decor.Elapsed(decor.ET_STYLE_GO, decor.WCSyncSpaceR),
		decor.Any(func(decor.Statistics) string { return l.text() })))
	return l
}

func (l *Live) text() string {
	done, left, waitsFor := l.status()
	if done+left == 0 {
		return fmt.Sprintf("scanning: %d of %s read", l.finished.Load(), count(int(l.started.Load()), "region"))
	}
	text := fmt.Sprintf("%d deleted, %d to go", done, left)
	if waitsFor != "" {
		text += "; waiting for " + waitsFor
	}
	return text
}

// Stop erases the line.
func (l *Live) Stop() {
	l.line.Abort(true)
	l.screen.Wait()
}

// Scanning implements sweep.Progress.
func (l *Live) Scanning(resource.Target) { l.started.Add(1) }

// Planned implements sweep.Progress.
func (l *Live) Planned(_ resource.Target, going int) { l.plan(going) }

// Deleted implements sweep.Progress.
func (l *Live) Deleted(_ resource.Target, r *resource.Resource) { l.deleted(r) }

// Waiting implements sweep.Progress.
func (l *Live) Waiting(_ resource.Target, r *resource.Resource) func() { return l.wait(r) }

// Finished implements sweep.Progress.
func (l *Live) Finished(*sweep.Region) { l.finished.Add(1) }
