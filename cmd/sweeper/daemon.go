package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"sweeper/sweep"
	"sweeper/sweep/daemon"
)

func daemonCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "daemon",
		Short: "Sweep on a schedule",
		Long: `Sweep on the config's schedule, and serve metrics and a status page. It only reports
until daemon.delete is true. SIGHUP reloads the config; SIGTERM stops it cleanly.
Logs go to standard error, as JSON with --output json.`,
		Example: "  sweeper daemon --config /etc/sweeper/sweeper.yaml",
		Args:    cobra.NoArgs,
		PreRunE: s.accept(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			reload := make(chan os.Signal, 1)
			signal.Notify(reload, syscall.SIGHUP)
			load := func(ctx context.Context) (*sweep.Engine, error) { return s.engine(ctx, true) }
			// A config that is bad from the start is a usage error.
			if _, err := load(cmd.Context()); err != nil {
				return err
			}
			return failed(daemon.Run(cmd.Context(), daemon.Options{
				Load: load, Log: s.logger(s.output == jsonOutput), Reload: reload, Selection: s.selection, Version: buildVersion(),
			}))
		},
	}
	s.addScanFlags(cmd)
	return cmd
}
