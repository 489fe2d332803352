package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"sweeper/sweep"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

func quotasCommand(s *settings) *cobra.Command {
	needs := map[resource.Kind]int{}
	cmd := &cobra.Command{
		Use:     "quotas",
		Short:   "Show quota use, and what a sweep would free",
		Long:    "Show each quota's use and limit, what a sweep would free, and the empty VPCs that\nno rule matches. Without a config it looks at the ambient account and region.",
		Example: "  sweeper quotas\n  sweeper quotas --need vpc=3 --need elastic-ip=1    # exits 3 if there is less room",
		Args:    cobra.NoArgs,
		PreRunE: s.accept(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			engine, err := s.engine(cmd.Context(), false)
			if err != nil {
				return err
			}
			result := s.pass(cmd.Context(), engine, sweep.Request{Quotas: true})
			short := shortfalls(result, needs)
			if s.output == jsonOutput {
				err = report.QuotasJSON(os.Stdout, result)
			} else {
				err = report.Quotas(os.Stdout, result, s.reportOptions(os.Stdout))
			}
			for _, line := range short {
				fmt.Fprintln(os.Stderr, "sweeper: "+line)
			}
			if err = s.reported(result, err); err == nil && len(short) > 0 {
				return statusBlocked
			}
			return err
		},
	}
	s.addScanFlags(cmd)
	cmd.Flags().Func("need", "exit 3 unless every region has room for `KIND=N` more (repeats)", func(text string) error {
		for need := range strings.SplitSeq(text, ",") {
			kind, amount, _ := strings.Cut(need, "=")
			n, err := strconv.Atoi(amount)
			if err != nil || n < 0 || !slices.Contains(sweep.QuotaKinds(), resource.Kind(kind)) {
				return fmt.Errorf("it must be KIND=N, where KIND is one of %s", strings.Join(lo.Map(sweep.QuotaKinds(), func(kind resource.Kind, _ int) string { return string(kind) }), ", "))
			}
			needs[resource.Kind(kind)] = n
		}
		return nil
	})
	return cmd
}

func shortfalls(result *sweep.Result, needs map[resource.Kind]int) []string {
	var lines []string
	for _, region := range result.Regions {
		for _, usage := range region.Quotas {
			if room := max(usage.Limit-usage.Used, 0); room < needs[usage.Kind] {
				lines = append(lines, fmt.Sprintf("%s has room for %s, not %d; a sweep would free %d",
					region.Target, report.Plural(usage.Kind, room), needs[usage.Kind], usage.Freeable))
			}
		}
	}
	return lines
}
