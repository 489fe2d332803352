package daemon

import (
	"context"
	"time"

	"go.uber.org/zap"

	"sweeper/sweep"
	"sweeper/sweep/notify"
	"sweeper/sweep/page"
)

const (
	// noticeBacklog bounds the results that wait for a slow webhook.
	noticeBacklog = 8
	choreTimeout  = 10 * time.Minute
)

// queueNotice never waits, so that a dead webhook costs no sweep.
// An observation yields to any backlog, since the next will find the same causes.
func (d *daemon) queueNotice(p *pass) {
	if !p.request.Delete && (p.result.Interrupted || len(d.notices) > 0) {
		return
	}
	select {
	case d.notices <- p:
	default:
		p.log.Warn("a notice was dropped, since the webhook is too slow")
	}
}

// sendNotices sends one at a time, so that passes that end together do not both tell one cause.
func (d *daemon) sendNotices(ctx context.Context) {
	for p := range d.notices {
		if err := notify.Send(ctx, p.engine.Config, p.engine.Store, p.result); err != nil {
			p.log.Warn("cannot notify", zap.Error(err))
		}
	}
}

// askForChores replaces any request that is still waiting. Only the loop calls it.
func (d *daemon) askForChores() {
	select {
	case <-d.chores:
	default:
	}
	d.chores <- d.engine
}

func (d *daemon) doChores(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case engine := <-d.chores:
			d.tendHistory(ctx, engine)
		}
	}
}

// tendHistory prunes the history, and reads it for the page so that no request has to.
func (d *daemon) tendHistory(ctx context.Context, engine *sweep.Engine) {
	bounded, cancel := context.WithTimeout(ctx, choreTimeout)
	defer cancel()
	if err := engine.Store.Prune(bounded, time.Now().Add(-engine.Config.HistoryRetention)); err != nil && ctx.Err() == nil {
		d.Log.Warn("cannot prune the history", zap.Error(err))
	}
	activity, err := page.ReadActivity(bounded, engine.Store, time.Now())
	if err != nil && ctx.Err() == nil {
		d.Log.Warn("cannot read all of the history", zap.Error(err))
	}
	d.board.update(func(f *facts) { f.activity = activity })
}
