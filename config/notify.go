package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/samber/lo"
)

const maxWebhookFileSize = 64 << 10

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Notify says where the webhook's URL, which is a secret, is to be found. At most one field is set.
type Notify struct {
	Webhook, WebhookEnv, WebhookFile string
}

// URL returns the webhook's URL, or "" if there is none. It reads the variable or the file anew
// on each call. Its errors never show the URL.
func (n Notify) URL() (string, error) {
	address, source := n.Webhook, "notify.webhook"
	switch {
	case n.WebhookEnv != "":
		address, source = os.Getenv(n.WebhookEnv), fmt.Sprintf("notify.webhook_env: variable %q", n.WebhookEnv)
	case n.WebhookFile != "":
		data, err := readAtMost(n.WebhookFile, maxWebhookFileSize)
		if err != nil {
			return "", fmt.Errorf("notify.webhook_file: %w", err)
		}
		address, source = string(data), fmt.Sprintf("notify.webhook_file: file %q", n.WebhookFile)
	case n.Webhook == "":
		return "", nil
	}
	address, err := parseWebhook(address)
	if err != nil {
		return "", fmt.Errorf("%s %w", source, err)
	}
	return address, nil
}

func (b *builder) notify(entry *notifyEntry) Notify {
	if lo.CountBy([]scalar{entry.Webhook, entry.WebhookEnv, entry.WebhookFile}, scalar.given) > 1 {
		b.addf(entry.At, "give only one of webhook, webhook_env and webhook_file")
	}
	var n Notify
	set(b, &n.Webhook, entry.Webhook, parseWebhook)
	set(b, &n.WebhookEnv, entry.WebhookEnv, parseVariableName)
	set(b, &n.WebhookFile, entry.WebhookFile, func(path string) (string, error) {
		if strings.Contains(path, "://") {
			return "", errors.New("must be the path of a file that holds the URL")
		}
		return b.parsePath(path)
	})
	return n
}

// parseWebhook drops the error of url.Parse, which would quote the URL.
func parseWebhook(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("is empty or not set")
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return "", errors.New("must hold one http or https URL")
	}
	return text, nil
}

func parseVariableName(name string) (string, error) {
	if !variableName.MatchString(name) {
		return "", errors.New("must be the name, without a $, of an environment variable that holds the URL")
	}
	return name, nil
}
