package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"sweeper/config"
	"sweeper/config/schedule"
	"sweeper/sweep/report"
)

func validateCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:     "validate",
		Short:   "Check the config, without calling AWS",
		Example: "  sweeper validate --config /etc/sweeper/sweeper.yaml",
		Args:    cobra.NoArgs,
		PreRunE: s.accept(),
		RunE: func(*cobra.Command, []string) error {
			cfg, err := s.load(true)
			if err != nil {
				return err
			}
			when, err := schedule.Parse(cfg.Daemon.Schedule, cfg.Daemon.Timezone)
			if err != nil {
				return err
			}
			last := time.Now()
			next := lo.Times(3, func(int) time.Time {
				last = when.Next(last).In(cfg.Daemon.Timezone)
				return last
			})
			accounts := lo.Map(cfg.Accounts, func(a config.Account, _ int) string { return a.ID + " (" + strings.Join(a.Regions, ", ") + ")" })
			if cfg.Organization != nil {
				accounts = append(accounts, "those in "+strings.Join(cfg.Organization.Units, ", ")+" ("+strings.Join(cfg.Regions, ", ")+")")
			}
			if s.output == jsonOutput {
				return printJSON(struct {
					Schema   int         `json:"schema"`
					Accounts []string    `json:"accounts"`
					Config   string      `json:"config"`
					Rules    []string    `json:"rules"`
					Delete   bool        `json:"daemon_deletes"`
					NextRuns []time.Time `json:"next_runs"`
				}{report.Schema, accounts, cfg.Path, append([]string{}, cfg.Rules.Names()...), cfg.Daemon.Delete, next})
			}
			lines := []string{
				cfg.Path + " is valid.",
				"  accounts:  " + strings.Join(accounts, "; "),
				"  rules:     " + lo.CoalesceOrEmpty(strings.Join(cfg.Rules.Names(), ", "), "none, so only named targets can be swept"),
				"  daemon:    " + lo.Ternary(cfg.Daemon.Delete, "deletes", "only reports (delete: false)") + ", next at",
			}
			for _, run := range next {
				lines = append(lines, "             "+run.Format("Mon 2006-01-02 15:04:05 MST"))
			}
			_, err = fmt.Println(strings.Join(lo.Map(lines, func(line string, _ int) string { return report.Clean(line) }), "\n"))
			return failed(err)
		},
	}
}
