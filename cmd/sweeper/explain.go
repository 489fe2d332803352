package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"sweeper/sweep"
	"sweeper/sweep/plan"
	"sweeper/sweep/report"
)

func explainCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "explain ID...",
		Short: "Show why a VPC, subnet, group, ENI or stack cannot be deleted",
		Long: `Show what stands in the way of deleting a resource, down to the service that owns
it: what will clear by itself, and the command that would clear the rest.
It needs no config, and writes nothing.`,
		Example: "  sweeper explain subnet-0abc\n  sweeper explain ChatBotStack --region eu-west-1",
		PreRunE: s.accept(),
		RunE: func(cmd *cobra.Command, ids []string) error {
			if len(ids) == 0 {
				return errors.New("name what to explain: an ID or a stack's name, as in `sweeper explain subnet-0abc`")
			}
			named := plan.Named{IDs: ids}
			if err := named.Check(); err != nil {
				return err
			}
			engine, err := s.engine(cmd.Context(), false)
			if err != nil {
				return err
			}
			result := s.pass(cmd.Context(), engine, sweep.Request{Named: named, Explain: true})
			if s.output == jsonOutput {
				err = report.ExplanationJSON(os.Stdout, result)
			} else {
				err = report.Explanation(os.Stdout, result, s.reportOptions(os.Stdout))
			}
			return s.reported(result, err)
		},
	}
}

// reported is the error of a command that has written, or failed to write, a result.
func (s *settings) reported(result *sweep.Result, writeErr error) error {
	s.echoFaults(result)
	if writeErr == nil && result.Failed() {
		return statusFailed
	}
	return failed(writeErr)
}
