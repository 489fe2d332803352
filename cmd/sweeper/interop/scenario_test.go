//go:build interop || live

package interop

import (
	"context"
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/require"
)

// target is one account and region, real or not.
type target struct {
	account string
	config  aws.Config
	// env leads the binary to the same place as config.
	env []string
	// lag is how long listings may take to show a write.
	lag time.Duration
}

// confirm fails unless STS says that the credentials are for the account.
func (tg target) confirm(ctx context.Context) error {
	caller, err := sts.NewFromConfig(tg.config).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err == nil && *caller.Account != tg.account {
		err = fmt.Errorf("the credentials are for account %s, not %q", *caller.Account, tg.account)
	}
	return err
}

// configure returns a shell in which the binary finds these rules for the target.
func (tg target) configure(t *testing.T, rules string) shell {
	sh := shell{dir: t.TempDir(), env: tg.env}
	sh.write(t, "sweeper.yaml", fmt.Sprintf("{accounts: [{id: %q}], regions: [%s], min_age: 0s, wait: 3m, max_deletes: 30, state: state, rules: %s}",
		tg.account, tg.config.Region, rules))
	return sh
}

// sweepBesideDecoy builds two networks that differ only in name, and has one sweep remove one of them.
func sweepBesideDecoy(ctx context.Context, t *testing.T, tg target, extend ...func(*network)) {
	require.NoError(t, tg.confirm(ctx))
	name := "sweeper-live-" + rand.Text()
	t.Logf("building in %s %s, with the tags Name=%s and Name=%[3]s-decoy", tg.account, tg.config.Region, name)
	leak, decoy := newNetwork(ctx, t, tg.config, name), newNetwork(ctx, t, tg.config, name+"-decoy")
	for _, add := range extend {
		add(leak)
		add(decoy)
	}
	leakBefore, decoyBefore := leak.settled(ctx, tg.lag, leak.ids), decoy.settled(ctx, tg.lag, decoy.ids)
	sh := tg.configure(t, "[{name: live, kinds: [vpc, subnet, security-group, network-interface], match: {name: "+name+"}}]")

	planned := sh.sweeper(t, "plan")
	require.NotEmpty(t, planned)
	for _, r := range planned {
		require.Contains(t, leakBefore, r.ID, "the plan reaches outside the network, so it was not run")
	}
	require.Equal(t, leakBefore, leak.inventory(ctx), "the plan changed something")

	require.Subset(t, deletedIDs(t, sh.sweeper(t, "sweep", "--yes")), leak.ids)
	leak.settled(ctx, tg.lag, nil)
	require.Equal(t, decoyBefore, decoy.inventory(ctx))
	require.Empty(t, sh.sweeper(t, "plan"))
	require.Contains(t, sh.run(t, installed, "history", *leak.vpc), *leak.vpc)
}
