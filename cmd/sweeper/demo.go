package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/cloud"
	"sweeper/sweep/sim"
)

const demoRules = `min_age: 0s
rules:
  - name: acceptance-tests
    kinds: [vpc, cloudformation-stack, appstream-fleet, appstream-stack]
    match: {name: tf-acc-*}
  - name: eks-enis
    kinds: [network-interface]
    match: {description: aws-K8S-*}
protect:
  - tags: {keep: "*"}
`

func demoCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Sweep a simulated account, with no credentials and no network",
		Example: "  sweeper demo\n  sweeper demo --verbose",
		Args:    cobra.NoArgs,
		PreRunE: s.accept(markdownOutput, htmlOutput),
		RunE: func(cmd *cobra.Command, _ []string) error {
			text := fmt.Sprintf("accounts: [{id: %s, name: demo}]\nregions: [%s]\n%s", sim.DemoAccount, sim.DemoRegion, demoRules)
			cfg, err := config.Parse("demo", []byte(text), sweep.Vocabulary())
			if err != nil {
				return failed(err)
			}
			if cfg.State, err = os.MkdirTemp("", "sweeper-demo-"); err != nil {
				return failed(err)
			}
			defer func() { _ = os.RemoveAll(cfg.State) }()
			simulation := &cloud.Simulation{Transport: sim.Demo(), AccessKey: sim.AccessKey(sim.DemoAccount), Region: sim.DemoRegion}
			engine, err := sweep.NewEngine(cmd.Context(), cfg, cloud.Options{Simulation: simulation})
			if err != nil {
				return failed(err)
			}
			fmt.Fprint(os.Stderr, "Sweeping a simulated account, in which minutes take seconds, under this config:\n\n"+demoRules+"\n")
			j := &job{settings: &settings{output: s.output, verbose: s.verbose}}
			return j.show(cmd.Context(), engine, j.pass(cmd.Context(), engine, sweep.Request{Delete: true, Quotas: s.output == htmlOutput}))
		},
	}
}
