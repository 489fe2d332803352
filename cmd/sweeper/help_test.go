package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// invocation finds the arguments of each use of sweeper in a shell line, comments included.
var invocation = regexp.MustCompile(`(?:^|[\s(])sweeper ([^#&|>)\n]+)`)

func TestEveryCommandHasExamplesThatItAccepts(t *testing.T) {
	root := newRoot()
	for _, cmd := range append(root.Commands(), root) {
		t.Run(cmd.Name(), func(t *testing.T) {
			require.NotEmpty(t, cmd.Short)
			require.Contains(t, cmd.Example, cmd.CommandPath())
			require.Contains(t, cmd.UsageString(), cmd.Example)
			for _, example := range invocation.FindAllStringSubmatch(cmd.Example, -1) {
				called, args, err := newRoot().Find(strings.Fields(example[1]))
				require.NoError(t, err, example[0])
				require.True(t, called.Runnable(), example[0])
				require.NoError(t, called.ParseFlags(args), example[0])
				require.NoError(t, called.ValidateArgs(called.Flags().Args()), example[0])
				if called.PreRunE != nil {
					require.NoError(t, called.PreRunE(called, called.Flags().Args()), example[0])
				}
			}
		})
	}
}
