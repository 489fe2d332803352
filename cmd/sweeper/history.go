package main

import (
	"errors"
	"os"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/cloud"
	"sweeper/sweep/report"
	"sweeper/sweep/state"
)

func historyCommand(s *settings) *cobra.Command {
	var filter state.Filter
	cmd := &cobra.Command{
		Use:     "history [ID]",
		Short:   "Show what Sweeper changed, when, as whom and for which rule",
		Example: "  sweeper history subnet-0abc    # who deleted my subnet?\n  sweeper history --since 7d --account 111122223333 --output json",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: s.accept(),
		RunE: func(cmd *cobra.Command, ids []string) error {
			if len(s.selection.Accounts) > 1 || len(s.selection.Regions) > 1 {
				return errors.New("history takes at most one --account and one --region")
			}
			// History may hold accounts that the config no longer lists.
			if err := s.selection.Check(config.Default()); err != nil {
				return err
			}
			filter.ID, filter.Account, filter.Region = lo.FirstOrEmpty(ids), lo.FirstOrEmpty(s.selection.Accounts), lo.FirstOrEmpty(s.selection.Regions)
			cfg, err := s.load(false)
			if err != nil {
				return err
			}
			engine, err := sweep.NewEngine(cmd.Context(), cfg, cloud.Options{Profile: s.profile})
			if err != nil {
				return err
			}
			events, result := engine.Store.History(cmd.Context(), filter), &sweep.Result{}
			if s.output == jsonOutput {
				result.Errors, err = report.HistoryJSON(os.Stdout, events)
			} else {
				result.Errors, err = report.History(os.Stdout, events, s.reportOptions(os.Stdout, lo.Ternary(filter == state.Filter{}, "No", "No such")+" change is recorded in "+engine.Store.Location()+"."))
			}
			return s.reported(result, err)
		},
	}
	cmd.Flags().Func("since", "only from this `time`: 7d (ago), 2027-01-31 (UTC) or 2027-01-31T03:00:00Z", moment(&filter.Since))
	cmd.Flags().Func("until", "only before this `time`", moment(&filter.Until))
	return cmd
}

func moment(into *time.Time) func(string) error {
	return func(text string) (err error) {
		if ago, err := config.ParseDuration(text); err == nil {
			*into = time.Now().Add(-ago)
			return nil
		}
		for _, layout := range []string{time.DateOnly, time.RFC3339} {
			if *into, err = time.Parse(layout, text); err == nil {
				return nil
			}
		}
		return errors.New("it must be like 7d, 2027-01-31 or 2027-01-31T03:00:00Z")
	}
}
