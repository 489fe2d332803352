// Package daemon sweeps on a schedule, observes in between, and serves metrics and a status page.
//
// One goroutine, the loop, decides what starts when. Passes, notices and upkeep run beside it,
// and what they learn goes on the board, which is all that HTTP reads.
package daemon

import (
	"context"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"

	"sweeper/sweep"
)

const (
	// After a stop, the engine needs up to seven seconds for the writes in flight. Notices have until lastWords.
	lastWords    = 8 * time.Second
	stopDeadline = 9 * time.Second
	// longestNap bounds how late a run is after the clock is set or the host is resumed.
	longestNap = time.Minute
)

// Options say what the daemon runs.
type Options struct {
	// Load reads the config. It is called at start and on each reload, and returns a new Engine each time.
	Load func(context.Context) (*sweep.Engine, error)
	Log  *zap.Logger
	// Reload delivers requests to read the config again.
	Reload <-chan os.Signal
	// Selection narrows every pass.
	Selection sweep.Selection
	Version   string
}

type daemon struct {
	Options
	board   *board
	metrics *metrics
	health  *health
	server  *server
	systemd supervisor

	ended   chan *pass
	notices chan *pass
	chores  chan *sweep.Engine
	workers sync.WaitGroup

	// The rest belongs to the loop.
	engine    *sweep.Engine
	timetable timetable
	passes    map[*pass]bool
	stuck     bool
}

// Run serves until ctx ends, and then returns nil within ten seconds. It returns an error only if it cannot start.
func Run(ctx context.Context, options Options) error {
	return newDaemon(options).run(ctx)
}

func newDaemon(options Options) *daemon {
	if options.Log == nil {
		options.Log = zap.NewNop()
	}
	d := &daemon{
		Options: options, board: newBoard(options.Version), health: newHealth(), systemd: findSupervisor(options.Log),
		ended: make(chan *pass), notices: make(chan *pass, noticeBacklog), chores: make(chan *sweep.Engine, 1), passes: map[*pass]bool{},
	}
	d.metrics = newMetrics(d.board)
	d.server = newServer(d.board, d.metrics, d.health, d.Log)
	return d
}

// run leaves the loop behind if it will not stop. A kill loses nothing, so neither does that.
func (d *daemon) run(ctx context.Context) error {
	stopped := make(chan error, 1)
	go func() { stopped <- d.serve(ctx) }()
	select {
	case err := <-stopped:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		d.Log.Info("stopping")
		d.systemd.stopping()
		select {
		case <-stopped:
		case <-time.After(stopDeadline):
			d.Log.Warn("stopped without waiting for work that would not end")
		}
	}
	return nil
}

func (d *daemon) serve(ctx context.Context) error {
	defer d.server.close()
	if err := d.start(ctx); err != nil {
		return err
	}
	lingering, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	d.workers.Go(func() { d.sendNotices(lingering) })
	d.workers.Go(func() { d.doChores(ctx) })
	d.systemd.ready()
	d.loop(ctx)

	defer time.AfterFunc(lastWords, abandon).Stop()
	for len(d.passes) > 0 {
		d.conclude(ctx, <-d.ended)
	}
	close(d.notices)
	d.workers.Wait()
	return nil
}

func (d *daemon) loop(ctx context.Context) {
	for ctx.Err() == nil {
		d.startWhatIsDue(ctx)
		d.publish()
		d.checkHealth()
		select {
		case <-ctx.Done():
		case <-d.Reload:
			d.reload(ctx)
		case p := <-d.ended:
			d.conclude(ctx, p)
		case <-time.After(min(d.timetable.untilNext(time.Now()), d.systemd.pingEvery, longestNap)):
		}
	}
}

// publish shows the loop's own state on the board and to systemd.
func (d *daemon) publish() {
	var since time.Time
	if p := d.find(isScheduled); p != nil {
		since = p.started
	}
	d.board.update(func(f *facts) { f.status.Next, f.status.Running = d.timetable.run, since })
	d.systemd.describe(d.board.status())
}

// checkHealth pings the watchdog from the loop itself, so that a stuck loop pings no more than a stuck pass does.
func (d *daemon) checkHealth() {
	d.health.loopTurned()
	err := d.health.check()
	switch {
	case err == nil:
		d.systemd.alive()
	case !d.stuck:
		d.Log.Error("the daemon is stuck, and needs a restart", zap.Error(err))
	}
	d.stuck = err != nil
}
