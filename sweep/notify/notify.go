// Package notify tells a Slack-compatible webhook what needs a person, each cause once.
package notify

import (
	"context"
	"errors"
	"time"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/state"
)

const (
	// storeTimeout and postTimeout keep a dead store from using up the webhook's time, and the reverse.
	storeTimeout = 5 * time.Second
	postTimeout  = 10 * time.Second
)

// Send posts at most one message about a pass, and does nothing if cfg has no webhook.
//
// A sweep tells of what it deleted and of what failed. Any pass tells of long blocks and of quotas
// that stay full. A cause counts as told once it is delivered, and until a pass sees it cleared.
// Send takes at most twenty seconds, and its error never shows the URL.
func Send(ctx context.Context, cfg *config.Config, store *state.Store, result *sweep.Result) error {
	url, err := cfg.Notify.URL()
	if url == "" || err != nil {
		return err
	}
	seen := examine(cfg, result)
	news, storeErr := seen.remember(ctx, store)
	if storeErr != nil && !result.Deleting {
		// With no memory, every observation would repeat itself. Sweeps are rare enough to.
		return storeErr
	}
	text := compose(result, news)
	if text == "" {
		return storeErr
	}
	if err := post(ctx, url, text); err != nil || storeErr != nil {
		return errors.Join(err, storeErr)
	}
	return markTold(ctx, store, news)
}
