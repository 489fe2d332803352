package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"sweeper/sweep/report"
)

// version is set by the linker.
var version string

func newRoot() *cobra.Command {
	s := &settings{}
	root := &cobra.Command{
		Use:   "sweeper",
		Short: "Delete the networks that failed tests leave in AWS accounts",
		Long: `Sweeper finds orphaned VPCs, subnets, security groups and ENIs by your rules, and
deletes them in dependency order. It never changes anything that is in use, and
names the reason for whatever stays.

Exit status: 0 no error; 1 a delete or a scan failed; 2 bad usage or config;
3 with --fail-on-blocked, something matched is still blocked or draining.`,
		Example: `  sweeper demo                    # see it work, with no AWS account
  sweeper init && sweeper plan    # what would go in your account
  sweeper explain subnet-0abc     # why it cannot be deleted`,
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	s.addFlags(root)
	root.AddCommand(
		planCommand(s), sweepCommand(s), explainCommand(s), daemonCommand(s), demoCommand(s), quotasCommand(s),
		historyCommand(s), initCommand(s), validateCommand(s), policyCommand(s), versionCommand(s))
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(sweeper completion bash)"
		// Without a Run, cobra answers an unknown shell with the help text and status 0.
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	return root
}

func buildVersion() string {
	if info, built := debug.ReadBuildInfo(); version == "" && built {
		return info.Main.Version
	}
	return version
}

func versionCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  sweeper version",
		Args: cobra.NoArgs, PreRunE: s.accept(),
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if s.output == jsonOutput {
				return printJSON(struct {
					Schema   int    `json:"schema"`
					Version  string `json:"version"`
					Go       string `json:"go"`
					Platform string `json:"platform"`
				}{report.Schema, buildVersion(), runtime.Version(), platform})
			}
			_, err := fmt.Printf("sweeper %s (%s, %s)\n", buildVersion(), runtime.Version(), platform)
			return failed(err)
		},
	}
}
