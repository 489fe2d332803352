//go:build live

package interop

import (
	"flag"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/stretchr/testify/require"
)

var liveAccount = flag.String("account", "", "the AWS account in which TestLive may create and delete")

func TestLive(t *testing.T) {
	require.Regexp(t, `^\d{12}$`, *liveAccount, "name the account to test in: make live ACCOUNT=111122223333")
	// Ctrl-C fails the test instead of ending the process, so that it still cleans up.
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	cfg, err := config.LoadDefaultConfig(ctx)
	require.NoError(t, err)
	require.NotEmpty(t, cfg.Region, "set AWS_REGION")
	sweepBesideDecoy(ctx, t, target{account: *liveAccount, config: cfg, lag: 5 * time.Second})
}
