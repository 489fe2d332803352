package notify

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	retries    = 2
	firstPause = 250 * time.Millisecond
)

type payload struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// post wraps none of the HTTP client's errors, since they quote the URL or its host.
func post(ctx context.Context, url, text string) error {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	body, _ := json.Marshal(payload{Text: text}) // Strings and booleans always encode.
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, url, body)
	if err != nil {
		return undelivered("its URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")

	client := retryablehttp.NewClient()
	defer client.HTTPClient.CloseIdleConnections()
	client.Logger, client.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	client.RetryMax, client.RetryWaitMin = retries, firstPause
	// A redirect would turn the POST into a GET, whose success delivers nothing.
	client.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if response == nil {
		return undelivered(describe(err))
	}
	_ = response.Body.Close()
	if code := response.StatusCode; code < http.StatusOK || code >= http.StatusMultipleChoices {
		return undelivered(fmt.Sprintf("it answered %d %s", code, http.StatusText(code)))
	}
	return nil
}

func undelivered(why string) error {
	return errors.New("the notice was not delivered to the webhook: " + why)
}

func describe(err error) string {
	if _, is := errors.AsType[*net.DNSError](err); is {
		return "its host name does not resolve"
	}
	if _, is := errors.AsType[*tls.CertificateVerificationError](err); is {
		return "its certificate is not trusted"
	}
	if errno, is := errors.AsType[syscall.Errno](err); is {
		return errno.Error()
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "it did not answer in time"
	case errors.Is(err, context.Canceled):
		return "Sweeper was stopped"
	}
	return "the connection failed"
}
