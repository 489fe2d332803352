package daemon

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/zap"

	"sweeper/config/schedule"
)

// loadTimeout bounds reading the config and the last run, which the loop waits for.
const loadTimeout = 20 * time.Second

// start takes the first config, and picks the schedule up where the last process left it.
func (d *daemon) start(ctx context.Context) error {
	if err := d.adopt(ctx); err != nil {
		return err
	}
	now := time.Now()
	if since := d.recall(ctx); !since.IsZero() && since.Before(now) {
		if d.timetable.run = d.timetable.schedule.Next(since); !d.timetable.run.After(now) {
			d.Log.Info("a scheduled run was missed, and starts now", zap.Time("due", d.timetable.run))
		}
	}
	d.announce("started")
	return nil
}

// reload takes a new config whole, or not at all.
func (d *daemon) reload(ctx context.Context) {
	d.systemd.reloading()
	defer d.systemd.ready()
	if err := d.adopt(ctx); err != nil {
		d.Log.Error("reload refused; the old config is still running", zap.Error(err))
		d.board.update(func(f *facts) { f.status.ReloadError = err.Error() })
		return
	}
	// What was just protected must not be deleted at the end of a drain that began before.
	for p := range d.passes {
		p.cancel()
	}
	d.recall(ctx)
	d.askForChores()
	d.announce("reloaded")
}

// adopt loads the config and makes it current. If it fails, nothing has changed.
func (d *daemon) adopt(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	engine, err := d.Load(ctx)
	if err != nil {
		return err
	}
	settings := engine.Config.Daemon
	parsed, err := schedule.Parse(settings.Schedule, settings.Timezone)
	if err != nil {
		return fmt.Errorf("daemon.schedule: %w", err)
	}
	if err := d.server.listen(ctx, settings.Listen); err != nil {
		return err
	}
	now, t := time.Now(), &d.timetable
	if d.engine == nil || scheduleOf(d.engine.Config) != scheduleOf(engine.Config) {
		t.schedule, t.run = parsed, parsed.Next(now)
	}
	d.engine, t.observeEvery, t.observation = engine, settings.Observe, now
	d.board.update(func(f *facts) { f.settings, f.status.ReloadError = settings, "" })
	return nil
}

func (d *daemon) announce(event string) {
	cfg := d.engine.Config
	d.Log.Info(event, zap.String("version", d.Version), zap.String("config", cfg.Path), zap.String("state", d.engine.Store.Location()),
		zap.Bool("delete", cfg.Daemon.Delete), zap.String("schedule", scheduleOf(cfg)), zap.Time("next_run", d.timetable.run))
	if !cfg.Daemon.Delete {
		d.Log.Info("report only: nothing is deleted until daemon.delete is true")
	}
	if cfg.Daemon.SweepAbove > 0 && cfg.Daemon.Observe == 0 {
		d.Log.Warn("daemon.sweep_above does nothing while daemon.observe is off")
	}
	if _, err := cfg.Notify.URL(); err != nil {
		d.Log.Warn("notices cannot be sent", zap.Error(err))
	}
}
